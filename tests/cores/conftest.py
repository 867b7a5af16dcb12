import os
from pathlib import Path

import pytest

from vexlab.build import simulator
from vexlab.model.riscv import PAGE_SIZE
from vexlab.sim.directed.address_space import AddressSpace
from vexlab.sim.directed.assembler import assemble
from vexlab.sim.directed.hart import Hart
from vexlab.sim.directed.monitor import SNIPPETS
from vexlab.sim.machine import Machine


@pytest.fixture(scope="session")
def simulator_under_test():
    """The mutation run names a simulator of its own."""
    other = os.environ.get("VEXLAB_SIMULATOR_UNDER_TEST")
    return Path(other) if other else simulator.library()


@pytest.fixture
def bare_machine(simulator_under_test):
    with Machine(simulator_under_test) as machine:
        yield machine


@pytest.fixture
def plain_hart(bare_machine):
    return Hart(bare_machine)


@pytest.fixture(params=[0, pytest.param(1, marks=pytest.mark.full)], ids=["in-order", "transient"])
def hart(request, plain_hart):
    """The transient window must change no outcome, so every directed test also runs with it on."""
    if request.param:
        # Apart from the other snippets, whose places in the instruction cache must not move.
        start = SNIPPETS - PAGE_SIZE // 2
        plain_hart.machine.write(start, assemble("csrwi 0x7c0, 1; csrr a0, 0x7c0; ecall"))
        assert plain_hart.jump(start, end=start + 8) == 1
    return plain_hart


@pytest.fixture
def space(hart):
    return AddressSpace(hart)
