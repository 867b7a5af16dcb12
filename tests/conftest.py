"""Fixtures that give tests a guest, or the command line."""

import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.mutation.kernel_mutants import off_after_boot
from vexlab.build import boot, firmware
from vexlab.defenses import Defenses
from vexlab.guest import Guest


def pytest_addoption(parser):
    parser.addoption("--kernel", type=Path, help="the folder of another kernel to test")
    parser.addoption("--off-after-boot", type=int, help="the number of a check to switch off in it")
    parser.addoption("--opensbi-platform", type=Path, help="a changed copy of firmware/opensbi")
    parser.addoption("--guarding", help="run only the tests that guard one of these checks")


def pytest_collection_modifyitems(config, items):
    if checks := config.getoption("--guarding"):
        items[:] = [
            item
            for item in items
            if any(set(checks.split(",")) & set(mark.args) for mark in item.iter_markers("guards"))
        ]


@pytest.fixture(scope="session")
def opensbi(pytestconfig):
    return firmware.opensbi(pytestconfig.getoption("--opensbi-platform") or firmware.PLATFORM)


@pytest.fixture(scope="session")
def system(pytestconfig, tmp_path_factory):
    """Call it with a list of defenses."""
    other, off = map(pytestconfig.getoption, ("--kernel", "--off-after-boot"))
    images = boot.images(lambda: other) if other else boot.images()

    def booted(defenses):
        whole = boot.system(Defenses.parse(defenses), images)
        return whole if off is None else off_after_boot(whole, off, tmp_path_factory.mktemp("off"))

    return booted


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
