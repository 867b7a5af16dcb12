"""Hiding the tables. The programs are in cases.c."""

from vexlab.sources.defenses.ptrand.hidden_tables import HiddenTables

from vexlab.base.errors import Mismatch
from vexlab.labs.rig import Rig, allowed, boundary, denied, expect
from vexlab.model.riscv import MEGAPAGE_SIZE, Register
from vexlab.sim.events import Event, Kind
from vexlab.systems.tasks import CASE_CYCLES, expect_success

ALARM = "wrong_guess_alarm"
KERNEL_SLOTS = range(768, 1024)
# Only the bits that are left to software, so that no walk makes anything of it.
DYE = (0x300).to_bytes(4, "little")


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
    rig.alarm_comes_first(ALARM, "guess_once")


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


@boundary
def new_table(rig: Rig) -> None:
    """a new table's old address is gone from the TLB as well"""
    with rig.guest() as guest:
        guest.read_stdin = lambda: HiddenTables(guest).secret.to_bytes(4, "little")
        expect_success(guest.run_program(rig.program("read_new_tables"), limit=CASE_CYCLES), guest)


@boundary
def edges_of_the_hole(rig: Rig) -> None:
    """the hole's first and last words are guesses, and the words beside them are not"""
    rig.alarm_comes_first(ALARM, "guess_the_first_word")
    rig.alarm_comes_first(ALARM, "guess_the_last_word")
    rig.program_succeeds("miss_the_hole")


@boundary
def whole_root_is_scrubbed(rig: Rig) -> None:
    """a freed root is clean wherever the window might have been"""
    stained: set[int] = set()
    with rig.guest() as guest:
        machine = guest.machine

        def dye_root(_entry: Event) -> None:
            root = guest.physical(machine.register(Register.A0))
            for slot in KERNEL_SLOTS:
                if not machine.word(root + 4 * slot):
                    machine.write(root + 4 * slot, DYE)

            def on_return(_retire: Event) -> None:
                machine.unwatch(returning)
                stained.update(slot for slot in KERNEL_SLOTS if machine.word(root + 4 * slot))

            returning = machine.watch(Kind.RETIRE, on_return, pc=machine.register(Register.RA))

        guest.on_call("ptrand_free_root", dye_root)
        result = guest.run_program(rig.program("free_a_root"), limit=CASE_CYCLES)
        expect_success(result, guest)
    first, last = (int(word) // MEGAPAGE_SIZE for word in result.stdout.split())
    if left := sorted(slot for slot in stained if first <= slot <= last):
        raise Mismatch(f"slot {left[0]} was not cleared, and the window could be there")
