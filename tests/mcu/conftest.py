import os
from pathlib import Path

import pytest

from vexlab.build import simulator
from vexlab.sim.machine import Machine


@pytest.fixture(scope="session")
def mcu_simulator():
    """The mutation run names a simulator of its own."""
    other = os.environ.get("VEXLAB_SIMULATOR_UNDER_TEST")
    return Path(other) if other else simulator.library(profile="mcu")


@pytest.fixture
def machine(mcu_simulator):
    with Machine(mcu_simulator, "mcu") as machine:
        machine.on_idle = lambda _idle: None
        yield machine
