"""Follows the data cache and the attacker's timer, on a core that has a transient window.

The probe shows loads and not the cache, so this knows which load last used each line.
"""

import struct
from collections.abc import Callable

from vexlab.model.riscv import PAGE_SIZE, Privilege
from vexlab.sim.elf import Executable
from vexlab.sim.events import Event, Kind
from vexlab.sim.machine import Machine

LINE_BYTES = 32
# Each load costs a call of Python, and later rounds of an attack look like the first.
MAX_LOADS = 100_000
_MAX_TIMERS = 32
_RDCYCLE, _ALL_BUT_RD = 0xC0002073, 0xFFFFF07F


def line_of(physical: int) -> int:
    return physical % PAGE_SIZE // LINE_BYTES


def _counter_reads(program: Executable) -> list[int]:
    return [
        segment.address + 4 * index
        for segment in program.segments
        for index, (word,) in enumerate(
            struct.iter_unpack("<I", segment.data[: len(segment.data) & -4])
        )
        if word & _ALL_BUT_RD == _RDCYCLE
    ][:_MAX_TIMERS]


class CacheUse:
    """`on_timing` gets each load that lies alone between two readings of the cycle counter."""

    def __init__(
        self, machine: Machine, program: Executable, on_timing: Callable[[Event, int], object]
    ) -> None:
        self._machine, self._on_timing = machine, on_timing
        self._lines = ["."] * (PAGE_SIZE // LINE_BYTES)
        self._loads_left = MAX_LOADS
        # Since the counter was last read: that cycle, and the first two loads.
        self._began: int | None = None
        self._loads: list[Event] = []
        # The lines as they were when the timer started, before the timed load changed one.
        self.before_timing = ""
        user = [Privilege.USER]
        self._watches = [
            machine.watch(Kind.LOAD, self._on_load),
            *(
                machine.watch(Kind.RETIRE, self._on_counter, pc=pc, privileges=user)
                for pc in _counter_reads(program)
            ),
        ]

    @property
    def lines(self) -> str:
        """Gives p for the program, k for the kernel and w for a window, or nothing any more."""
        return "".join(self._lines) if self._loads_left else ""

    def on_transient_load(self, load: Event) -> None:
        if not load.refused:
            self._lines[line_of(load.physical)] = "w"

    def _on_load(self, load: Event) -> None:
        self._lines[line_of(load.physical)] = "p" if load.privilege == Privilege.USER else "k"
        if len(self._loads) < 2:
            self._loads.append(load)
        self._loads_left -= 1
        for watch in () if self._loads_left else self._watches:
            self._machine.unwatch(watch)

    def _on_counter(self, _read: Event) -> None:
        began, now = self._began, self._machine.cycles
        if began is not None and len(self._loads) == 1:
            self._began = None
            self._on_timing(self._loads[0], now - began)
        else:
            self._began, self.before_timing = now, self.lines
        self._loads = []
