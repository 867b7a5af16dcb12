"""Reads the symbols of an ELF file, and finds the source line of an instruction."""

import bisect
import copy
import io
import os
import re
import shutil
import struct
import subprocess
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cached_property, lru_cache
from itertools import zip_longest
from pathlib import Path
from typing import BinaryIO, NamedTuple, Self

from elftools.common.exceptions import ELFError
from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile
from elftools.elf.enums import ENUM_ST_INFO_BIND, ENUM_ST_INFO_TYPE, ENUM_ST_SHNDX
from elftools.elf.sections import SymbolTableSection

from vexlab.base.errors import LabError, suggestion
from vexlab.build.toolchain import CROSS
from vexlab.sim import disassembly, shown_sources

# Elf32_Sym. pyelftools' own parser of it would take a second over Linux's symbols, on every run.
_ENTRY = struct.Struct("<3IBxH")
_NOT_PLACES = (ENUM_ST_INFO_TYPE["STT_SECTION"], ENUM_ST_INFO_TYPE["STT_FILE"])
_ASSEMBLERS_OWN = (b"$", b".L")
# The GCC pass for landing pads makes symbols whose values are instructions.
_NO_ADDRESS = b".pad"


class _Symbol(NamedTuple):
    is_global: bool
    address: int
    name: str
    size: int


def _symbols_in(file: BinaryIO) -> list[_Symbol]:
    table = ELFFile(file).get_section_by_name(".symtab")
    if not isinstance(table, SymbolTableSection):
        return []
    strings = table.stringtable.data()
    undefined, local = ENUM_ST_SHNDX["SHN_UNDEF"], ENUM_ST_INFO_BIND["STB_LOCAL"]
    return [
        _Symbol(info >> 4 != local, address, name.decode(errors="replace"), size)
        for start, address, size, info, section in _ENTRY.iter_unpack(table.data())
        if section != undefined
        and info & 0xF not in _NOT_PLACES
        and (name := strings[start : strings.find(0, start)])
        and not (name.startswith(_ASSEMBLERS_OWN) or name.endswith(_NO_ADDRESS))
    ]


@contextmanager
def _opened(elf: Path | bytes) -> Iterator[BinaryIO]:
    try:
        with io.BytesIO(elf) if isinstance(elf, bytes) else elf.open("rb") as file:
            yield file
    except (ELFError, struct.error) as error:
        raise LabError(
            f"The file's symbols cannot be read ({error}).", "Build it again."
        ) from error


@lru_cache(maxsize=8)
def _by_name(elf: Path | bytes, only_global: bool, _saved_at: int) -> dict[str, _Symbol]:
    """Lets a global symbol hide a static one, so no name in a student's file can stand for it."""
    with _opened(elf) as file:
        symbols = sorted(_symbols_in(file))
    return {symbol.name: symbol for symbol in symbols if symbol.is_global or not only_global}


