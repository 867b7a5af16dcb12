"""What the tool needs from an ELF file: its entry, segments and symbols."""

import io
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from elftools.common.exceptions import ELFError
from elftools.elf.elffile import ELFFile

from vexlab.base.errors import LabError
from vexlab.base.user_files import read_user_file
from vexlab.build import programs
from vexlab.sim.symbols import Symbols

_COMPRESSED_FLAG = 0x1
_FLOAT_ABI_FLAGS = 0x6
_REBUILD = "Build it with -march=rv32ima -mabi=ilp32 -static."
_NOT_ELF = f"Give the linker's own output, and no .bin or .hex made from it. {_REBUILD}"


@dataclass(frozen=True)
class Segment:
    address: int
    data: bytes
    size: int


class Executable:
    """A file that this core can run. Anything else is refused, with the reason."""

    def __init__(self, path: Path, max_bytes: int, contents: bytes | None = None) -> None:
        """`contents` stand in for the file's, as what was compiled from a source file does."""
        self.path = path
        self.contents = contents or read_user_file(path, max_bytes)
        try:
            self._elf = ELFFile(io.BytesIO(self.contents))
            self._check()
            self.entry: int = self._elf["e_entry"]
            self.segments = [
                Segment(segment["p_paddr"], segment.data(), segment["p_memsz"])
                for segment in self._elf.iter_segments("PT_LOAD")
                if segment["p_memsz"]
            ]
        except ELFError as error:
            raise LabError(f"{path} is not an ELF file ({error}).", _NOT_ELF) from error

    def _check(self) -> None:
        elf = self._elf
        problems = {
            "is not for 32-bit RISC-V": elf["e_machine"] != "EM_RISCV" or elf.elfclass != 32,
            "has not been linked": elf["e_type"] == "ET_REL",
            "uses compressed instructions, which this core lacks": elf["e_flags"]
            & _COMPRESSED_FLAG,
            "needs a floating-point unit, which this core lacks": elf["e_flags"] & _FLOAT_ABI_FLAGS,
            "needs shared libraries, which the guest lacks": any(elf.iter_segments("PT_INTERP")),
        }
        for problem, present in problems.items():
            if present:
                raise LabError(f"{self.path} {problem}.", _REBUILD)

    @cached_property
    def symbols(self) -> Symbols:
        return Symbols(self.path, contents=self.contents)


def program_from(path: Path, debug: bool = False, compiler: Path | None = None) -> bytes:
    """Compiles a C file, or checks an ELF file, and gives the program's bytes."""
    if programs.is_c_source(path):
        return programs.user_program(path, options=["-g"] if debug else [], compiler=compiler)
    return Executable(path, programs.MAX_PROGRAM_BYTES).contents
