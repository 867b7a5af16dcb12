"""The interrupt controller, with the UART as its source."""

import pytest

from tests.cores.devices import (
    PLIC_PENDING,
    UART_DATA,
    UART_EVENT_ENABLE,
    UART_EVENT_PENDING,
    UART_RECEIVED,
    UART_SOURCE,
    plic_claim,
    plic_enable,
    plic_priority,
    plic_threshold,
)
from vexlab.sim.directed.architecture import Access, Interrupt, Status
from vexlab.sim.directed.monitor import Trap
from vexlab.sim.machine import Channel

LINES = {0: Interrupt.MACHINE_EXTERNAL, 1: Interrupt.SUPERVISOR_EXTERNAL}


@pytest.fixture(params=LINES, ids=["machine", "supervisor"])
def context(request, hart):
    """A context that hears the UART receive."""
    hart.poke(UART_EVENT_ENABLE, UART_RECEIVED)
    hart.poke(plic_priority(UART_SOURCE), 1)
    hart.poke(plic_enable(request.param), 1 << UART_SOURCE)
    return request.param


def load(hart, address):
    return hart.access(Access.LOAD, address)


def test_uart_transmits(hart):
    for byte in b"hello":
        hart.poke(UART_DATA, byte)
    assert hart.machine.receive(Channel.CONSOLE) == b"hello"


def test_each_received_byte_interrupts_once(hart, context):
    hart.write_csr("mie", LINES[context])
    assert hart.run("nop", status=Status.MIE) == 0
    for byte in b"ok":
        hart.machine.send(Channel.CONSOLE, bytes([byte]))
        assert hart.run("1: wfi; j 1b", status=Status.MIE) == Trap(LINES[context].cause)
        assert load(hart, plic_claim(context)) == UART_SOURCE
        assert load(hart, UART_DATA) == byte
        hart.poke(UART_EVENT_PENDING, UART_RECEIVED)
        hart.poke(plic_claim(context), UART_SOURCE)
    assert (hart.read_csr("mip"), load(hart, plic_claim(context))) == (0, 0)


def test_bytes_that_arrive_together_are_all_kept(hart):
    hart.machine.send(Channel.CONSOLE, b"more than the FIFO holds")
    take = "lw a0, (a0); sw a2, (a1)"
    received = [hart.do(take, UART_DATA, UART_EVENT_PENDING, UART_RECEIVED) for _ in range(24)]
    assert bytes(received) == b"more than the FIFO holds"


def test_claimed_source_is_silent_until_completed(hart, context):
    hart.machine.send(Channel.CONSOLE, b"x")
    assert (hart.read_csr("mip"), load(hart, PLIC_PENDING)) == (LINES[context], 1 << UART_SOURCE)
    assert [load(hart, plic_claim(context)) for _ in range(2)] == [UART_SOURCE, 0]
    assert (hart.read_csr("mip"), load(hart, PLIC_PENDING)) == (0, 0)
    hart.poke(plic_claim(context), UART_SOURCE + 1)
    assert hart.read_csr("mip") == 0
    hart.poke(plic_claim(context), UART_SOURCE)
    assert hart.read_csr("mip") == LINES[context]


def test_other_context_cannot_claim(hart, context):
    hart.machine.send(Channel.CONSOLE, b"x")
    assert [load(hart, plic_claim(each)) for each in (1 - context, context)] == [0, UART_SOURCE]


def test_priority_zero_never_interrupts(hart, context):
    hart.poke(plic_priority(UART_SOURCE), 0)
    hart.machine.send(Channel.CONSOLE, b"x")
    assert (hart.read_csr("mip"), load(hart, plic_claim(context))) == (0, 0)


def test_threshold_masks_the_interrupt_but_not_the_claim(hart, context):
    hart.poke(plic_threshold(context), 1)
    hart.machine.send(Channel.CONSOLE, b"x")
    assert (hart.read_csr("mip"), load(hart, plic_claim(context))) == (0, UART_SOURCE)
