"""The key instructions and the key table for the directed tests, as docs/isa.md gives them."""

from vexlab.model.riscv import PAGE_SIZE, Pte
from vexlab.sim.directed.address_space import ROOT, RWX, AddressSpace
from vexlab.sim.directed.hart import Hart
from vexlab.sim.directed.monitor import TABLES

# Each takes the key in a0 and the value in a1.
RDPKR = ".insn r CUSTOM_2, 0, 0, a0, a0, x0"
WRPKR = ".insn r CUSTOM_2, 1, 0, x0, a0, a1"
RDPKROW = ".insn r CUSTOM_2, 4, 0, a0, a0, x0"
WRPKROW = ".insn r CUSTOM_2, 5, 0, x0, a0, a1"
WRSEALROW = ".insn r CUSTOM_2, 6, 0, x0, a0, a1"
WRCAM_START = ".insn r CUSTOM_2, 7, 0, x0, a0, a1"
WRCAM_END = ".insn r CUSTOM_2, 7, 1, x0, a0, a1"

SKEYROWS = "0x5c0"
ALL_ROWS = 64
READ_DISABLED, WRITE_DISABLED, NO_ACCESS = 1, 2, 3

KEYED = 1 << 31
PRESENT = 2
DIRECTORY_SLOT = ROOT + 4 * 1023
DIRECTORY = TABLES + 4 * PAGE_SIZE
WORDS = TABLES + 5 * PAGE_SIZE


def wrpkri(key: int, rights: int) -> str:
    immediate = key << 2 | rights
    return f".insn i CUSTOM_2, 2, x0, x0, {immediate - (immediate & 0x800) * 2}"


def naming(page: int) -> int:
    return page >> 2 | PRESENT


def directory_slot(virtual: int) -> int:
    return DIRECTORY + 4 * (virtual >> 22)


def word_slot(virtual: int) -> int:
    return WORDS + 4 * (virtual >> 12 & 0x3FF)


def set_key(hart: Hart, virtual: int, key: int) -> None:
    hart.poke(DIRECTORY_SLOT, naming(DIRECTORY))
    hart.poke(directory_slot(virtual), naming(WORDS))
    hart.poke(word_slot(virtual), key << 10 | PRESENT)


def map_keyed(
    hart: Hart, space: AddressSpace, virtual: int, physical: int, key: int, flags: int = RWX | Pte.U
) -> None:
    space.map(virtual, physical, int(flags) | KEYED)
    set_key(hart, virtual, key)
