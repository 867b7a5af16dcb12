"""Compiles attacks on Linux, with the library in exploits/lib."""

from collections.abc import Sequence
from pathlib import Path

from vexlab.build import programs
from vexlab.model.attacks import EXPLOITS

LIBRARY_FOLDER = EXPLOITS / "lib"
LIBRARY = sorted(LIBRARY_FOLDER.glob("*.c"))
LIBRARY_OPTIONS = [f"-I{LIBRARY_FOLDER}"]


def users_attack(source: Path, debug: bool = False) -> bytes:
    return programs.user_program(source, LIBRARY, [*LIBRARY_OPTIONS, *["-g"] * debug])


def own_attack(source: Path, options: Sequence[str] = (), compiler: Path | None = None) -> Path:
    return programs.own_program([source, *LIBRARY], [*LIBRARY_OPTIONS, *options], compiler)
