"""The core as the directed tests see it: run a few instructions in some mode, get the outcome.

An outcome is the value left in a0, or a Trap.
"""

from tests.cores import monitor
from tests.cores.architecture import ALL_ONES, SATP_SV32, Access, M, Pmp, napot
from tests.cores.assembler import assemble, encoding
from tests.cores.monitor import Call, Monitor, Trap, Word
from vexlab.events import Kind
from vexlab.riscv import PAGE_SIZE, Cause, Csr

LAST_PMP_ENTRY = 7
# The slowest call fills a cache line from nowhere, which takes eight bus timeouts.
CALL_CYCLES = 30_000


def illegal(instruction):
    return Trap(Cause.ILLEGAL_INSTRUCTION, encoding(instruction))


def completed(outcome):
    return not isinstance(outcome, Trap)


class Hart:
    """It starts with one PMP entry, the last, which allows everything."""

    def __init__(self, machine):
        self.machine = machine
        self.monitor = Monitor(machine)
        # The latest call, and the registers at the trap that ended it.
        self.call = self.reply = None

        self._served = None
        machine.watch(Kind.STORE, self._on_served, physical=monitor.symbol("served"))
        machine.reset(monitor.program().entry)
        self._run_until_served(0)
        self.set_pmp(LAST_PMP_ENTRY, Pmp.NAPOT | Pmp.RWX, ALL_ONES)

    def _on_served(self, store):
        self._served = store.value
        self.machine.stop()

    def _run_until_served(self, count):
        self.machine.run(CALL_CYCLES)
        assert self._served == count, f"the core hung or slept in {self.monitor.calls[-1:]}"

    def _serve(self, call):
        index = self.monitor.request(call)
        self._run_until_served(index + 1)
        self.call, self.reply = call, self.monitor.reply(index)
        return self.reply.outcome(call)

    def run(self, source, a0=0, a1=0, a2=0, *, mode=M, status=0):
        paging = bool(self.machine.csr(Csr.SATP) & SATP_SV32)
        return self._serve(self.monitor.call_to(source, mode, status, (a0, a1, a2), paging))

    def do(self, source, *arguments, **context):
        """Like `run`, for a step that must not trap."""
        outcome = self.run(source, *arguments, **context)
        assert completed(outcome), f"`{source}` ended in {outcome}"
        return outcome

    def jump(self, pc, a0=0, a1=0, a2=0, *, mode=M, status=0, end=None):
        """Runs code that the test has placed, up to the ecall at `end` or else at `pc`."""
        return self._serve(Call(pc, pc if end is None else end, mode, status, (a0, a1, a2)))

    def access(self, kind, address, value=0, **context):
        """A fetch must find an ecall at the address."""
        if kind is Access.FETCH:
            return self.jump(address, **context)
        return self.run(kind.value, address, value, **context)

    def place(self, physical, source):
        """Puts code in RAM that no load has touched, and returns the address of its last word."""
        code = assemble(source)
        self.machine.write(physical, code)
        self.do("fence.i")
        return physical + len(code) - 4

    def poke(self, physical, value):
        self.do(Access.STORE.value, physical, value)

    def peek(self, physical):
        """What RAM itself holds, whatever the cache or PMP would say."""
        return Word(self.machine.word(physical))

    def read_csr(self, name):
        return self.do(f"csrr a0, {name}")

    def write_csr(self, name, value):
        self.do(f"csrw {name}, a0", value)

    def set_pmp(self, index, config, address):
        register, shift = f"pmpcfg{index // 4}", index % 4 * 8
        source = f"csrw pmpaddr{index}, a0; csrc {register}, a1; csrs {register}, a2"
        self.do(source, address, 0xFF << shift, config << shift)

    def protect(self, index, config, base, size=PAGE_SIZE):
        self.set_pmp(index, Pmp.NAPOT | config, napot(base, size))
