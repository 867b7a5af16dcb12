"""The attacks: one folder each in exploits/, with attack.toml, attack.c and rules.py."""

import runpy
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from vexlab.build import programs
from vexlab.errors import LabError, unknown_name
from vexlab.paths import SOURCES

EXPLOITS = SOURCES / "exploits"
SUCCEEDED = "succeeded"

LIBRARY = sorted((EXPLOITS / "lib").glob("*.c"))
LIBRARY_OPTIONS = [f"-I{EXPLOITS / 'lib'}"]


@dataclass(frozen=True)
class Attack:
    """The fields after `folder` are the manifest's. docs/attacks.md describes them."""

    folder: Path
    title: str
    paper: str
    goal: str
    steps: dict[str, str]
    stops: dict[str, str]
    expected: dict[str, str] = field(default_factory=dict)
    headline: str | None = None
    victim: bool = False
    host: str | None = None
    cycle_limit: int = 12_000_000

    @property
    def name(self) -> str:
        return self.folder.name

    def rules(self) -> Callable[[Any], None]:
        watch: Callable[[Any], None] = runpy.run_path(str(self.folder / "rules.py"))["watch"]
        return watch

    def reference_program(self, debug: bool = False) -> bytes:
        sources = [self.folder / "attack.c", *LIBRARY]
        return programs.own_program(sources, _options(debug)).read_bytes()


def _options(debug: bool) -> list[str]:
    return [*LIBRARY_OPTIONS, *(["-g"] if debug else [])]


def compile_attack(source: Path, debug: bool = False) -> bytes:
    return programs.user_program(source, LIBRARY, _options(debug))


def load(manifest: Path) -> Attack:
    try:
        return Attack(manifest.parent, **tomllib.loads(manifest.read_text(encoding="utf-8-sig")))
    except (TypeError, ValueError) as error:
        raise LabError(
            f"{manifest} is not a valid manifest: {error}", "See docs/attacks.md."
        ) from error


@cache
def all_attacks() -> dict[str, Attack]:
    return {path.parent.name: load(path) for path in sorted(EXPLOITS.glob("*/attack.toml"))}


def find(name: str) -> Attack:
    try:
        return all_attacks()[name.lower()]
    except KeyError:
        raise unknown_name("attack", name, all_attacks()) from None
