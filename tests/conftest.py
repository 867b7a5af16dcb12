"""Fixtures besides those of vexlab's own pytest plugin, which has the guests and `run_attack`."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.mutation.kernel_mutants import off_after_boot
from tests.waiting.checkouts import RELEASE
from vexlab.model.defenses import Defenses
from vexlab.systems.linux import boot, firmware
from vexlab.systems.linux.system import LINUX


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


@pytest.fixture(scope="session", autouse=True)
def kernel_under_test(pytestconfig, tmp_path_factory):
    """Puts the mutation run's kernel behind every fixture of vexlab's own plugin."""
    other, off = map(pytestconfig.getoption, ("--kernel", "--off-after-boot"))

    def other_kernel():
        return other

    def booted(defenses, waves=False):
        whole = boot.booted(defenses, boot.images(other_kernel))
        return whole if off is None else off_after_boot(whole, off, tmp_path_factory.mktemp("off"))

    with pytest.MonkeyPatch.context() as patch:
        if other:
            patch.setattr(LINUX, "booted", booted)
        yield


@pytest.fixture(scope="session")
def system():
    """Call it with a list of defenses, for the snapshot that guests start from."""
    return lambda defenses: LINUX.booted(Defenses.parse(defenses))


@pytest.fixture(scope="session")
def released(pytestconfig, tmp_path_factory):
    """The tree as it was released. Its attacks and labs stand for those that people wrote."""
    folder = tmp_path_factory.mktemp("released")
    command = ["git", "archive", f"--output={folder / 'tree.tar'}", RELEASE]
    if subprocess.run(command, cwd=pytestconfig.rootpath, check=False).returncode:
        pytest.skip(f"this checkout's history lacks {RELEASE}")
    subprocess.run(["tar", "--extract", "--file", "tree.tar"], cwd=folder, check=True)
    return folder


@pytest.fixture(scope="session")
def cli():
    """Runs the tool as a user would."""

    def run(*arguments, stdin=b"", **options):
        command = [sys.executable, "-m", "vexlab", *map(str, arguments)]
        options.setdefault("cwd", Path(__file__).parent.parent)
        result = subprocess.run(command, input=stdin, capture_output=True, check=False, **options)
        result.out, result.err = result.stdout.decode(errors="replace"), result.stderr.decode()
        return result

    return run
