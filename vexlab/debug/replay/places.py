"""Finds the source line behind each frame of a replay."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from vexlab.base import prebuilt
from vexlab.base.paths import SOURCES
from vexlab.debug.replay.frames import Frame
from vexlab.sim.symbols import Symbols

# Where a name from the debug information may lie, among the project's own sources.
_FOLDERS = ("", "os/linux/overlay")


@dataclass(frozen=True)
class Listing:
    """The attacker's source, and the program that was compiled from it with debug information."""

    name: str
    text: str
    with_symbols: bytes


@cache
def _own_lines(name: str) -> list[str]:
    """Reads a file of ours. A student's program can claim any name, so a bundle reads none."""
    for path in () if prebuilt.index() else ((SOURCES / top / name).resolve() for top in _FOLDERS):
        if path.is_relative_to(SOURCES) and path.suffix in (".c", ".h", ".S") and path.is_file():
            return path.read_text().splitlines()
    return []


def _file_and_line(place: str) -> tuple[str, int]:
    found = re.fullmatch(r"(.*):(\d{1,9})", place)
    return (found[1], int(found[2])) if found else ("", 0)


def add_program_lines(frames: Sequence[Frame], program: Symbols, name: str) -> None:
    known = program.frames_of({pc for frame in frames for pc in frame.callers})
    for frame in frames:
        places = (_file_and_line(one[1]) for pc in frame.callers for one in known.get(pc, ()))
        frame.line = next((line for file, line in places if Path(file).name == name), 0)


def add_kernel_places(frames: Sequence[Frame], kernel: Symbols) -> None:
    known = kernel.frames_of({frame.kernel_pc for frame in frames} - {0})
    for frame in frames:
        function, place = (known.get(frame.kernel_pc) or [("??", "")])[-1]
        if function != "??":
            file, line = _file_and_line(place)
            frame.place = f"{function}(), {Path(place).name}" if place else f"{function}()"
            frame.code = "".join(_own_lines(file)[line - 1 : line]).partition("/*")[0].strip()
