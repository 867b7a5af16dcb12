"""firmware/mcu/lib on the runtime, on the real core. The cases are in programs/library.c."""

import re
import struct
from pathlib import Path

import pytest

from vexlab.sim import bare
from vexlab.sim.elf import Executable
from vexlab.systems.mcu import recipes

SOURCE = Path(__file__).parent / "programs/library.c"
MUST_FAIL = "a_failed_check_is_reported"
CASES = [
    name for name in re.findall(r"^CASE\((\w+)", SOURCE.read_text(), re.M) if name != MUST_FAIL
]


@pytest.fixture(scope="module")
def image():
    return Executable(recipes.application([SOURCE, recipes.GUEST / "bug.S"]), bare.MAX_FILE_BYTES)


def status_of(machine, image, case):
    bare.load(machine, image)
    settings = struct.pack("<2I", image.symbols[f"case_{case}"], not case.startswith("eagerly"))
    machine.write(image.symbols["chosen"], settings)
    return bare.run_to_exit(machine, image.entry, image.symbols["tohost"], limit=1_000_000)


@pytest.mark.parametrize("case", CASES)
def test_case(machine, image, case):
    assert status_of(machine, image, case) == 0, f"the status is a line of {SOURCE}"


def test_a_failed_check_gives_its_line(machine, image):
    line = status_of(machine, image, MUST_FAIL)
    assert "lazy_free == 2" in SOURCE.read_text().splitlines()[line - 1]
