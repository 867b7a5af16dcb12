"""Reads the symbols of a built kernel, and names its source files as the project has them."""

from pathlib import Path

from vexlab.sim.symbols import Symbols
from vexlab.systems.linux.added_sources import ADDED
from vexlab.systems.linux.kernel_kit import OWN_FOLDER


class KernelSymbols(Symbols):
    def __init__(self, kernel: Path) -> None:
        super().__init__(kernel / "vmlinux")

    def source_name(self, place: str) -> str:
        if place.startswith(f"{ADDED}/"):
            return place.removeprefix(f"{ADDED}/")
        return ("os/linux/overlay/" if place.startswith(f"{OWN_FOLDER}/") else "Linux's ") + place

    def describe(self, pc: int) -> tuple[str, str]:
        if pc not in range(self["_start"], self["_etext"]):
            return "an instruction", "outside the kernel's code"
        return super().describe(pc)
