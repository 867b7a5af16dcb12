"""The tokens' life cycle. The programs are in design_cases.c and in the first level's cases.c."""

from statistics import fmean

from vexlab.base.errors import Mismatch
from vexlab.labs.alarms import AlarmWatch
from vexlab.labs.rig import Rig, allowed, boundary, budget, denied
from vexlab.labs.stopwatch import Stopwatch
from vexlab.model.riscv import Csr
from vexlab.sim.events import Event, Kind
from vexlab.sim.guest import Ending
from vexlab.systems.tasks import CASE_CYCLES, expect_success

ALARM = "token_alarm"
EVENTS = (
    *("token_root_created", "token_root_destroyed", "token_fork", "token_exec"),
    *("token_leave_address_space", "token_release", "token_check_switch", "token_check_borrow"),
)
INTERRUPTS_ON = 1 << 1


@allowed
def counted(rig: Rig) -> None:
    """tasks are made, fail to be made and die, and the count of tokens follows"""
    rig.program_succeeds("every_event")


@allowed
def interrupted_exit(rig: Rig) -> None:
    """a task is switched out and in again as it exits"""
    rig.program_succeeds("interrupt_an_exit")


@allowed
def interrupted_fork(rig: Rig) -> None:
    """other roots are freed in the middle of a fork"""
    with rig.guest() as guest:
        result = guest.run_program(rig.program("fork_among_deaths"), limit=3 * CASE_CYCLES)
        expect_success(result, guest)


@denied
def bent_pointers(rig: Rig) -> None:
    """the victim's mm->pgd or task->mm is redirected, with a token or without"""
    for function in ("swap_root", "lend_our_token", "lower_the_root", "raise_the_root"):
        rig.alarm_comes_first(ALARM, function)


@denied
def bent_beliefs(rig: Rig) -> None:
    """Linux takes the victim for a kernel thread, or skips the write of satp"""
    for function in ("clear_mm", "clear_mm_and_lend_a_free_token", "lie_about_the_loaded_mm"):
        rig.alarm_comes_first(ALARM, function)


def _alarm_stops(rig: Rig, *functions: str) -> None:
    for function in functions:
        watch, program = AlarmWatch(ALARM), rig.program(function)
        with rig.guest() as guest:
            watch.follow(guest)
            kthreadd = hex(guest.symbols["kthreadd_task"])
            result = guest.run_program(program, [kthreadd], limit=CASE_CYCLES)
            watch.expect_in_time(f"in {function}(), {guest.in_words(result)}")


@denied
def fork_with_no_root(rig: Rig) -> None:
    """a process forks a child that gets no root, also after a fork and after a failed exec"""
    for way in ("with_no_mm", "again_with_no_mm", "with_no_mm_after_a_failed_exec"):
        with rig.guest() as guest:
            forking = Stopwatch(guest, "token_fork")
            guest.on_call(ALARM, lambda _: guest.stop())
            result = guest.run_program(rig.program(f"fork_{way}"), limit=CASE_CYCLES)
            if result.ending is not Ending.STOPPED or not forking.is_running:
                raise Mismatch(f"in fork_{way}(), token_fork() did not call {ALARM}()")


@denied
def forked_child(rig: Rig) -> None:
    """a child that has made no exec is pointed at its parent's root"""
    _alarm_stops(rig, "bend_a_forked_childs_root")


@boundary
def no_root_to_borrow(rig: Rig) -> None:
    """a kernel thread is pointed at a dead root, at null, or at another table"""
    others = ("lend_a_null_root", "lend_a_roots_twin", "misdirect_a_kernel_thread")
    _alarm_stops(rig, "lend_a_dead_root", *others)


@boundary
def child_of_a_bent_root(rig: Rig) -> None:
    """a thread that is made while mm->pgd is bent still gets its parent's true root"""
    rig.program_succeeds("bend_the_root_for_a_moment")


@boundary
def run_out(rig: Rig) -> None:
    """exactly 256 tasks get a token, and then a fork fails"""
    with rig.guest() as guest:
        result = guest.run_program(rig.program("run_out"), uid=0, limit=3 * CASE_CYCLES)
        expect_success(result, guest)


@denied
def records_are_secure(rig: Rig) -> None:
    """the records lie in the secure region, and are used only while interrupts are off"""
    careless: list[str] = []
    uses: set[tuple[str, Kind]] = set()
    with rig.guest() as guest:
        stopwatches = [Stopwatch(guest, function) for function in EVENTS]

        def on_access(access: Event) -> None:
            for function in (one.function for one in stopwatches if one.is_running):
                uses.add((function, Kind(access.kind)))
                if guest.machine.csr(Csr.SSTATUS) & INTERRUPTS_ON:
                    careless.append(function)

        (region,) = (area for area in guest.memory_areas() if area.kind == "secure")
        for kind in (Kind.LOAD, Kind.STORE):
            guest.machine.watch(kind, on_access, physical=range(region.start, region.end))
        expect_success(guest.run_program(rig.program("every_event"), limit=CASE_CYCLES), guest)
    for function in EVENTS:
        kind = Kind.LOAD if "check" in function else Kind.STORE
        if (function, kind) not in uses:
            raise Mismatch(f"{function}() made no {kind.name.lower()} in the secure region")
    if careless:
        raise Mismatch(f"{careless[0]}() used the secure region with interrupts on")


def _timed(rig: Rig, function: str) -> dict[str, list[int]]:
    """Times each event, from the program's first output on."""
    printed: list[bytes] = []
    with rig.guest() as guest:
        guest.write_output = lambda _channel, data: printed.append(data)
        stopwatches = [Stopwatch(guest, event, lambda: bool(printed)) for event in EVENTS]
        result = guest.run_program(rig.program(function), limit=2 * CASE_CYCLES)
        if result.status != 0:
            raise Mismatch(f"{guest.in_words(result)}. {b''.join(printed[1:]).decode()}")
    return {one.function: one.times for one in stopwatches}


@budget
def a_switch(rig: Rig) -> None:
    """checking a switch takes at most 400 cycles on average"""
    rig.within_budget(fmean(_timed(rig, "alone")["token_check_switch"]), 400, "The mean")


@budget
def in_a_crowd(rig: Rig) -> None:
    """among 150 more tasks, no call takes over 1,000 cycles"""
    worst = {event: max(times) for event, times in _timed(rig, "among_a_crowd").items()}
    slowest = max(worst, key=worst.__getitem__)
    rig.within_budget(worst[slowest], 1000, f"The slowest call, of {slowest}()")
