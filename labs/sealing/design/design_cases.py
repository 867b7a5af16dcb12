"""The CAM's refill. Each case runs one function of design_cases.c."""

from statistics import fmean

from vexlab.base.errors import Mismatch
from vexlab.labs.rig import Rig, allowed, boundary, budget, denied
from vexlab.labs.stopwatch import Stopwatch
from vexlab.sim.events import Event

HANDLER = "keys_mend_illegal_instruction"
CYCLES = 6_000_000


def _run(rig: Rig, function: str, alarms: int = 0) -> Stopwatch:
    """Expects this many alarms, and times the student's handler from the first output on."""
    printed: list[bytes] = []
    raised: list[Event] = []
    borrowed: list[Event] = []
    freed: list[Event] = []
    with rig.guest() as guest:
        guest.write_output = lambda _channel, data: printed.append(data)
        guest.on_call(HANDLER, borrowed.append)
        guest.on_call("sealed_rights_alarm", raised.append)
        guest.on_call("keys_exit_mm", freed.append)
        stopwatch = Stopwatch(guest, f"__wrap_{HANDLER}", lambda: bool(printed))
        result = guest.run_program(rig.program(function), limit=CYCLES)
        said = b"".join(printed).decode(errors="replace").lstrip(".") + guest.console()
        if borrowed:
            raise Mismatch(
                f"the kernel's own {HANDLER}() was called, and the task is to replace it"
            )
        if result.status != 0:
            raise Mismatch(" ".join([f"{guest.in_words(result)}.", *said.splitlines()[:3]]))
    if alarms and not freed:
        raise Mismatch("the process died, and keys_exit_mm() never freed its keys")
    if len(raised) != alarms:
        raise Mismatch(f"sealed_rights_alarm() was called {len(raised)} times, and not {alarms}")
    return stopwatch


@allowed
def in_turn(rig: Rig) -> None:
    """trusted code changes more sealed keys than the CAM holds"""
    _run(rig, "in_turn")


@allowed
def immediate_key(rig: Rig) -> None:
    """trusted code names its key in a wrpkri"""
    _run(rig, "immediate_key")


@allowed
def new_rows(rig: Rig) -> None:
    """a thread uses keys in rows that it did not have, and begins with no rights there"""
    _run(rig, "new_rows")


@denied
def outside(rig: Rig) -> None:
    """code outside a key's range gets SIGILL, and an alarm is raised"""
    _run(rig, "outside", alarms=4)


@denied
def other_process(rig: Rig) -> None:
    """several processes have the same key, each with its own range"""
    _run(rig, "other_process", alarms=7)


@boundary
def edges(rig: Rig) -> None:
    """a range includes its start, and not its end"""
    _run(rig, "edges", alarms=2)


@boundary
def other_instructions(rig: Rig) -> None:
    """any other illegal instruction, and a key that does not exist, get SIGILL and no alarm"""
    _run(rig, "other_instructions")


@boundary
def sealed_again(rig: Rig) -> None:
    """a key is freed, and sealed again with another range"""
    _run(rig, "sealed_again", alarms=2)


@boundary
def dead_process(rig: Rig) -> None:
    """a process dies, and the next seals the same key with another range"""
    _run(rig, "dead_process", alarms=3)


@budget
def few_keys(rig: Rig) -> None:
    """with 8 sealed keys, a refill takes at most 500 cycles on average"""
    rig.within_budget(fmean(_run(rig, "in_turn").times), 500, "The mean")


@budget
def many_keys(rig: Rig) -> None:
    """with 200 sealed keys that have each been used once, it still does"""
    rig.within_budget(fmean(_run(rig, "many_keys").times), 500, "The mean")
