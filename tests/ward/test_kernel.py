"""The kernel as a program sees it, in each of its modes."""

from pathlib import Path

import pytest

from vexlab.base.errors import BootError, LabError
from vexlab.bench.kernel_cost import FOLDER
from vexlab.build import programs
from vexlab.model.defenses import Defenses
from vexlab.sim.guest import Ending
from vexlab.systems.linux import rootfs
from vexlab.systems.ward import recipes
from vexlab.systems.ward.guest import MAX_FILE_BYTES, MODES, WardGuest

CASES = ["memory", "files", "pipes", "processes", "bad_arguments"]
EACH_MODE = pytest.mark.parametrize(
    "mode", [pytest.param(mode, marks=[pytest.mark.full] * (mode != "ward")) for mode in MODES]
)


@EACH_MODE
def test_system_calls(run, calls, mode):
    result = run(mode, calls, CASES)
    assert (result.stderr, result.status) == (b"", 0)
    assert result.stdout.decode().split() == CASES


@pytest.mark.full
def test_it_survives_running_out_of_memory_and_of_processes(run, calls):
    result = run("ward", calls, ["exhaustion"])
    assert (result.stderr, result.stdout) == (b"", b"exhaustion ")


@pytest.mark.parametrize(
    "name", ["syscall", "page-fault", "mmap", "context-switch", "pipe", "fork", "fork-stress"]
)
def test_linuxs_own_benchmark_program_runs_unchanged(run, name):
    result = run("ward", programs.own_program([FOLDER / "micro.c"]).read_bytes(), [name, "2"])
    assert (result.status, result.stdout) == (0, b"\n\n")


@pytest.mark.full
@pytest.mark.parametrize("mode", MODES)
def test_linuxs_own_busybox_runs_a_script(run, mode):
    busybox = (rootfs.busybox() / "busybox").read_bytes()
    files = {f"/bin/{name}": busybox for name in ("sh", "sort", "cat")}
    launcher = recipes.program([Path(__file__).parent / "programs/launch.c"]).read_bytes()
    script = "sort > sorted; echo $((6 * 7)) >> sorted; cat sorted | cat; exit 3"
    result = run(mode, launcher, ["/bin/sh", "-c", script], stdin=b"b\na\n", files=files)
    assert (result.stderr, result.stdout, result.status) == (b"", b"a\nb\n42\n", 3)


def test_a_deadlock_halts_the_machine(run, calls):
    assert run("none", calls, ["deadlock"]).ending is Ending.HALTED


def test_the_cycle_limit_ends_a_run(run, calls):
    assert run("none", calls, ["memory"], limit=1000).ending is Ending.LIMIT


def test_what_is_not_a_program_does_not_boot(run):
    with pytest.raises(BootError, match="cannot be loaded"):
        run("none", b"#!/bin/sh\n")


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"arguments": ["x" * 4096]}, "arguments take"),
        ({"files": {"/big": bytes(MAX_FILE_BYTES + 1)}}, "does not fit"),
        ({"files": {"/" + "n" * 63: b""}}, "does not fit"),
        ({"files": {f"/{n}": b"" for n in range(32)}}, "at most 32 files"),
    ],
)
def test_limits(run, calls, options, complaint):
    with pytest.raises(LabError, match=complaint):
        run("none", calls, **options)


def test_linuxs_defenses_are_refused():
    with pytest.raises(LabError, match="defense of the linux kernel"):
        WardGuest(Defenses.parse("tokens"))
