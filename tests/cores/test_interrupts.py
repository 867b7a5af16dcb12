"""Masking, delegation, priority and timing of interrupts, raised by software through mip."""

import pytest

from tests.cores.devices import MSIP, MTIMECMP
from vexlab.model.riscv import Cause
from vexlab.sim.directed.address_space import VIRTUAL
from vexlab.sim.directed.architecture import ALL_ONES, Interrupt, M, Pmp, S, Status, U
from vexlab.sim.directed.monitor import DATA, Trap

SOFTWARE = Interrupt.SUPERVISOR_SOFTWARE
TIMER = Interrupt.SUPERVISOR_TIMER
EXTERNAL = Interrupt.SUPERVISOR_EXTERNAL
HANDLER = DATA


def arrange(hart, pending, enabled, delegated=0):
    hart.do("csrw mip, a0; csrw mie, a1; csrw mideleg, a2", pending, enabled, delegated)


def delegated_handler(hart):
    """The outcome of a call that an interrupt diverts to S-mode."""
    hart.place(HANDLER, "ecall")
    hart.write_csr("stvec", HANDLER)
    return Trap(Cause.SUPERVISOR_ECALL)


@pytest.mark.parametrize("mode", [U, S], ids=lambda mode: mode.name)
def test_lower_modes_cannot_mask_a_machine_interrupt(hart, mode):
    arrange(hart, TIMER, TIMER)
    hart.write_csr("mtval", ALL_ONES)
    assert hart.run("li a0, 1", mode=mode) == Trap(TIMER.cause, 0)
    assert (hart.reply.pc, hart.reply.a0) == (hart.call.pc, 0)


@pytest.mark.parametrize(
    ("mode", "status", "taken"),
    [
        (U, Status.NONE, True),
        (S, Status.SIE, True),
        (S, Status.NONE, False),
        (M, Status.SIE | Status.MIE, False),
    ],
)
def test_delegated_interrupt_is_taken_only_at_or_below_supervisor_mode(hart, mode, status, taken):
    diverted = delegated_handler(hart)
    arrange(hart, TIMER, TIMER, TIMER)
    assert hart.run("li a0, 1", mode=mode, status=status) == (diverted if taken else 1)
    assert hart.read_csr("scause") == (TIMER.cause if taken else 0)


def test_priority(hart):
    arrange(hart, SOFTWARE | TIMER | EXTERNAL, ALL_ONES)
    hart.poke(MSIP, 1)
    hart.do("sw zero, (a0); sw zero, 4(a0)", MTIMECMP)
    for expected in (
        Interrupt.MACHINE_SOFTWARE,
        Interrupt.MACHINE_TIMER,
        EXTERNAL,
        SOFTWARE,
        TIMER,
    ):
        assert hart.run("nop", mode=U) == Trap(expected.cause)
        hart.do("csrc mie, a0", expected)


def test_vectored_mode_moves_interrupts_but_not_exceptions(hart):
    hart.place(HANDLER, "ecall; " * 16)
    hart.do("csrw stvec, a0; csrw medeleg, a1", HANDLER | 1, 1 << Cause.BREAKPOINT)
    hart.run("ebreak", mode=U)
    assert hart.reply.pc == HANDLER
    arrange(hart, TIMER, TIMER, TIMER)
    hart.run("nop", mode=U)
    assert hart.reply.pc == HANDLER + 4 * 5


@pytest.mark.parametrize(
    ("pending", "enabled", "window"),
    [
        (TIMER, TIMER, "csrsi mstatus, 8; csrci mstatus, 8"),
        (TIMER, 0, "csrsi mstatus, 8; csrs mie, a0; csrc mie, a0"),
        (0, TIMER, "csrsi mstatus, 8; csrs mip, a0; csrc mip, a0"),
    ],
    ids=["mstatus", "mie", "mip"],
)
def test_machine_interrupt_fits_through_a_window_of_one_instruction(hart, pending, enabled, window):
    arrange(hart, pending, enabled)
    assert hart.run(window, TIMER) == Trap(TIMER.cause)
    assert hart.reply.pc == hart.call.end - 4


@pytest.mark.parametrize(
    ("pending", "enabled", "window"),
    [
        (SOFTWARE, SOFTWARE, "csrsi sstatus, 2; csrci sstatus, 2"),
        (SOFTWARE, 0, "csrsi sstatus, 2; csrs sie, a0; csrc sie, a0"),
        (0, SOFTWARE, "csrsi sstatus, 2; csrs sip, a0; csrc sip, a0"),
    ],
    ids=["sstatus", "sie", "sip"],
)
def test_supervisor_interrupt_fits_through_a_window_of_one_instruction(
    hart, pending, enabled, window
):
    diverted = delegated_handler(hart)
    arrange(hart, pending, enabled, SOFTWARE)
    assert hart.run(window, SOFTWARE, mode=S) == diverted
    closing_instruction = hart.call.end - 4
    assert hart.read_csr("sepc") == closing_instruction


def test_endless_fetch_faults_cannot_keep_a_machine_interrupt_out(hart):
    hart.protect(0, Pmp.OFF, HANDLER)
    hart.do("csrw stvec, a0; csrw medeleg, a1", HANDLER, 1 << Cause.FETCH_ACCESS_FAULT)
    hart.do("sw a1, (a0); sw zero, 4(a0)", MTIMECMP, hart.machine.time + 2000)
    arrange(hart, 0, Interrupt.MACHINE_TIMER)
    assert hart.jump(HANDLER, mode=S) == Trap(Interrupt.MACHINE_TIMER.cause)
    assert (hart.reply.pc, hart.read_csr("scause")) == (HANDLER, Cause.FETCH_ACCESS_FAULT)


@pytest.mark.usefixtures("space")
def test_interrupt_comes_before_the_fetch_fault_of_the_instruction_it_precedes(hart):
    arrange(hart, TIMER, TIMER)
    assert hart.jump(VIRTUAL, mode=U) == Trap(TIMER.cause)
    assert hart.reply.pc == VIRTUAL


def test_supervisor_sees_and_changes_only_delegated_interrupts(hart):
    arrange(hart, TIMER | EXTERNAL, 0, TIMER)
    assert hart.run("csrw sip, a0; csrr a0, sip", SOFTWARE, mode=S) == TIMER
    assert hart.run("csrw sie, a0; csrr a0, sie", ALL_ONES, mode=S) == TIMER
    assert (hart.read_csr("mip"), hart.read_csr("mie")) == (TIMER | EXTERNAL, TIMER)


def test_supervisor_can_raise_only_its_software_interrupt(hart):
    arrange(hart, 0, 0, ALL_ONES)
    assert hart.run("csrw sip, a0; csrr a0, sip", ALL_ONES, mode=S) == SOFTWARE


@pytest.mark.parametrize(("mode", "status"), [(S, Status.NONE), (M, Status.TW)], ids=["S", "M"])
def test_wfi_wakes_for_an_interrupt_that_is_globally_masked(hart, mode, status):
    arrange(hart, TIMER, TIMER, TIMER)
    assert hart.run("wfi; li a0, 1", mode=mode, status=status) == 1
