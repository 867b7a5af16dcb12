"""The encodings of the ISA extension, and the RAM of each profile, as their files state them."""

import tomllib
from dataclasses import dataclass
from functools import cache

from vexlab.base.paths import SOURCES

RAM_FILE = SOURCES / "soc/ram.toml"


@dataclass(frozen=True)
class Region:
    base: int
    size: int

    @property
    def end(self) -> int:
        return self.base + self.size

    def __contains__(self, address: int) -> bool:
        return self.base <= address < self.end


@cache
def isa() -> dict[str, int]:
    """Reads the constants of cores/isa.toml."""
    return tomllib.loads((SOURCES / "cores/isa.toml").read_text())


@cache
def ram(profile: str = "linux") -> Region:
    """Gives the main RAM of a profile, without building its SoC."""
    described = tomllib.loads(RAM_FILE.read_text())
    return Region(described["base"], described["bytes"][profile])
