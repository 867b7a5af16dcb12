"""Seeded random PMP entries, page tables and accesses, as plain data that anything can run.

A scenario is one boot. It has many rounds, each with new PMP entries and a new root table, so that
locked entries pile up as it goes. PMP entry 0 and two root entries always cover the monitor.
"""

import random
import struct
from dataclasses import dataclass

from tests.cores.devices import NO_DEVICE
from vexlab.model.riscv import MEGAPAGE_SIZE, PAGE_SIZE, Privilege, Pte
from vexlab.sim.directed.address_space import VIRTUAL, root_slot
from vexlab.sim.directed.architecture import (
    ALL_ONES,
    SATP_SV32,
    SATP_WALKER_CHECK,
    Access,
    M,
    Pmp,
    S,
    Status,
    U,
    acting_as,
    napot,
    pte,
)
from vexlab.sim.directed.assembler import encoding
from vexlab.sim.directed.monitor import DATA, RAM, ROOT_ENTRIES

ROUNDS = 30
ACCESSES_PER_ROUND = 100

# The arena is pages of data and then tables of leaves. Both are small, so that things collide.
DATA_PAGES = 12
LEAF_TABLES = 4
ARENA_SIZE = (DATA_PAGES + LEAF_TABLES) * PAGE_SIZE
ROOTS = RAM.base + 3 * MEGAPAGE_SIZE // 4
ROOT_SLOTS = 8

# The words of a page that are used. Nothing stores to those that hold an ecall for fetches to find.
CODE_OFFSETS = (0x004, 0x7FC, 0x810, 0xFFC)
DATA_OFFSETS = (0x000, 0x008, 0x00C, 0x7F8, 0x800, 0x804, 0xFF8)

_STANDARD = [kind for kind in Access if kind not in (Access.LW_PT, Access.SW_PT)]
_BYTE_OFFSETS = {"HALF": (0, 2), "BYTE": (0, 1, 2, 3)}


@dataclass(frozen=True)
class CsrWrite:
    name: str
    value: int


@dataclass(frozen=True)
class Attempt:
    kind: Access
    address: int
    value: int
    mode: Privilege
    status: int
    paging: bool

    def __str__(self):
        return f"{self.kind} at {self.address:#x} in {self.mode.name}, mstatus {self.status:#x}"


