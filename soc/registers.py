"""A Wishbone slave of 32-bit registers at fixed offsets, for devices with a standard layout.

LiteX's own CSRs choose their addresses, which the CLINT and the PLIC cannot allow.
"""

from typing import Any

from litex.gen import LiteXModule
from litex.soc.interconnect import wishbone
from migen import Case, If, Signal, log2_int


class RegisterFile(LiteXModule):
    """`on_read` and `on_write` hold the statements that run once for an access to a byte offset."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.bus = wishbone.Interface(data_width=32, address_width=32, addressing="word")
        self.on_read: dict[int, list[Any]] = {}
        self.on_write: dict[int, list[Any]] = {}

    def add(self, offset: int, register: Signal) -> None:
        """Adds a register that reads back what was written."""
        self.on_read[offset] = [self.bus.dat_r.eq(register)]
        self.on_write[offset] = [register.eq(self.bus.dat_w)]

    def do_finalize(self) -> None:
        def by_offset(statements: dict[int, list[Any]]) -> Case:
            word = self.bus.adr[: log2_int(self.size // 4)]
            return Case(word, {offset // 4: body for offset, body in statements.items()})

        self.sync += [
            self.bus.ack.eq(0),
            If(
                self.bus.cyc & self.bus.stb & ~self.bus.ack,
                self.bus.ack.eq(1),
                self.bus.dat_r.eq(0),
                If(self.bus.we, by_offset(self.on_write)).Else(by_offset(self.on_read)),
            ),
        ]
