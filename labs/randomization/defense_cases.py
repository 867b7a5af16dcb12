"""Hiding the tables. The programs are in cases.c."""

from vexlab.sources.defenses.ptrand.hidden_tables import HiddenTables

from vexlab.base.errors import Mismatch
from vexlab.labs.rig import Rig, allowed, boundary, denied, expect
from vexlab.sim.guest import Ending
from vexlab.systems.tasks import CASE_CYCLES


def _after_tables_were_freed(rig: Rig) -> tuple[set[int], list[int]]:
    """The pages that are mapped twice, and those that give the window's place away."""
    with rig.guest() as guest:
        result = guest.run_program(rig.program("make_and_free_tables"), limit=CASE_CYCLES)
        expect(result.status, 0, "making and freeing tables")
        memory = HiddenTables(guest)
        return memory.in_window & memory.in_linear_map, memory.pages_that_name_the_window()


@allowed
def linux_runs(rig: Rig) -> None:
    """Linux boots with ptrand, and runs a pipeline"""
    rig.linux_runs_a_pipeline()


@allowed
def pages_are_reused(rig: Rig) -> None:
    """a freed table's page can be used for something else"""
    rig.program_succeeds("make_and_free_tables")


@denied
def own_root(rig: Rig) -> None:
    """the driver reads a process's root through the linear map"""
    rig.program_succeeds("read_own_root")


@denied
def kernel_root(rig: Rig) -> None:
    """the driver reads the root that the kernel booted on"""
    rig.program_succeeds("read_kernel_root")


@denied
def second_guess(rig: Rig) -> None:
    """an attacker goes on after a wrong guess"""
    with rig.guest() as guest:
        result = guest.run_program(rig.program("guess_twice"), limit=CASE_CYCLES)
        if result.ending is not Ending.PANIC or "missed the hidden" not in guest.console():
            raise Mismatch(f"{result.ending.value}, and wrong_guess_alarm() was not the cause")


@boundary
def ordinary_fault(rig: Rig) -> None:
    """a fault outside the hole does not stop the machine"""
    rig.program_succeeds("survive_an_ordinary_fault")


@boundary
def mapped_once(rig: Rig) -> None:
    """no page is in both the window and the linear map"""
    expect(len(_after_tables_were_freed(rig)[0]), 0, "counting such pages")


@boundary
def freed_root(rig: Rig) -> None:
    """a freed root does not give the window's place away"""
    expect(len(_after_tables_were_freed(rig)[1]), 0, "counting readable pages that do")
