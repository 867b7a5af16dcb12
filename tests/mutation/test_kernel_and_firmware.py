"""Removing any one marked check from the kernel or the firmware makes a test fail.

A mutant costs a build and a boot, so it meets only the tests that are marked as guarding its check.
"""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.mutation.checks import discover
from vexlab.build import firmware, kernel

ROOT = Path(__file__).parents[2]

# For each folder: the option that hands a changed copy to the tests, and how to build that copy.
TARGETS = {
    kernel.LINUX: ("--linux-sources", lambda copy: kernel.linux(sources=copy)),
    firmware.PLATFORM: ("--opensbi-platform", firmware.opensbi),
}
CHECKS = [
    pytest.param(folder, check, id=check.name) for folder in TARGETS for check in discover(folder)
]


def pytest_on_guards(check, *options):
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "-x",
        "-m",
        "not full",
        f"--guarding={check.name}",
    ]
    return subprocess.run(
        [*command, *options], cwd=ROOT, capture_output=True, text=True, check=False
    )


def test_every_check_has_a_guard():
    tests = "".join(path.read_text() for path in (ROOT / "tests").rglob("test_*.py"))
    assert [param.id for param in CHECKS if f'"{param.id}"' not in tests] == []


@pytest.mark.full
@pytest.mark.parametrize(("folder", "check"), CHECKS)
def test_a_guard_fails_without_the_check(folder, check, tmp_path):
    option, build = TARGETS[folder]
    copy = shutil.copytree(folder, tmp_path / "mutant")
    (copy / check.path.relative_to(folder)).write_text(check.removed())
    # A mutant that does not build proves nothing.
    build(copy)

    result = pytest_on_guards(check, f"{option}={copy}")
    assert result.returncode == pytest.ExitCode.TESTS_FAILED, result.stdout
    assert "1 failed" in result.stdout, result.stdout
    assert "LabError" not in result.stdout, result.stdout
