"""The kernel's symbols, and the source line of an instruction."""

import bisect
import os
import subprocess
from functools import cache
from pathlib import Path

from vexlab.build.toolchain import CROSS

_OVERLAY_FOLDER = "arch/riscv/vexlab/"


@cache
def _system_map(kernel: Path) -> tuple[dict[str, int], list[tuple[int, str]]]:
    rows = (line.split() for line in (kernel / "System.map").read_text().splitlines())
    ordered = sorted((int(address, 16), name) for address, _kind, name in rows)
    return {name: address for address, name in ordered}, ordered


class KernelSymbols:
    def __init__(self, kernel: Path) -> None:
        self._vmlinux = str(kernel / "vmlinux")
        self._addresses, self._ordered = _system_map(kernel)

    def __getitem__(self, name: str) -> int:
        return self._addresses[name]

    def __contains__(self, name: str) -> bool:
        return name in self._addresses

    def _index_after(self, address: int) -> int:
        return bisect.bisect_right(self._ordered, address, key=lambda symbol: symbol[0])

    def extent(self, name: str) -> range:
        return range(self[name], self._ordered[self._index_after(self[name])][0])

    def _binutils(self, tool: str, *arguments: str) -> str:
        command = [CROSS + tool, *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    def describe(self, pc: int) -> tuple[str, str]:
        """The instruction at `pc`, and its function and source line."""
        if pc not in range(self["_start"], self["_etext"]):
            return "an instruction", "outside the kernel's code"

        span = (f"--start-address={pc:#x}", f"--stop-address={pc + 4:#x}")
        listing = self._binutils("objdump", "-d", "--no-show-raw-insn", *span, self._vmlinux)
        instruction = " ".join(listing.splitlines()[-1].split()[1:])

        # The last frame is the function that everything else was inlined into.
        frames = self._binutils("addr2line", "-fi", "--exe", self._vmlinux, hex(pc))
        function, place = frames.splitlines()[-2:]
        place = os.path.normpath(place.split()[0])
        folder = "os/linux/overlay/" if place.startswith(_OVERLAY_FOLDER) else "Linux's "
        return instruction, f"{function}(), {folder}{place}"