class Symbols:
    """Maps names to addresses. `contents` are those of `elf`, if they have been read already."""

    def __init__(self, elf: Path, only_global: bool = False, contents: bytes | None = None) -> None:
        self.elf, self._source = elf, contents or elf
        saved_at = 0 if contents else elf.stat().st_mtime_ns
        self._symbols = _by_name(self._source, only_global, saved_at)

    def __getitem__(self, name: str) -> int:
        return self._symbols[name].address

    def __contains__(self, name: str) -> bool:
        return name in self._symbols

    def starting_with(self, prefix: str) -> list[str]:
        return sorted(name for name in self._symbols if name.startswith(prefix))

    def require_unique(self, names: Collection[str]) -> None:
        """Refuses a name that several static symbols have, and no global one."""
        with _opened(self._source) as file:
            named = [symbol for symbol in _symbols_in(file) if symbol.name in names]
        for name in names:
            places = sorted({symbol.address for symbol in named if symbol.name == name})
            if len(places) > 1 and not self._symbols[name].is_global:
                raise LabError(
                    f"Several files have a static symbol named '{name}'.",
                    f"Use one of their addresses: {', '.join(map(hex, places))}.",
                )

    def nearest_name(self, name: str) -> str:
        """Asks whether a symbol with a name like this was meant, if there is one."""
        return suggestion(name, self._symbols)

    @cached_property
    def _addresses(self) -> list[int]:
        return sorted(symbol.address for symbol in self._symbols.values())

    def extent(self, name: str) -> range:
        """Gives a symbol's addresses. One with no size, such as a label, runs to the next."""
        _is_global, start, _name, size = self._symbols[name]
        if size:
            return range(start, start + size)
        following = self._addresses[bisect.bisect_right(self._addresses, start) :]
        return range(start, following[0] if following else start)

    def names(self, address: int) -> bool:
        """Tells whether a symbol starts exactly at this address."""
        return self._addresses[bisect.bisect_right(self._addresses, address) - 1] == address

    def function_at(self, pc: int) -> str | None:
        """Names the symbol that holds this address, if one does."""
        inside = (one for one in self._symbols.values() if 0 <= pc - one.address < one.size)
        return next((symbol.name for symbol in inside), None)

    def place_of(self, address: int) -> str | None:
        """Names an address as a symbol and an offset, if a symbol holds it."""
        with _opened(self._source) as file:
            inside = [one for one in _symbols_in(file) if 0 <= address - one.address < one.size]
        if not inside:
            return None
        offset = address - inside[0].address
        return f"{inside[0].name}+{offset:#x}" if offset else inside[0].name

    def copied_to(self, elf: Path) -> Self:
        """Gives the same symbols from a copy of the file, which may outlast this one."""
        other = copy.copy(self)
        other.elf = other._source = Path(shutil.copyfile(self.elf, elf))
        return other

    def functions(self) -> list[tuple[str, range]]:
        """Lists all of the code's symbols, with static ones of the same name. None overlap."""
        with _opened(self._source) as file:
            sections = [
                range(section["sh_addr"], section["sh_addr"] + section["sh_size"])
                for section in ELFFile(file).iter_sections()
                if section["sh_flags"] & SH_FLAGS.SHF_EXECINSTR
            ]
            # Of several at one address, the last counts: one with a size, and then a global one.
            symbols = sorted(_symbols_in(file), key=lambda one: (one.address, one.size > 0, one))
        found: list[tuple[str, range]] = []
        for section in sections:
            inside = list({one.address: one for one in symbols if one.address in section}.values())
            covered = 0
            for one, following in zip_longest(inside, inside[1:]):
                if one.address >= covered:
                    gap_end = following.address if following else section.stop
                    covered = one.address + one.size if one.size else gap_end
                    found.append((one.name, range(one.address, covered)))
        return found

    def _binutils(self, tool: str, *arguments: str) -> str:
        command = [CROSS + tool, *arguments, str(self.elf)]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    def source_name(self, place: str) -> str:
        """Cuts a path down to the project's root. Another copy of it may have been compiled."""
        return re.sub(r"^.*/(?=os/linux/|firmware/)", "", place)

    def _instruction(self, pc: int) -> str:
        span = (f"--start-address={pc:#x}", f"--stop-address={pc + 4:#x}")
        listing = self._binutils("objdump", "-d", "--no-show-raw-insn", *span)
        return disassembly.in_our_names(" ".join(listing.splitlines()[-1].split()[1:]))

    def _line(self, place: str) -> str:
        """Turns what addr2line says into a file and a line, or into no text if none is shown."""
        place = os.path.normpath(place.split(" (discriminator")[0])
        # A bundle's programs have no debug information.
        if not re.search(r":[1-9]\d*$", place) or shown_sources.solution_at(
            place.rpartition(":")[0]
        ):
            return ""
        if Path(place).parent.name == shown_sources.STUDENTS_FOLDER:
            return Path(place).name
        return self.source_name(place)

    def frames(self, pc: int) -> list[tuple[str, str]]:
        """Lists the function and line at `pc`, and then those that it was inlined into."""
        return self.frames_of([pc])[pc]

    def frames_of(self, pcs: Collection[int]) -> dict[int, list[tuple[str, str]]]:
        """Does the same for many addresses, and reads the debug information only once."""
        said = self._binutils("addr2line", "-afi", *map(hex, pcs), "--exe") if pcs else ""
        answers = (part.splitlines() for part in re.split(r"^0x\w+\n", said, flags=re.M)[1:])
        return {
            pc: list(zip(lines[::2], map(self._line, lines[1::2]), strict=False))
            for pc, lines in zip(pcs, answers, strict=False)
        }

    def describe(self, pc: int) -> tuple[str, str]:
        """Gives the instruction at `pc`, and its function and source line."""
        function, line = self.frames(pc)[-1]
        return self._instruction(pc), f"{function}(), {line}" if line else f"{function}()"
