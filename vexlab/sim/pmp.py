"""Reads the PMP entries, as software last set them."""

from dataclasses import dataclass

from vexlab.model.isa import isa
from vexlab.model.riscv import Csr
from vexlab.sim.machine import Machine

# The most that a profile has. An entry that the core lacks is never written, and so reads as off.
ENTRIES = 16
_TOR, _NA4, _NAPOT = 1, 2, 3


@dataclass(frozen=True)
class PmpRegion:
    entry: int
    start: int
    end: int
    bits: str

    @property
    def is_secure(self) -> bool:
        return "S" in self.bits

    def __str__(self) -> str:
        name = "the secure region, " if self.is_secure else ""
        return f"PMP {self.entry} ({name}{self.bits or 'no access'})"


def pmp_regions(machine: Machine) -> list[PmpRegion]:
    names = {0: "R", 1: "W", 2: "X", isa()["PMPCFG_SECURE_BIT"]: "S", 7: "L"}
    regions, below = [], 0
    for entry in range(ENTRIES):
        config = machine.csr(Csr.PMPCFG0 + entry // 4) >> entry % 4 * 8 & 0xFF
        word = machine.csr(Csr.PMPADDR0 + entry)
        mode = config >> 3 & 3
        words = (word ^ word + 1) + 1 if mode == _NAPOT else 1
        start, end = (below, word) if mode == _TOR else (word & -words, (word & -words) + words)
        if mode in (_TOR, _NA4, _NAPOT):
            bits = ",".join(name for bit, name in names.items() if config >> bit & 1)
            regions.append(PmpRegion(entry, 4 * start, min(4 * end, 1 << 32), bits))
        below = word
    return regions


def deciding_region(machine: Machine, physical: int) -> PmpRegion | None:
    """Of the entries that hold an address, the first decides."""
    holding = (region for region in pmp_regions(machine) if region.start <= physical < region.end)
    return next(holding, None)


def region_of(machine: Machine, physical: int) -> str:
    return str(deciding_region(machine, physical) or "no PMP entry")
