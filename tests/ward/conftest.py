from pathlib import Path

import pytest

from vexlab.model.defenses import Defenses
from vexlab.systems.ward import recipes
from vexlab.systems.ward.guest import WardGuest

PROGRAMS = Path(__file__).parent / "programs"
CYCLE_LIMIT = 100_000_000


@pytest.fixture(scope="session")
def calls():
    """programs/calls.c, which runs the functions that its arguments name."""
    return recipes.program([PROGRAMS / "calls.c"]).read_bytes()


@pytest.fixture(scope="session")
def run():
    def run_program(mode, program, arguments=(), stdin=b"", limit=CYCLE_LIMIT, **options):
        with WardGuest(Defenses.parse(mode)) as guest:
            chunks = iter([stdin])
            guest.read_stdin = lambda: next(chunks, b"")
            result = guest.run_program(program, arguments, limit=limit, **options)
            assert guest.console() == ""
            return result

    return run_program