class Scenario:
    """`extended` adds the secure region, and the cases in which QEMU differs (docs/core.md)."""

    def __init__(self, seed, *, extended):
        self._random = random.Random(seed)
        self._extended = extended
        self.words = {}
        self.steps = []

        self._fill_arena()
        for number in range(ROUNDS):
            self._configure_pmp()
            paging = self._configure_paging(ROOTS + number * PAGE_SIZE)
            self.steps += [self._attempt(paging) for _ in range(ACCESSES_PER_ROUND)]

    @property
    def attempts(self):
        return [step for step in self.steps if isinstance(step, Attempt)]

    def load_into(self, memory):
        for address, word in self.words.items():
            memory.write(address, struct.pack("<I", word))

    def _chance(self, probability):
        return self._random.random() < probability

    def _flags(self, odds):
        return sum(flag for flag, probability in odds.items() if self._chance(probability))

    def _data_page(self):
        return DATA + self._random.randrange(DATA_PAGES) * PAGE_SIZE

    def _leaf_table(self):
        return DATA + (DATA_PAGES + self._random.randrange(LEAF_TABLES)) * PAGE_SIZE

    def _leaf(self, frame):
        used = 0.95 if self._extended else 1
        odds = {Pte.V: 0.95, Pte.R: 0.85, Pte.W: 0.7, Pte.X: 0.7, Pte.U: 0.5, Pte.G: 0.2}
        software_bits = self._random.getrandbits(2) << 8
        if self._chance(0.02):
            # The bit above this one marks a keyed page, which test_keys.py covers.
            beyond = [1 << 32 | frame] if self._extended else []
            frame = self._random.choice([NO_DEVICE, *beyond])
        return pte(frame, self._flags(odds | {Pte.A: used, Pte.D: used}) | software_bits)

    def _root_entry(self):
        if self._chance(0.3):
            return self._leaf(DATA + (PAGE_SIZE if self._chance(0.1) else 0))
        odds = {Pte.V: 0.97, Pte.G: 0.2} | dict.fromkeys([Pte.W, Pte.U, Pte.A, Pte.D], 0.015)
        outside = self._extended and self._chance(0.02)
        return pte(self._leaf_table() | outside << 32, self._flags(odds))

    def _fill_arena(self):
        for page in range(DATA, DATA + DATA_PAGES * PAGE_SIZE, PAGE_SIZE):
            self.words |= {page + offset: encoding("ecall") for offset in CODE_OFFSETS}
            self.words |= {page + offset: self._random.getrandbits(32) for offset in DATA_OFFSETS}
        for table in range(DATA + DATA_PAGES * PAGE_SIZE, DATA + ARENA_SIZE, PAGE_SIZE):
            self.words |= {table + 4 * i: self._leaf(self._data_page()) for i in range(DATA_PAGES)}

    def _pmp_entry(self):
        matching = self._random.choice([Pmp.OFF, Pmp.TOR, Pmp.TOR, Pmp.NA4, Pmp.NAPOT, Pmp.NAPOT])
        page = DATA + self._random.randrange(0, ARENA_SIZE, PAGE_SIZE)
        point = page + self._random.choice(CODE_OFFSETS + DATA_OFFSETS)
        size = 8 << self._random.randrange(13)
        address = napot(point & -size, size) if matching == Pmp.NAPOT else point >> 2

        secure = 0.4 if self._extended else 0
        flags = self._flags(
            {Pmp.R: 0.7, Pmp.W: 0.6, Pmp.X: 0.6, Pmp.LOCKED: 0.02, Pmp.SECURE: secure}
        )
        if not flags & Pmp.R and not self._extended:
            flags &= ~int(Pmp.W)
        return matching | flags, address

    def _configure_pmp(self):
        secure = Pmp.SECURE if self._extended else 0
        monitor = (Pmp.NAPOT | Pmp.R | Pmp.X | secure, napot(RAM.base, MEGAPAGE_SIZE))
        everything = (Pmp.NAPOT | Pmp.RWX | self._flags({secure: 0.6}), ALL_ONES)
        entries = [monitor, *(self._pmp_entry() for _ in range(6))]
        entries.append(everything if self._chance(0.85) else (Pmp.OFF, 0))

        configs, addresses = zip(*entries, strict=True)
        self.steps += [CsrWrite(f"pmpaddr{i}", address) for i, address in enumerate(addresses)]
        registers = struct.unpack("<2I", bytes(configs))
        self.steps += [CsrWrite(f"pmpcfg{i}", value) for i, value in enumerate(registers)]

    def _configure_paging(self, root):
        entries = {VIRTUAL + i * MEGAPAGE_SIZE: self._root_entry() for i in range(ROOT_SLOTS)}
        for virtual, entry in (entries | ROOT_ENTRIES).items():
            self.words[root_slot(virtual, root)] = entry
        paging = self._chance(0.85)
        check = SATP_WALKER_CHECK if self._extended and self._chance(0.5) else 0
        self.steps.append(CsrWrite("satp", SATP_SV32 | check | root >> 12 if paging else check))
        return paging

    def _attempt(self, paging):
        choice = self._random.choice
        extra = [Access.LW_PT, Access.SW_PT] * 3 if self._extended else []
        kind = choice([*_STANDARD, Access.FETCH, *extra])
        mode = effective = choice([U, S, S, M])
        status = self._flags({Status.SUM: 0.6, Status.MXR: 0.3})
        if mode == M and self._chance(0.7):
            previous = choice([U, S, S, M])
            status |= acting_as(previous)
            effective = M if kind is Access.FETCH else previous

        address = self._data_page()
        if paging and effective != M:
            address += VIRTUAL - DATA + self._random.randrange(ROOT_SLOTS) * MEGAPAGE_SIZE
        address += choice(CODE_OFFSETS if kind is Access.FETCH else DATA_OFFSETS)
        address += choice(_BYTE_OFFSETS.get(kind.name[-4:], (0,)))
        return Attempt(kind, address, self._random.getrandbits(32), mode, int(status), paging)
