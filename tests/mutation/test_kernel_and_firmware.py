"""Removing any one marked check from the kernel or the firmware makes a test fail.

A mutant meets only the tests that are marked as guarding its check.
"""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.mutation import kernel_mutants
from tests.mutation.checks import discover
from vexlab.systems.linux import firmware, kernel

ROOT = Path(__file__).parents[2]
KERNEL_CHECKS, FIRMWARE_CHECKS = discover(kernel.LINUX), discover(firmware.PLATFORM)
GUARD_FOLDERS = ("tests/exploits", "tests/firmware", "tests/os")


def a_guard_fails(check_names, *options):
    """A run that breaks in any other way is an error."""
    command = [sys.executable, "-m", "pytest", "-qx", "-m", "not full", *GUARD_FOLDERS]
    command += [f"--guarding={','.join(check_names)}", *options]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    if result.returncode == pytest.ExitCode.OK:
        return False
    assert "1 failed" in result.stdout, result.stdout + result.stderr
    # A mutant that no longer boots has been noticed. That raises a BootError.
    assert "errors.LabError:" not in result.stdout, result.stdout
    return True


def test_every_check_has_a_guard():
    tests = "".join(path.read_text() for path in (ROOT / "tests").rglob("test_*.py"))
    assert [c.name for c in KERNEL_CHECKS + FIRMWARE_CHECKS if f'"{c.name}"' not in tests] == []


@pytest.fixture(scope="module")
def switchable(tmp_path_factory):
    return kernel_mutants.kernel_with_switches(tmp_path_factory.mktemp("kernel"), KERNEL_CHECKS)


@pytest.mark.full
def test_the_guards_pass_with_every_switch_on(switchable):
    assert not a_guard_fails([check.name for check in KERNEL_CHECKS], f"--kernel={switchable}")


@pytest.mark.full
@pytest.mark.parametrize("check", KERNEL_CHECKS, ids=lambda check: check.name)
def test_a_guard_fails_without_the_kernels_check(switchable, check, tmp_path):
    number = KERNEL_CHECKS.index(check)
    if not a_guard_fails([check.name], f"--kernel={switchable}", f"--off-after-boot={number}"):
        mutant = kernel_mutants.off_from_reset(switchable, number, tmp_path)
        assert a_guard_fails([check.name], f"--kernel={mutant}")


@pytest.mark.full
@pytest.mark.parametrize("check", FIRMWARE_CHECKS, ids=lambda check: check.name)
def test_a_guard_fails_without_the_firmwares_check(check, tmp_path):
    copy = shutil.copytree(firmware.PLATFORM, tmp_path / "mutant")
    (copy / check.path.relative_to(firmware.PLATFORM)).write_text(check.removed())
    # A mutant that does not build proves nothing.
    firmware.opensbi(copy)
    assert a_guard_fails([check.name], f"--opensbi-platform={copy}")
