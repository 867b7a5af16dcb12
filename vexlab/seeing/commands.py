"""`vexlab walk`."""

import json
import tempfile
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path

from vexlab import paging
from vexlab.build import boot, programs
from vexlab.elf import Executable
from vexlab.errors import LabError
from vexlab.events import Event, Kind
from vexlab.guest import Ending, Guest
from vexlab.machine import ANY
from vexlab.riscv import Cause, Register
from vexlab.seeing import walk

_EXIT_GROUP = 94
_PROGRAM_CYCLES = 100_000_000


def _address(text: str, guest: Guest, program: bytes | None) -> int:
    if text in guest.symbols and not program:
        return guest.symbols[text]
    if program:
        with tempfile.NamedTemporaryFile() as file:
            Path(file.name).write_bytes(program)
            found = Executable(Path(file.name), programs.MAX_PROGRAM_BYTES).symbol(text)
        if found is not None:
            return found
    digits = text.lower().removeprefix("0x")
    if digits and set(digits) <= set("0123456789abcdef") and int(digits, 16) in ANY:
        return int(digits, 16)
    whose = "program" if program else "kernel"
    raise LabError(
        f"'{text}' is neither a 32-bit hexadecimal address nor a symbol of the {whose}.",
        "Give one such as 0xc0000000 or lab_poke.",
    )


def _run_until_it_exits(guest: Guest, program: bytes) -> None:
    def on_ecall(_trap: Event) -> None:
        if guest.machine.register(Register.A7) == _EXIT_GROUP:
            guest.stop()

    guest.machine.watch(Kind.TRAP, on_ecall, number=Cause.USER_ECALL)
    if guest.run_program(program, limit=_PROGRAM_CYCLES).ending is not Ending.STOPPED:
        raise LabError(
            "The program crashed or ran on, and a walk is taken as it exits.",
            "Run it with `vexlab run --gdb`, and use GDB's `walk` command.",
        )


def show_walk(options: Namespace) -> int:
    program = programs.from_file(options.program, debug=True) if options.program else None
    with Guest(boot.system(options.defenses), options.seed) as guest:
        address = _address(options.address, guest, program)
        if program:
            _run_until_it_exits(guest, program)
        shown = walk.walk(guest.machine, paging.loaded_root(guest.machine), address)
    print(json.dumps(asdict(shown)) if options.json else walk.as_text(shown))
    return 0
