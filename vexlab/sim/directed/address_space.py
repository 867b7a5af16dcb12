"""Page tables for the directed tests: a root, and one table of leaves for the pages at VIRTUAL."""

from vexlab.model.riscv import PAGE_SIZE, Pte
from vexlab.sim.directed.architecture import SATP_SV32, pte
from vexlab.sim.directed.hart import Hart
from vexlab.sim.directed.monitor import ROOT_ENTRIES, TABLES

ROOT = TABLES
LEAVES = TABLES + PAGE_SIZE
VIRTUAL = 0x1000_0000
SATP = SATP_SV32 | ROOT >> 12

USED = Pte.V | Pte.A | Pte.D
RWX = USED | Pte.R | Pte.W | Pte.X


def root_slot(virtual: int, root: int = ROOT) -> int:
    return root + (virtual >> 22) * 4


def leaf_slot(virtual: int) -> int:
    return LEAVES + (virtual >> 12 & 0x3FF) * 4


class AddressSpace:
    """Turns paging on. Nothing here flushes a TLB afterwards: that is for the test to do."""

    def __init__(self, hart: Hart) -> None:
        self._hart = hart
        self.new_root(ROOT)
        self.map_at_root(VIRTUAL, LEAVES, Pte.V)
        hart.write_csr("satp", SATP)

    def new_root(self, root: int) -> int:
        """Writes a root that maps only the monitor, and gives the satp that selects it."""
        for virtual, entry in ROOT_ENTRIES.items():
            self._hart.poke(root_slot(virtual, root), entry)
        return SATP_SV32 | root >> 12

    def map(self, virtual: int, physical: int, flags: int = RWX) -> None:
        self._hart.poke(leaf_slot(virtual), pte(physical, flags))

    def map_at_root(self, virtual: int, physical: int, flags: int = RWX, root: int = ROOT) -> None:
        self._hart.poke(root_slot(virtual, root), pte(physical, flags))
