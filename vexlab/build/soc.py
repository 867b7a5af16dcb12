"""The simulated LiteX SoC, as Verilog, and the memory map that LiteX gave it."""

import json
import sys
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path

from vexlab.build.cache import Job, artifact
from vexlab.paths import SOURCES


@dataclass(frozen=True)
class Region:
    base: int
    size: int

    @property
    def end(self) -> int:
        return self.base + self.size

    def __contains__(self, address: int) -> bool:
        return self.base <= address < self.end


@dataclass(frozen=True)
class MemoryMap:
    regions: dict[str, Region]
    csr_bases: dict[str, int]
    clock_hz: int
    uart_interrupt: int

    @property
    def ram(self) -> Region:
        return self.regions["main_ram"]


def _elaborated() -> Path:
    def build(job: Job) -> None:
        env = {"PYTHONPATH": str(SOURCES), "PYTHONDONTWRITEBYTECODE": "1"}
        job.run(sys.executable, "-m", "soc.simulator", cwd=job.out, env=env)

    modules = sorted((SOURCES / "soc").glob("*.py"))
    versions = [metadata.version(package) for package in ("litex", "migen")]
    return artifact("soc", "Generating the SoC", [*modules, *versions], build)


def verilog() -> Path:
    return _elaborated() / "soc.v"


@cache
def memory_map() -> MemoryMap:
    described = json.loads((_elaborated() / "csr.json").read_text())
    return MemoryMap(
        regions={name: Region(r["base"], r["size"]) for name, r in described["memories"].items()},
        csr_bases=described["csr_bases"],
        clock_hz=described["constants"]["config_clock_frequency"],
        uart_interrupt=described["constants"]["uart_interrupt"],
    )
