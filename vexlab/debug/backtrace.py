"""Finds the calls that led to a place in a program, from its frame information and its stack."""

import io
import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import groupby, islice
from typing import Any

from elftools.common.exceptions import DWARFError, ELFError
from elftools.dwarf.callframe import FDE, RegisterRule
from elftools.elf.elffile import ELFFile

from vexlab.model.riscv import Register
from vexlab.sim import paging
from vexlab.sim.elf import Executable
from vexlab.sim.machine import Machine
from vexlab.sim.symbols import Symbols

_FRAME_POINTER = 8
_FOLLOWED = (Register.RA, Register.SP, _FRAME_POINTER)
_MAX_CALLS, _MAX_LINES = 200, 8


@dataclass(frozen=True)
class ThreadState:
    """As much of a thread as leads to its callers."""

    pc: int
    root: int
    registers: dict[int, int]

    @classmethod
    def of(cls, machine: Machine, pc: int) -> "ThreadState":
        registers = {int(number): machine.register(number) for number in _FOLLOWED}
        return cls(pc, paging.loaded_root(machine), registers)


class _ProgramSymbols(Symbols):
    def source_name(self, place: str) -> str:
        """Names a file as the user would, from the folder that they are in."""
        relative = os.path.relpath(place)
        return place if relative.startswith("..") else relative


class Backtraces:
    """`program` must be in a file, with whatever debug information it has."""

    def __init__(self, machine: Machine, program: Executable) -> None:
        self._machine, self._program = machine, program
        self._rules_at = cache(self._find_rules)

    @cached_property
    def _symbols(self) -> Symbols:
        return _ProgramSymbols(self._program.path)

    @cached_property
    def _descriptions(self) -> list[Any]:
        try:
            dwarf = ELFFile(io.BytesIO(self._program.contents)).get_dwarf_info(False, False)
            entries = [
                *(dwarf.CFI_entries() if dwarf.has_CFI() else ()),
                *(dwarf.EH_CFI_entries() if dwarf.has_EH_CFI() else ()),
            ]
        except (DWARFError, ELFError):
            return []
        # Those of functions that the linker dropped start at zero.
        return [one for one in entries if isinstance(one, FDE) and one["initial_location"]]

    def _word(self, root: int, address: int) -> int | None:
        # A machine with no page tables has no root.
        physical = paging.translate(self._machine, root, address & -4) if root else address & -4
        return self._machine.word(physical) if physical and physical in self._machine.ram else None

    def holds(self, root: int, pc: int) -> bool:
        """Tells whether the program's code is here, and not another's or none."""
        for segment in self._program.segments:
            if 0 <= (offset := (pc & -4) - segment.address) < len(segment.data):
                in_file = int.from_bytes(segment.data[offset : offset + 4], "little")
                return self._word(root, pc) in (in_file, None)
        return False

    def _find_rules(self, pc: int) -> dict[Any, Any] | None:
        for one in self._descriptions:
            if 0 <= pc - one["initial_location"] < one["address_range"]:
                return [row for row in one.get_decoded().table if row["pc"] <= pc][-1] or None
        return None

    def calls(self, state: ThreadState) -> Iterator[int]:
        """Gives the thread's pc, and then that of each call which it has yet to return from."""
        pc, registers, is_innermost = state.pc, dict(state.registers), True
        while is_innermost or self.holds(state.root, pc):
            yield pc
            rules = self._rules_at(pc) or {}
            # Only the innermost function can have its return address still in the register.
            if not (is_innermost or Register.RA in rules):
                return
            if rules and rules["cfa"].reg in registers:
                frame = registers[Register.SP] = registers[rules["cfa"].reg] + rules["cfa"].offset
                for number in (Register.RA, _FRAME_POINTER):
                    if number in rules and rules[number].type == RegisterRule.OFFSET:
                        registers[number] = self._word(state.root, frame + rules[number].arg) or 0
            pc, is_innermost = registers[Register.RA] - 4, False

    def _places(self, state: ThreadState) -> Iterator[str]:
        for pc, repeats in groupby(islice(self.calls(state), _MAX_CALLS)):
            frames = self._symbols.frames(pc) if self.holds(state.root, pc) else [("??", "")]
            times = ", again and again" if len(list(repeats)) > 1 else ""
            for function, line in frames:
                name = f"the code at {pc:#x}" if function == "??" else f"{function}()"
                yield f"{name} at {line}{times}" if line else f"{name}{times}"
                if function == "main":
                    return

    def lines(self, state: ThreadState) -> list[str]:
        """Names the functions, innermost first. Of the C library's, only the outermost is kept."""
        places = list(islice(self._places(state), 2 * _MAX_LINES))
        with_lines = [n for n, place in enumerate(places) if "() at " in place]
        if with_lines:
            places = places[max(with_lines[0] - 1, 0) : with_lines[-1] + 1]
        return places[:_MAX_LINES]
