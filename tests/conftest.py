"""Fixtures that give tests a guest, or the command line."""

import subprocess
import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import pytest

from vexlab.build import boot, firmware, kernel
from vexlab.defenses import Defenses
from vexlab.guest import Guest


def pytest_addoption(parser):
    parser.addoption("--linux-sources", type=Path, help="a changed copy of os/linux to test")
    parser.addoption("--opensbi-platform", type=Path, help="a changed copy of firmware/opensbi")
    parser.addoption("--guarding", help="run only the tests that guard the check of this name")


def pytest_collection_modifyitems(config, items):
    if check := config.getoption("--guarding"):
        items[:] = [
            item
            for item in items
            if any(check in mark.args for mark in item.iter_markers("guards"))
        ]


@pytest.fixture(scope="session")
def opensbi(pytestconfig):
    return firmware.opensbi(pytestconfig.getoption("--opensbi-platform") or firmware.PLATFORM)


@pytest.fixture(scope="session")
def system(pytestconfig):
    """Call it with a list of defenses."""
    sources = pytestconfig.getoption("--linux-sources")
    images = boot.images(partial(kernel.linux, sources=sources)) if sources else boot.images()
    return lambda defenses: boot.system(Defenses.parse(defenses), images)


@pytest.fixture
def guest(system):
    """Call it with a list of defenses."""
    with ExitStack() as guests:
        yield lambda defenses: guests.enter_context(Guest(system(defenses)))


@pytest.fixture(scope="session")
def cli():
    """Runs the tool as a user would."""

    def run(*arguments, stdin=b"", **options):
        command = [sys.executable, "-m", "vexlab", *map(str, arguments)]
        root = Path(__file__).parent.parent
        result = subprocess.run(
            command, input=stdin, capture_output=True, cwd=root, check=False, **options
        )
        result.out, result.err = result.stdout.decode(errors="replace"), result.stderr.decode()
        return result

    return run
