"""What an access should do, written from the privileged specification and the extension's rules.

It has no TLB, no cache and no pipeline, and shares nothing with the core's sources.
"""

from vexlab.model.riscv import Pte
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
)
from vexlab.sim.directed.hart import illegal
from vexlab.sim.directed.monitor import RAM, Trap, Word

TABLE_ACCESSES = (Access.LW_PT, Access.SW_PT)
ENTRIES = 8


class PageFault(Exception):
    pass


class AccessFault(Exception):
    pass


def require(condition, fault):
    if not condition:
        raise fault


class Model:
    def __init__(self, words):
        self.words = dict(words)
        self._configs = [0] * ENTRIES
        self._addresses = [0] * ENTRIES
        self._satp = 0

    def write_csr(self, name, value):
        if name == "satp":
            self._satp = value
        elif name.startswith("pmpaddr"):
            index = int(name[-1])
            above = self._configs[index + 1] if index + 1 < ENTRIES else 0
            is_locked_base = above & (Pmp.LOCKED | Pmp.NAPOT) == Pmp.LOCKED | Pmp.TOR
            if not self._configs[index] & Pmp.LOCKED and not is_locked_base:
                self._addresses[index] = value
        else:
            for index, config in enumerate(value.to_bytes(4, "little"), start=4 * int(name[-1])):
                if not self._configs[index] & Pmp.LOCKED:
                    self._configs[index] = config if config & Pmp.R else config & ~int(Pmp.W)

    def _covered(self, index):
        top = self._addresses[index] * 4
        match self._configs[index] & Pmp.NAPOT:
            case Pmp.TOR:
                return range(self._addresses[index - 1] * 4 if index else 0, top)
            case Pmp.NA4:
                return range(top, top + 4)
            case Pmp.NAPOT:
                size = 8
                while top & size // 2:
                    size *= 2
                return range(top & -size, (top & -size) + size)
        return range(0)

    def _config_at(self, physical):
        """The first entry that matches decides. No match grants nothing."""
        matches = (self._configs[i] for i in range(ENTRIES) if physical in self._covered(i))
        return next(matches, 0)

    def _read_entry(self, physical):
        config = self._config_at(physical)
        readable = config & Pmp.R and not self._satp & SATP_WALKER_CHECK
        require(physical in RAM and (config & Pmp.SECURE or readable), AccessFault)
        return self.words.get(physical, 0)

    def _walk(self, virtual):
        table = (self._satp & 0xF_FFFF) << 12
        for shift in (22, 12):
            entry = self._read_entry(table + (virtual >> shift & 0x3FF) * 4)
            require(entry & Pte.V and (entry & Pte.R or not entry & Pte.W), PageFault)
            table = entry >> 10 << 12
            if entry & (Pte.R | Pte.X):
                require(table % (1 << shift) == 0, PageFault)
                return entry, table + virtual % (1 << shift)
            require(not entry & (Pte.U | Pte.A | Pte.D), PageFault)
        raise PageFault

    def _translate(self, kind, virtual, mode, status):
        if mode == M or not self._satp & SATP_SV32:
            return virtual
        entry, physical = self._walk(virtual)
        if mode == U:
            require(entry & Pte.U, PageFault)
        elif entry & Pte.U:
            require(status & Status.SUM and kind is not Access.FETCH, PageFault)
        if kind is Access.FETCH:
            require(entry & Pte.X, PageFault)
        elif kind.writes:
            require(entry & Pte.W and entry & Pte.D, PageFault)
        else:
            require(entry & Pte.R or (entry & Pte.X and status & Status.MXR), PageFault)
        require(entry & Pte.A, PageFault)
        return physical

    def _protect(self, kind, physical, mode):
        config = self._config_at(physical)
        if kind in TABLE_ACCESSES:
            require(config & Pmp.SECURE, AccessFault)
        elif mode in (U, S) or config & Pmp.LOCKED:
            needed = Pmp.X if kind is Access.FETCH else Pmp.W if kind.writes else Pmp.R
            require(config & needed, AccessFault)
        require(physical in RAM, AccessFault)

    def _transfer(self, attempt, physical):
        kind, aligned, shift = attempt.kind, physical & -4, physical % 4 * 8
        mask = {"BYTE": 0xFF, "HALF": 0xFFFF}.get(kind.name[-4:], ALL_ONES)
        old = self.words[aligned] >> shift & mask
        if kind.writes:
            new = attempt.value + old if kind is Access.AMO else attempt.value
            self.words[aligned] ^= (old ^ new & mask) << shift
        if kind in (Access.FETCH, Access.LR_SC):
            return 0
        return attempt.address if kind.writes and kind is not Access.AMO else old

    def attempt(self, attempt):
        """The value left in a0, or the trap."""
        if attempt.kind in TABLE_ACCESSES and attempt.mode == U:
            return illegal(attempt.kind.value)
        mode = attempt.mode
        if attempt.status & Status.MPRV and attempt.kind is not Access.FETCH:
            mode = attempt.status >> 11 & 3

        for kind in [Access.LR, Access.LR_SC] if attempt.kind is Access.LR_SC else [attempt.kind]:
            try:
                physical = self._translate(kind, attempt.address, mode, attempt.status)
                self._protect(kind, physical, mode)
            except PageFault:
                return Trap(kind.page_fault, attempt.address)
            except AccessFault:
                return Trap(kind.access_fault, attempt.address)
        return Word(self._transfer(attempt, physical))
