"""The core as the directed tests see it: run a few instructions in some mode, get the outcome.

An outcome is the value left in a0, or a Trap.
"""

from typing import Any

from vexlab.base.errors import Mismatch
from vexlab.model.riscv import PAGE_SIZE, Cause, Csr, Privilege
from vexlab.sim.directed import monitor
from vexlab.sim.directed.architecture import ALL_ONES, SATP_SV32, Access, M, Pmp, napot
from vexlab.sim.directed.assembler import assemble, encoding
from vexlab.sim.directed.monitor import Call, Monitor, Reply, Trap, Word
from vexlab.sim.events import Event, Kind
from vexlab.sim.machine import Machine

LAST_PMP_ENTRY = 7
# The slowest call fills a cache line from nowhere, which takes eight bus timeouts.
CALL_CYCLES = 30_000


def illegal(instruction: str) -> Trap:
    return Trap(Cause.ILLEGAL_INSTRUCTION, encoding(instruction))


def completed(outcome: Word | Trap) -> bool:
    return not isinstance(outcome, Trap)


class Hart:
    """Drives the bare core. It starts with one PMP entry, the last, which allows everything."""

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.monitor = Monitor(machine)
        # The latest call, and the registers at the trap that ended it.
        self.call: Call | None = None
        self.reply: Reply | None = None

        self._served: int | None = None
        machine.watch(Kind.STORE, self._on_served, physical=monitor.symbol("served"))
        machine.reset(monitor.program().entry)
        self._run_until_served(0)
        self.set_pmp(LAST_PMP_ENTRY, Pmp.NAPOT | Pmp.RWX, ALL_ONES)

    def _on_served(self, store: Event) -> None:
        self._served = store.value
        self.machine.stop()

    def _run_until_served(self, count: int) -> None:
        self.machine.run(CALL_CYCLES)
        if self._served != count:
            raise Mismatch(f"the core hung or slept in {self.monitor.calls[-1:] or 'its start-up'}")

    def _serve(self, call: Call) -> Word | Trap:
        index = self.monitor.request(call)
        self._run_until_served(index + 1)
        self.call, self.reply = call, self.monitor.reply(index)
        return self.reply.outcome(call)

    def run(
        self,
        source: str,
        a0: int = 0,
        a1: int = 0,
        a2: int = 0,
        *,
        mode: Privilege = M,
        status: int = 0,
    ) -> Word | Trap:
        paging = bool(self.machine.csr(Csr.SATP) & SATP_SV32)
        return self._serve(self.monitor.call_to(source, mode, status, (a0, a1, a2), paging))

    def do(self, source: str, *arguments: int, **context: Any) -> Word:
        """Runs a step that must not trap, and gives its a0."""
        outcome = self.run(source, *arguments, **context)
        if isinstance(outcome, Trap):
            raise Mismatch(f"`{source}` ended in {outcome}")
        return outcome

    def jump(
        self,
        pc: int,
        a0: int = 0,
        a1: int = 0,
        a2: int = 0,
        *,
        mode: Privilege = M,
        status: int = 0,
        end: int | None = None,
    ) -> Word | Trap:
        """Runs code that the test has placed, up to the ecall at `end` or else at `pc`."""
        return self._serve(Call(pc, pc if end is None else end, mode, status, (a0, a1, a2)))

    def access(self, kind: Access, address: int, value: int = 0, **context: Any) -> Word | Trap:
        """Makes one access. A fetch must find an ecall at the address."""
        if kind is Access.FETCH:
            return self.jump(address, **context)
        return self.run(kind.value, address, value, **context)

    def place(self, physical: int, source: str) -> int:
        """Puts code in RAM that no load has touched, and returns the address of its last word."""
        code = assemble(source)
        self.machine.write(physical, code)
        self.do("fence.i")
        return physical + len(code) - 4

    def poke(self, physical: int, value: int) -> None:
        self.do(Access.STORE.value, physical, value)

    def peek(self, physical: int) -> Word:
        """Reads RAM itself, whatever the cache or PMP would say."""
        return Word(self.machine.word(physical))

    def read_csr(self, name: str) -> Word:
        return self.do(f"csrr a0, {name}")

    def write_csr(self, name: str, value: int) -> None:
        self.do(f"csrw {name}, a0", value)

    def set_pmp(self, index: int, config: int, address: int) -> None:
        register, shift = f"pmpcfg{index // 4}", index % 4 * 8
        source = f"csrw pmpaddr{index}, a0; csrc {register}, a1; csrs {register}, a2"
        self.do(source, address, 0xFF << shift, config << shift)

    def protect(self, index: int, config: int, base: int, size: int = PAGE_SIZE) -> None:
        self.set_pmp(index, Pmp.NAPOT | config, napot(base, size))
