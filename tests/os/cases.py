"""Programs made of named cases (programs/cases.h), as pytest parameters."""

import re
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parent / "programs"
LIMIT = 80_000_000


def cases_of(file, guards=None, *, without=()):
    """`guards` gives the kernel's checks that each case needs."""
    names = re.findall(r"^CASE\((\w+)\)", (PROGRAMS / file).read_text(), re.MULTILINE)
    guards = guards or {}
    assert {*guards, *without} <= set(names)
    return [
        pytest.param(name, marks=pytest.mark.guards(*guards.get(name, ())))
        for name in names
        if name not in without
    ]


def assert_passes(guest, program, case, **options):
    result = guest.run_program(program, [case], limit=LIMIT, **options)
    outcome = (result.status, result.stdout, result.stderr.decode(), guest.console())
    assert outcome == (0, b"passed\n", "", ""), outcome
