"""What PT-Rand has done to a running guest's memory, read from outside."""

import struct

from vexlab.model.isa import isa
from vexlab.model.riscv import MEGAPAGE_SIZE, PAGE_SIZE, Pte
from vexlab.sim import paging
from vexlab.systems.linux.guest import LinuxGuest


class HiddenTables:
    """Reads the kernel's root table once. Pages go by their physical addresses."""

    def __init__(self, guest: LinuxGuest) -> None:
        self._machine = guest.machine
        self._root = guest.physical(guest.symbols["swapper_pg_dir"])
        self.secret = guest.machine.csr(isa()["CSR_SSECRET"])
        self.window_start = guest.symbols["_start"] + self.secret
        self.in_linear_map = self._mapped_from(guest.symbols["_start"])
        self.in_window = self._mapped_from(self.window_start)

    def _words(self, address: int, count: int) -> tuple[int, ...]:
        return struct.unpack(f"<{count}I", self._machine.read(address, 4 * count))

    def _slots_from(self, start: int) -> tuple[int, ...]:
        count = self._machine.ram.size // MEGAPAGE_SIZE + 1
        return self._words(self._root + 4 * (start // MEGAPAGE_SIZE), count)

    def _mapped_from(self, start: int) -> set[int]:
        tables = [paging.page_in(slot) for slot in self._slots_from(start) if slot]
        entries = (entry for table in tables for entry in self._words(table, PAGE_SIZE // 4))
        return {paging.page_in(entry) for entry in entries if entry and entry & Pte.V.value}

    def pages_that_name_the_window(self) -> list[int]:
        """Finds readable pages with a root's entry for the window, whose slot gives it away."""
        slot, entry = self.window_start // MEGAPAGE_SIZE, self._slots_from(self.window_start)[0]
        return [page for page in self.in_linear_map if self._machine.word(page + 4 * slot) == entry]
