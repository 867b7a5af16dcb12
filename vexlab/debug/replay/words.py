"""The sentence under each frame of a replay."""

import re
from collections.abc import Sequence
from functools import cache

from vexlab.base.paths import SOURCES
from vexlab.build import libc
from vexlab.debug.replay.cache_use import line_of
from vexlab.model.riscv import ACCESS_FAULTS, Cause
from vexlab.sim.events import Event, Kind


@cache
def _call_names() -> dict[int, str]:
    headers = (libc.sysroot() / "include/bits/syscall.h", SOURCES / "os/ward/include/ward/lab.h")
    text = "".join(header.read_text() for header in headers)
    return {int(number): name for name, number in re.findall(r"define SYS_(\w+)\s+(\d+)", text)}


def of_call(number: int | None) -> str:
    if number is None:
        return "The program makes a request of the service."
    return f"The program makes the system call {_call_names().get(number, number)}."


def of_access(access: Event, by: str) -> str:
    if access.kind == Kind.STORE:
        return f"{by} stores {access.value:#x} at {access.address:#x}."
    return f"{by} loads {access.value:#x} from {access.address:#x}."


def of_trap(trap: Event) -> str:
    cause = Cause(trap.number)
    where = f" at {trap.address:#x}" if "fault" in str(cause) else ""
    why = ""
    if trap.key_refused:
        why = f" Key {trap.key} forbids it."
    elif cause in ACCESS_FAULTS and not trap.pmp.allow:
        why = f" PMP entry {trap.pmp.entry} forbids it." if trap.pmp.matched else ""
    return f"A trap: {cause}{where}.{why}"


def of_transient_load(load: Event) -> str:
    if load.refused:
        return f" A load of {load.address:#x} finds nothing."
    return f" A load of {load.address:#x} fills line {line_of(load.physical)}."


def of_timings(timings: Sequence[tuple[int, int]]) -> str:
    line, cycles = min(timings, key=lambda timing: timing[1])
    if len(timings) == 1:
        return f"The program times a load from line {line}: {cycles} cycles."
    return (
        f"The program times {len(timings)} loads. The fastest is from line {line}: {cycles} cycles."
    )
