"""The sandbox by itself. test_containers.py runs this file again under the other kinds of user."""

import os
import re
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

from vexlab.course.course import Limits
from vexlab.grading import isolation, sandbox
from vexlab.grading.isolation import View

LIMITS = Limits(seconds=1, memory_mb=100, output_mb=1, processes=16)


@pytest.fixture
def top():
    """Unlike pytest's own folders, any user can enter it."""
    with tempfile.TemporaryDirectory() as name:
        top = Path(name).resolve()
        for folder in ("scratch", "shown", "shown/hidden", "elsewhere"):
            (top / folder).mkdir()
            (top / folder / "file").write_text(f"in {folder}\n")
        for folder, mode in ((".", 0o755), ("shown/hidden", 0o700), ("elsewhere", 0o700)):
            (top / folder).chmod(mode)
        yield top


def run(top, script):
    view = View([top / "shown"], [top / "shown/hidden", top / "elsewhere"], top / "scratch")
    chosen, env = isolation.choose(view.scratch), {"PATH": "/usr/bin:/bin"}
    status = sandbox.run(chosen, view, LIMITS, ["sh", "-c", script], env)
    return status, (view.scratch / sandbox.LOG).read_text()


def test_it_reads_only_what_it_is_shown(top):
    files = "file ../shown/file ../shown/hidden/file ../elsewhere/file"
    assert run(top, f"cat {files} 2>/dev/null")[1] == "in scratch\nin shown\n"


def test_it_writes_only_its_scratch(top):
    run(top, "for place in . .. ../shown; do echo > $place/new; done")
    assert list(top.rglob("new")) == [top / "scratch/new"]


def test_it_has_no_network(top):
    with socket.create_server(("127.0.0.1", 0)) as ours:
        program = f"import socket; socket.create_connection({ours.getsockname()})"
        said = run(top, f'{sys.executable} -Sc "{program}"')[1]
    has_own_network = isinstance(isolation.choose(top), isolation.Bubblewrap)
    assert ("ConnectionRefusedError" if has_own_network else "PermissionError") in said


@pytest.mark.parametrize(
    ("kind", "attempt"),
    [
        ("STREAM", "socket(AF_UNIX, SOCK_STREAM).connect(name)"),
        ("DGRAM", "socketpair(AF_UNIX, SOCK_DGRAM)[0].sendto(b'1', name)"),
    ],
)
def test_it_reaches_no_named_socket(top, kind, attempt):
    name = f"\0{top}"
    with socket.socket(socket.AF_UNIX, getattr(socket, f"SOCK_{kind}")) as ours:
        ours.bind(name)
        if kind == "STREAM":
            ours.listen()
        (top / "shown/try.py").write_text(f"from socket import *\nname = {name!r}\n{attempt}\n")
        subprocess.run([sys.executable, top / "shown/try.py"], check=True)
        status, said = run(top, f"{sys.executable} -S ../shown/try.py")
    assert status == 1 and re.search("PermissionError|ConnectionRefusedError", said)


def test_it_reads_nothing_through_the_graders_process(top):
    with (top / "elsewhere/file").open() as held:
        grader = f"/proc/{os.getpid()}"
        ways = f"{grader}/fd/{held.fileno()} {grader}/root{top}/elsewhere/file {grader}/environ"
        assert run(top, f"cat {ways} 2>/dev/null")[1] == ""


def test_it_runs_under_a_services_hard_limits(top):
    program = f"from tests.grading.test_sandbox import *; print(run(Path('{top}'), 'ulimit -f'))"
    command = ["prlimit", "--fsize=512000", sys.executable, "-c", program]
    assert subprocess.check_output(command, text=True) == "(0, '1000\\n')\n"


@pytest.mark.parametrize(
    ("script", "limit"),
    [
        ("while :; do :; done", "1 seconds"),
        ("bomb() { bomb & bomb & exec sleep 987; }; bomb & exec sleep 987", "16 processes"),
        ("head -c 150000000 /dev/zero | tail | sleep 987", "100 MiB of memory"),
        ("yes", "1 MiB of output"),
        ("for n in 1 2 3; do head -c 500000 /dev/zero > $n; done", "1 MiB of output"),
    ],
)
def test_the_limit_is_named(top, script, limit):
    with pytest.raises(sandbox.Exceeded, match=limit):
        run(top, script)


def test_nothing_outlives_it(top):
    assert run(top, f"setsid sh -c 'sleep 987; : {top}' & sleep 0.1; exit 3")[0] == 3
    left = [p for p in psutil.process_iter(["cmdline"]) if str(top) in str(p.info["cmdline"])]
    assert not psutil.wait_procs(left, timeout=20)[1]


def test_a_link_that_it_leaves_is_not_followed(top):
    run(top, "ln -s ../elsewhere/file link; mkfifo pipe")
    outputs = [sandbox.read_output(top / "scratch" / name, 2) for name in ("link", "pipe", "file")]
    assert outputs == [None, None, b"in"]
