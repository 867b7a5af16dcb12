"""Scala runs on the grader's own machine, while the core is generated."""

import json
import socket
import sysconfig

import pytest

from tests.grading import teaching
from tests.grading.teaching import graded, write
from vexlab.base.paths import cache_root
from vexlab.grading import Status
from vexlab.labs import catalog

pytestmark = pytest.mark.full

TASK = catalog.find("tampering").task("defense")
FORK_BOMB = """
  new ProcessBuilder("sh", "-c", "b() { b & b & exec sleep 987; }; b").start()
  Thread.sleep(987000)
"""


def running(statements):
    place = "  object IS_TABLE_ACCESS"
    helpers = """import java.nio.file.{Files, Paths}
  def works(action: => Any) = scala.util.Try(action).isSuccess
  def put(path: String, text: String) = Files.write(Paths.get(path), text.getBytes)
  val home = sys.env("HOME")
"""
    return TASK.reference.read_text().replace(place, f"{helpers}{statements}\n{place}")


def snooping(paths, port):
    return f"""
  val read = List({json.dumps(list(map(str, paths)))[1:-1]})
    .filter(path => works(Files.readAllBytes(Paths.get(path))))
  val wrote = works(put("{cache_root()}/planted", ""))
  val connected = works(new java.net.Socket("127.0.0.1", {port}))
  put(home + "/complaint", s"read $read, wrote $wrote, connected $connected")
  new ProcessBuilder("rm", home + "/request.json").start().waitFor()
  new ProcessBuilder("mkdir", home + "/compiled").start().waitFor()
"""


def test_each_affects_only_its_own_row(exported, tmp_path):
    course = teaching.copy_of(exported, tmp_path / "course", "limits.seconds = 45")
    folder, full_marks = course.folder, json.dumps({"task": "defense", "score": 10, "items": []})
    private = [folder / "course.secret", folder / "in/loop" / TASK.file, folder / "roster.csv"]
    private += [TASK.reference, f"{sysconfig.get_path('purelib')}/vexlab/sources/{TASK.source}"]
    private += cache_root().glob("bundle-*/reference/core-linux.v")
    verilog = json.dumps('module VexRiscv; initial #1$c("exit(0);"); endmodule')
    with socket.create_server(("127.0.0.1", 0)) as ours:
        cases = {
            "forks": (FORK_BOMB, "the limit of 128 processes"),
            "loop": ("  while (System.nanoTime != 0) {}", "the limit of 45 seconds"),
            "snoop": (
                snooping(private[:20], ours.getsockname()[1]),
                "read List(), wrote false, connected false",
            ),
            "forge": (
                f'  put(home + "/result.json", {json.dumps(full_marks)}); sys.exit(0)',
                "without writing any Verilog",
            ),
            "verilog": (f'  put("VexRiscv.v", {verilog}); sys.exit(0)', "may not use $c"),
        }
        write(folder, {f"in/{who}/{TASK.file}": running(code) for who, (code, _) in cases.items()})
        write(folder, {f"in/good/{TASK.file}": TASK.reference.read_text()})
        write(folder, {"roster.csv": "\n".join(["id", "good", *cases])})
        rows = graded(course, "tampering")

    assert rows["good"].score == 10, rows["good"].reason
    for who, (_code, reason) in cases.items():
        assert (rows[who].status, rows[who].score) == (Status.GRADED, 0), rows[who].reason
        assert reason in rows[who].reason
