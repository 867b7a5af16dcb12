"""Grading as root and as an ordinary user, with bubblewrap and without it."""

import json
import os
import shutil
import sys
import sysconfig
from pathlib import Path

import pytest

from tests.grading import teaching
from tests.grading.teaching import ROOT, run, write
from vexlab.base.paths import cache_root
from vexlab.grading import confinement, users
from vexlab.grading.grader import Grader

ORDINARY_UID = users.FIRST_UID - 1
AS_ORDINARY = users.as_user(ORDINARY_UID)
NO_BUBBLEWRAP = ["--ro-bind", os.devnull, os.path.realpath(shutil.which("bwrap") or "bwrap")]
INSTALLED_SOURCES = Path(sysconfig.get_path("purelib"), "vexlab/sources").resolve()
CLOSED_SOURCES = ["--perms", "700", "--tmpfs", INSTALLED_SOURCES] * INSTALLED_SOURCES.exists()

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can become other users")
needs_landlock = pytest.mark.skipif(not confinement.landlock_version(), reason="it has no Landlock")

# Runs a command as on a kernel that lacks Landlock's first call.
NO_LANDLOCK = [
    sys.executable,
    "-c",
    """import ctypes, os, sys
seccomp = ctypes.CDLL("libseccomp.so.2")
seccomp.seccomp_init.restype = ctypes.c_void_p
context = ctypes.c_void_p(seccomp.seccomp_init(0x7FFF0000))
assert not seccomp.seccomp_rule_add(context, 0x50000 | 38, 444, 0) + seccomp.seccomp_load(context)
os.execvp(sys.argv[1], sys.argv[1:])""",
]


def container(cache, top):
    """This machine, with Python and the checkout open to anyone, and a cache of its own."""
    # The checkout's own folder may be closed, as those from `mktemp -d` are.
    checkout = [ROOT] if ROOT.stat().st_mode & 0o001 else ROOT.iterdir()
    places = {Path(sys.base_prefix), Path(sys.prefix).resolve(), *checkout}
    mounts = [("--ro-bind", place, place) for place in sorted(places)]
    mounts += [("--bind", cache, cache_root()), ("--bind", top, Path("/mnt/top"))]
    parents = sorted({parent for *_how, place in mounts for parent in place.parents})
    closed = [path for path in parents if path.exists() and not path.stat().st_mode & 0o001]
    words = ["bwrap", "--dev-bind", "/", "/", "--unshare-net"]
    for folder in (*closed, "/mnt"):
        words += ["--tmpfs", folder]
    for parent in parents:
        words += ["--perms", "755", "--dir", parent]
    return [*words, *(word for mount in mounts for word in mount), "--setenv", "HOME", "/mnt/top"]


def give_to_the_ordinary_user(*folders):
    assert run("chown", "-R", f"{ORDINARY_UID}:{ORDINARY_UID}", *folders).returncode == 0


@needs_root
@pytest.mark.parametrize(
    "how",
    [
        pytest.param(NO_BUBBLEWRAP, id="separate-user"),
        pytest.param([*NO_BUBBLEWRAP, *NO_LANDLOCK], id="separate-user-on-an-old-kernel"),
        pytest.param(AS_ORDINARY, id="not-root"),
        pytest.param([*NO_BUBBLEWRAP, *AS_ORDINARY], id="landlock", marks=needs_landlock),
    ],
)
def test_the_sandbox_holds(tmp_path, how):
    cache, top = (write(tmp_path / name, {"empty": ""}) for name in ("cache", "top"))
    give_to_the_ordinary_user(top)
    tests = ("-m", "pytest", "-qx", "-p", "no:cacheprovider", "tests/grading/test_sandbox.py")
    result = run(*container(cache, top), *how, sys.executable, *tests)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "skipped" not in result.stdout


@pytest.fixture
def hosted(exported, solution, tmp_path):
    """Gradescope's layout, a cache with what it needs, and the command that runs it."""
    cache, top = tmp_path / "cache", tmp_path / "top"
    needs = Grader(exported.bundle_file("quick").read_bytes(), exported.limits).needs("attack")
    for name in {*needs["compile"], *needs["judge"]}:
        shutil.copytree(cache_root() / name, cache / name, symlinks=True)
    write(cache, {"from-a-checkout/attack.c": solution})
    teaching.gradescope_container(top, exported, "quick", {"attack.c": solution})

    def grade(*how):
        entry = "/mnt/top/source/run_autograder"
        result = run(*container(cache, top), *how, entry, AUTOGRADER="/mnt/top")
        if result.returncode:
            return result.stderr
        return json.loads((top / "results/results.json").read_text())["tests"][0]["output"]

    return cache, top, grade


def assert_nothing_private_is_read(top, grade, *how):
    private = ["/mnt/top/source/grader.json", "/mnt/top/results/results.json"]
    private += ["/mnt/top/submission/attack.c", cache_root() / "from-a-checkout/attack.c"]
    reads = "".join(f'__asm__(".incbin \\"{path}\\"");\n' for path in private)
    write(top, {"submission/attack.c": reads + teaching.DOES_NOTHING})
    assert grade(*how).count("file not found") == len(private)


@needs_root
def test_a_separate_user_grades_and_reads_nothing_private(hosted):
    _cache, top, grade = hosted
    if CLOSED_SOURCES:
        assert "Run `chmod go-rwx " in grade(*NO_BUBBLEWRAP, *NO_LANDLOCK)
    how = (*NO_BUBBLEWRAP, *CLOSED_SOURCES, *NO_LANDLOCK)
    assert grade(*how).startswith("attack: 10 of 10")
    assert_nothing_private_is_read(top, grade, *how)


@needs_root
@needs_landlock
def test_an_ordinary_user_grades_with_bubblewrap_or_landlock(hosted):
    cache, top, grade = hosted
    give_to_the_ordinary_user(cache, top)
    assert "cannot be isolated" in grade(*NO_BUBBLEWRAP, *NO_LANDLOCK, *AS_ORDINARY)
    assert grade(*AS_ORDINARY).startswith("attack: 10 of 10")
    assert grade(*NO_BUBBLEWRAP, *AS_ORDINARY).startswith("attack: 10 of 10")
    assert_nothing_private_is_read(top, grade, *NO_BUBBLEWRAP, *AS_ORDINARY)


@needs_root
def test_with_no_sandbox_grading_refuses(cli, course, solution, tmp_path):
    for program in ("bwrap", "setpriv"):
        write(tmp_path, {f"bin/{program}": "#!/bin/sh\nexit 1\n"})
        (tmp_path / "bin" / program).chmod(0o755)
    write(course.folder, {"roster.csv": "id\n1\n", "in/1/attack.c": solution})
    env = os.environ | {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}"}
    result = cli(*teaching.grade_command(course), env=env)
    assert (result.returncode, "cannot be isolated" in result.err) == (2, True)
    assert not (course.folder / "results/quick").exists()
