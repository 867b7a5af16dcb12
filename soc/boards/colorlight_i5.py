"""Colorlight i5, on its extension board."""

from typing import Any

from litedram.modules import M12L64322A
from litex_boards.platforms import colorlight_i5
from litex_boards.targets.colorlight_i5 import _CRG

from ..lab_soc import LabSoC
from .parts import add_sdram

clocks = _CRG


def platform(_device: str) -> Any:
    board = colorlight_i5.Platform()
    # The usual placer spreads this design's stall logic over the chip, and reaches only 47 MHz.
    board.toolchain._pnr_opts += "--placer static "
    return board


def add_memory(soc: LabSoC, l2_bytes: int) -> None:
    add_sdram(soc, M12L64322A, l2_bytes)
