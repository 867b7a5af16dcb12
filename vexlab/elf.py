"""What the tool needs from an ELF file: its entry, segments and symbols."""

import io
from dataclasses import dataclass
from pathlib import Path

from elftools.common.exceptions import ELFError
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from vexlab.errors import LabError
from vexlab.user_files import read_user_file

_COMPRESSED_FLAG = 0x1
_FLOAT_ABI_FLAGS = 0x6
_REBUILD = "Build it with -march=rv32ima -mabi=ilp32 -static."


@dataclass(frozen=True)
class Segment:
    address: int
    data: bytes
    size: int


class Executable:
    """A file that this core can run. Anything else is refused, with the reason."""

    def __init__(self, path: Path, max_bytes: int) -> None:
        self.path = path
        self.contents = read_user_file(path, max_bytes)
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
            raise LabError(f"{path} is not an ELF file ({error}).", _REBUILD) from error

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

    def symbol(self, name: str) -> int | None:
        table = self._elf.get_section_by_name(".symtab")
        found = table.get_symbol_by_name(name) if isinstance(table, SymbolTableSection) else None
        return found[0]["st_value"] if found else None
