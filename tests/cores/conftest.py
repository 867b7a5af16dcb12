import os
from pathlib import Path

import pytest

from vexlab.build import simulator
from vexlab.directed.address_space import AddressSpace
from vexlab.directed.hart import Hart
from vexlab.machine import Machine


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
def hart(bare_machine):
    return Hart(bare_machine)


@pytest.fixture
def space(hart):
    return AddressSpace(hart)
