"""The machine timer and software interrupt."""

from tests.cores.devices import MSIP, MTIME, MTIMECMP
from vexlab.sim.directed.architecture import ALL_ONES, Access, Interrupt, Status
from vexlab.sim.directed.monitor import DATA, Trap

TIMER, SOFTWARE = Interrupt.MACHINE_TIMER, Interrupt.MACHINE_SOFTWARE


def write_64(hart, address, value):
    hart.do("sw a2, 4(a0); sw a1, (a0)", address, value & ALL_ONES, value >> 32)


def test_nothing_is_pending_after_reset(hart):
    assert hart.read_csr("mip") == 0


def test_software_interrupt_follows_msip(hart):
    hart.write_csr("mie", SOFTWARE)
    assert hart.run("sw a1, (a0); 1: j 1b", MSIP, 1, status=Status.MIE) == Trap(SOFTWARE.cause)
    assert hart.access(Access.LOAD, MSIP) == 1
    hart.write_csr("mip", 0)
    assert hart.read_csr("mip") == SOFTWARE
    hart.poke(MSIP, 0)
    assert hart.read_csr("mip") == 0


def test_mtime_counts_cycles_and_is_the_time_csr(hart):
    before = hart.machine.time
    from_device, from_csr = hart.access(Access.LOAD, MTIME), hart.read_csr("time")
    assert before < from_device < from_csr < hart.machine.time


def test_mtime_is_writable_and_carries(hart):
    write_64(hart, MTIME, (7 << 32) - 16)
    assert (hart.access(Access.LOAD, MTIME + 4), hart.read_csr("timeh")) == (7, 7)


def test_timer_compares_all_64_bits(hart):
    write_64(hart, MTIMECMP, 1 << 32)
    assert hart.read_csr("mip") == 0
    write_64(hart, MTIME, 1 << 32)
    assert hart.read_csr("mip") == TIMER
    write_64(hart, MTIMECMP, 2 << 32)
    assert hart.read_csr("mip") == 0


def test_timer_wakes_wfi_at_its_deadline_and_the_wait_is_skipped(hart):
    deadline = 5_000_000
    write_64(hart, MTIMECMP, deadline)
    hart.write_csr("mie", TIMER)
    assert hart.run("wfi; nop", status=Status.MIE) == Trap(TIMER.cause)
    assert hart.reply.pc == hart.call.pc + 4
    assert deadline <= hart.machine.time < deadline + 500
    assert hart.machine.cycles < deadline // 100


def test_timer_interrupt_is_precise_on_every_cycle(hart):
    """Wherever it lands, the instructions before mepc have run once and the rest not at all."""
    step = ["amoadd.w zero, a1, (a2)", "div t1, a1, a1", "csrw mscratch, t1", "add a0, a0, t1"]
    arm = f"li t2, {MTIMECMP}; sw zero, 4(t2); csrr t0, time; add t0, t0, a0; sw t0, (t2)"
    source = "; ".join([arm, "li a0, 0; csrsi mstatus, 8", *step * 3, "1: j 1b"])
    hart.write_csr("mie", TIMER)
    landings = set()
    for delay in range(160):
        counter = DATA + 4 * delay
        assert hart.run(source, delay, 1, counter) == Trap(TIMER.cause)
        first_step = hart.call.end - 4 - 4 * len(step) * 3
        finished = (hart.reply.pc - first_step) // 4
        assert (hart.peek(counter), hart.reply.a0) == ((finished + 3) // 4, finished // 4)
        landings.add(finished)
    assert len(landings) >= len(step)
