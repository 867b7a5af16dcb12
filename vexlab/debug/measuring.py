"""Measures a program from its first instruction, for `--stats` and `--flame`."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from vexlab.base.errors import LabError
from vexlab.base.user_files import write_user_file
from vexlab.debug import counters
from vexlab.debug.flame import Flame
from vexlab.model.riscv import Privilege
from vexlab.sim.elf import Executable
from vexlab.sim.events import Counters, Event, Kind
from vexlab.sim.machine import Machine
from vexlab.sim.symbols import Symbols


@contextmanager
def measured(
    machine: Machine,
    program: Executable,
    system: Mapping[Privilege, Symbols],
    stats: Path | None,
    flame: Path | None,
) -> Iterator[None]:
    """Writes the files after the block, which runs the program, however that run has ended.

    `system` has the symbols of the kernel and the firmware. The other modes are the program's.
    """
    starts: list[tuple[Counters, Flame | None]] = []

    def on_entry(_retire: Event) -> None:
        machine.unwatch(watch)
        starts.append((machine.counters(), Flame(machine, program, system) if flame else None))

    modes = [mode for mode in Privilege if mode not in system]
    watch = machine.watch(Kind.RETIRE, on_entry, pc=program.entry, privileges=modes)
    yield
    if not starts:
        raise LabError(
            "The run ended before the program's first instruction, so nothing was measured.",
            "If you gave --max-cycles, raise it: it also counts the loading of the program.",
        )
    before, profile = starts[0]
    if stats:
        counted = counters.between(before, machine.counters())
        write_user_file(stats, f"{json.dumps(counted, indent=2)}\n".encode())
    if flame and profile:
        write_user_file(flame, json.dumps(profile.as_json()).encode())
