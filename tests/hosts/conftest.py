import os

import pytest

from tests.hosts import containers
from vexlab.base import installation, prerequisites, private_tools
from vexlab.base.prerequisites import Need

FOR_CONTAINERS = [
    Need(name, name, "tests other hosts") for name in ("podman", "runc", "mmdebstrap")
]


@pytest.fixture(scope="session")
def base_image(tmp_path_factory):
    """Call it with the name of a Debian release."""
    if os.geteuid() != 0 or not prerequisites.debian_release() or private_tools.in_use():
        pytest.skip("the containers are made by root, with Debian's own Podman")
    installation.setup(FOR_CONTAINERS)
    return lambda suite: containers.base_image(suite, tmp_path_factory.mktemp(suite))


@pytest.fixture(scope="session")
def old_host(base_image):
    """Debian 11. Its Python, C library and Verilator are no newer than Ubuntu 22.04's."""
    return base_image("bullseye")
