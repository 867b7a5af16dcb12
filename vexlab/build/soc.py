"""The simulated LiteX SoC, as Verilog, and the memory map that LiteX gave it."""

import json
import sys
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path

from vexlab.base.paths import SOURCES
from vexlab.build.cache import Job, artifact
from vexlab.model.isa import RAM_FILE, Region

PACKAGE = SOURCES / "soc"
# How a build job runs a module of that package.
PYTHON_ENVIRONMENT = {"PYTHONPATH": str(SOURCES), "PYTHONDONTWRITEBYTECODE": "1"}


@dataclass(frozen=True)
class MemoryMap:
    regions: dict[str, Region]
    csr_bases: dict[str, int]
    registers: dict[str, int]
    clock_hz: int
    interrupts: dict[str, int]

    @property
    def ram(self) -> Region:
        return self.regions["main_ram"]


def shared_inputs() -> list[object]:
    """Lists the inputs of both the simulator's Verilog and a board's."""
    modules = [*sorted(PACKAGE.glob("*.py")), PACKAGE / "cpu", RAM_FILE]
    return [*modules, *(metadata.version(package) for package in ("litex", "migen"))]


def _elaborated(profile: str) -> Path:
    def build(job: Job) -> None:
        job.run(sys.executable, "-m", "soc.simulator", profile, cwd=job.out, env=PYTHON_ENVIRONMENT)

    return artifact("soc", "Generating the SoC", [*shared_inputs(), profile], build)


def verilog(profile: str = "linux") -> Path:
    return _elaborated(profile) / "soc.v"


def read_memory_map(csr_json: Path) -> MemoryMap:
    described = json.loads(csr_json.read_text())
    constants = described["constants"]
    return MemoryMap(
        regions={name: Region(r["base"], r["size"]) for name, r in described["memories"].items()},
        csr_bases=described["csr_bases"],
        registers={name: register["addr"] for name, register in described["csr_registers"].items()},
        clock_hz=constants["config_clock_frequency"],
        interrupts={
            name.removesuffix("_interrupt"): number
            for name, number in constants.items()
            if name.endswith("_interrupt") and not name.startswith("config_")
        },
    )


@cache
def memory_map(profile: str = "linux") -> MemoryMap:
    return read_memory_map(_elaborated(profile) / "csr.json")
