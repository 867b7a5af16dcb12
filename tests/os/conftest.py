from pathlib import Path

import pytest

from vexlab.build import programs
from vexlab.systems.linux import attack_programs

PROGRAMS = Path(__file__).parent / "programs"


@pytest.fixture(scope="session")
def program():
    """Compiles a file of programs/, with the attack library if it asks for it."""

    def compile_program(file):
        source = PROGRAMS / file
        library = attack_programs.LIBRARY if '"lab.h"' in source.read_text() else []
        return programs.own_program(
            [source, *library], attack_programs.LIBRARY_OPTIONS
        ).read_bytes()

    return compile_program
