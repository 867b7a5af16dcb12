from pathlib import Path

import pytest

from vexlab import attacks
from vexlab.build import programs

PROGRAMS = Path(__file__).parent / "programs"


@pytest.fixture(scope="session")
def program():
    """Compiles a file of programs/, with the attack library if it asks for it."""

    def compile_program(file):
        source = PROGRAMS / file
        library = attacks.LIBRARY if '"lab.h"' in source.read_text() else []
        return programs.own_program([source, *library], attacks.LIBRARY_OPTIONS).read_bytes()

    return compile_program
