"""A bitstream that meets timing, and its figures."""

import re
from dataclasses import dataclass
from pathlib import Path

from vexlab.base import progress
from vexlab.base.errors import LabError
from vexlab.boards import flow, fpga_tools, project
from vexlab.boards.catalog import Design

# Placement starts from random choices, and Fmax varies by several per cent with them.
SEEDS = (1, 2, 3)

_CLOCK = re.compile(r"Max frequency for clock +'(.+)': ([\d.]+) MHz \((PASS|FAIL) at ([\d.]+) MHz")


@dataclass(frozen=True)
class Clock:
    name: str
    reached_mhz: float
    needed_mhz: float
    passes: bool

    @property
    def margin(self) -> float:
        return self.reached_mhz / self.needed_mhz

    def __str__(self) -> str:
        return f"{self.reached_mhz:.1f} MHz, and {self.needed_mhz:g} MHz is needed"


@dataclass(frozen=True)
class Figures:
    # Used, and in the chip.
    luts: tuple[int, int]
    block_rams: tuple[int, int]
    # The one with the least to spare.
    clock: Clock


@dataclass(frozen=True)
class Bitstream:
    file: Path
    figures: Figures
    seed: int


def read_figures(log: Path, family: fpga_tools.Family) -> Figures:
    text = log.read_text(errors="replace")
    # The frequencies before this line are the placer's estimates.
    after_routing = text.partition("Routing complete")[2]
    clocks = [
        Clock(name, float(reached), float(needed), verdict == "PASS")
        for name, reached, verdict, needed in _CLOCK.findall(after_routing)
    ]
    luts, block_rams = (
        re.search(rf"\s{cell}: +(\d+)/ *(\d+)", text) for cell in (family.lut, family.block_ram)
    )
    if not (clocks and luts and block_rams):
        raise LabError(
            f"{log} lacks nextpnr's figures, so the design's timing is unknown.",
            "Use the versions of the FPGA tools that `vexlab setup --boards` installs.",
        )
    return Figures(
        (int(luts[1]), int(luts[2])),
        (int(block_rams[1]), int(block_rams[2])),
        min(clocks, key=lambda clock: (clock.passes, clock.margin)),
    )


def build(design: Design) -> Bitstream:
    family = fpga_tools.FAMILIES[design.board.family]
    gateware = project.generate(design) / "gateware"
    misses = []
    for seed in SEEDS:
        folder = flow.routed(gateware, design.board.family, seed)
        figures = read_figures(folder / "build.log", family)
        if figures.clock.passes:
            return Bitstream(folder / family.bitstream, figures, seed)
        progress.say(f"seed {seed} misses timing: {figures.clock}")
        misses.append((figures, folder))

    best, folder = max(misses, key=lambda miss: miss[0].clock.margin)
    raise LabError(
        f"{design} misses timing with each of {len(SEEDS)} seeds. At best, clock "
        f"{best.clock.name} reaches {best.clock}. It uses {best.luts[0]:,} of "
        f"{best.luts[1]:,} LUTs.",
        f"Shorten the critical path that {folder / 'build.log'} shows, "
        "or lower the board's clock_hz in soc/boards/boards.toml.",
    )
