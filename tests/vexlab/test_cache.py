"""The build cache: keyed on content, safe beside another run and after a killed one."""

import os
import signal
import subprocess
import sys
import time

import pytest

from vexlab.base.errors import LabError
from vexlab.build.cache import Job, Tool, artifact, digest
from vexlab.build.workbench import workbench

# A build that says when it starts, and then waits for a file named `go` to appear.
SLOW_BUILD = """
import sys
from vexlab.build.cache import artifact

def build(job):
    script = 'echo half > ../result; echo >> "$0/starts"; until [ -e "$0/go" ]; do sleep 0.02; done'
    job.run("sh", "-c", script + "; echo whole > ../result", sys.argv[1])

print((artifact("slow", "Slow work", [], build) / "result").read_text(), end="")
"""


@pytest.fixture(autouse=True)
def private_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("VEXLAB_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def start_slow_build(tmp_path, pytestconfig):
    script = tmp_path / "slow.py"
    script.write_text(SLOW_BUILD)
    return lambda: subprocess.Popen(
        [sys.executable, script, tmp_path],
        env=os.environ | {"PYTHONPATH": str(pytestconfig.rootpath)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )


def wait_for(path):
    deadline = time.monotonic() + 120
    while not path.exists():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_only_a_change_of_content_rebuilds(tmp_path):
    source = tmp_path / "source"
    builds = []

    def build_with(text):
        source.write_text(text)
        return artifact("copy", "Copying", [source], lambda job: builds.append(job.out))

    first, same, changed = build_with("a"), build_with("a"), build_with("b")
    assert first == same != changed
    assert len(builds) == 2


def test_two_runs_build_once(start_slow_build, tmp_path):
    first = start_slow_build()
    wait_for(tmp_path / "starts")
    second = start_slow_build()
    assert "waiting" in second.stderr.readline()
    (tmp_path / "go").touch()

    assert [process.communicate()[0] for process in (first, second)] == ["whole\n"] * 2
    assert (tmp_path / "starts").read_text() == "\n"


@pytest.mark.parametrize("kill", [os.killpg, os.kill], ids=["with its children", "alone"])
def test_a_killed_build_is_redone(start_slow_build, tmp_path, kill):
    killed = start_slow_build()
    wait_for(tmp_path / "starts")
    kill(killed.pid, signal.SIGKILL)
    killed.communicate()
    (tmp_path / "go").touch()

    assert start_slow_build().communicate()[0] == "whole\n"
    assert (tmp_path / "starts").read_text() == "\n\n"


def test_a_failure_shows_the_end_of_its_log_and_is_not_kept():
    def build(job):
        job.run("sh", "-c", "seq 1000; exit 1", remedy="Do the other thing.")

    for _ in range(2):
        with pytest.raises(LabError) as failure:
            artifact("failing", "Counting", [], build)
        lines = str(failure.value).splitlines()
        assert (lines[0], lines[-3], lines[-1]) == (
            "Counting failed:",
            "  1000",
            "Do the other thing.",
        )
        assert len(lines) < 40
        assert lines[-2].endswith("build.log")


def test_a_missing_program_names_the_remedy():
    with pytest.raises(LabError, match=r"no-such-program(.|\n)*vexlab setup"):
        artifact("any", "Anything", [Tool("no-such-program")], lambda _job: None)


def test_a_cache_that_make_cannot_use_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("VEXLAB_CACHE", str(tmp_path / "my cache"))
    with pytest.raises(LabError, match="VEXLAB_CACHE"):
        artifact("any", "Anything", [], lambda job: None)


def test_the_workbench_follows_its_changes_and_drops_a_killed_builds_files(tmp_path):
    pristine, edit = tmp_path / "pristine", tmp_path / "edit"
    pristine.mkdir()
    (pristine / "source").write_text("upstream")
    edit.write_text("ours")
    seen = []

    def visit(step, changes, makes, interrupted=False):
        def build(job):
            with workbench(job, "test", pristine, changes) as tree:
                seen.append({path.name: path.read_text() for path in tree.iterdir()})
                time.sleep(0.05)
                (tree / makes).write_text("object")
                if interrupted:
                    raise KeyboardInterrupt

        artifact("bench", "Building", [step], build)

    visit(1, {"source": edit, "extra": edit}, makes="good")
    with pytest.raises(KeyboardInterrupt):
        visit(2, {}, makes="half", interrupted=True)
    visit(3, {}, makes="good")

    assert seen[0] == {"source": "ours", "extra": "ours"}
    assert seen[1] == seen[2] == {"source": "upstream", "good": "object"}
    assert (pristine / "source").read_text() == "upstream"


def test_a_workbench_with_a_cut_object_starts_afresh(tmp_path):
    pristine = tmp_path / "pristine"
    pristine.mkdir()
    found = []

    def build(job):
        with workbench(job, "test", pristine, {}) as tree:
            found.append((tree / "object").exists())
            (tree / "object").write_text("compiled")

    for step in (1, 2):
        artifact("bench", "Building", [step], build)
    os.truncate(tmp_path / "cache/workbench-test/tree/object", 3)
    artifact("bench", "Building", [3], build)
    assert found == [False, True, False]


def test_a_hash_does_not_depend_on_where_the_cache_is():
    name = f"gcc-pass-{'0a' * 10}"
    here, there = (digest([f"-fplugin={top}/{name}/pass.so"]) for top in ("/a", "/b c/d"))
    assert here == there != digest([f"-fplugin=/a/{name}/other.so"])


def test_pruning_removes_only_what_is_unused(cli, tmp_path):
    def fill(job):
        (job.out / "result").write_bytes(os.urandom(3_000_000))

    old, new, unfinished, busy = (artifact("thing", "Making", [n], fill) for n in range(4))
    others = tmp_path / "cache/notes"
    others.mkdir()
    os.utime(old / ".complete", (0, 0))
    for folder in (unfinished, busy):
        (folder / ".complete").unlink()

    shown = cli("cache").out
    assert "takes 12 MB" in shown and "would remove 3 folders (9 MB)" in shown
    with Job("Holding", busy).holding(busy):
        assert "now takes 6 MB" in cli("cache", "prune").out
    assert set(filter(os.path.isdir, others.parent.iterdir())) == {new, busy, others}
    assert "now takes 0 MB" in cli("cache", "prune", "--days", "0").out
    assert others.exists()
