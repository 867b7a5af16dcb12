"""Sealed rights and the CAM of their ranges. docs/isa.md states the rules."""

import pytest

from vexlab.sim.directed.architecture import S, U
from vexlab.sim.directed.hart import completed, illegal
from vexlab.sim.directed.keys import (
    ALL_ROWS,
    NO_ACCESS,
    RDPKR,
    SKEYROWS,
    WRCAM_END,
    WRCAM_START,
    WRPKR,
    WRSEALROW,
    wrpkri,
)
from vexlab.sim.directed.monitor import DATA

KEY, NEIGHBOUR = 0x135, 0x134
CAM_ENTRIES = 4
# A wrpkr lies here, with an ecall after it.
SITE = DATA + 0x100


@pytest.fixture(autouse=True)
def sealed(hart):
    hart.write_csr(SKEYROWS, ALL_ROWS)
    hart.place(SITE, f"{WRPKR}; ecall")
    hart.do(WRSEALROW, KEY, NO_ACCESS << 2 * (KEY % 16))


def allow(hart, key, start, end):
    hart.do(WRCAM_START, key, start)
    hart.do(WRCAM_END, key, end)


def opens(hart, key=KEY, mode=U):
    hart.do(WRPKR, key, NO_ACCESS)
    outcome = hart.jump(SITE, key, 0, mode=mode, end=SITE + 4)
    assert completed(outcome) or outcome == illegal(WRPKR)
    assert hart.do(RDPKR, key, mode=U) == (0 if completed(outcome) else NO_ACCESS)
    return completed(outcome)


@pytest.mark.parametrize(
    ("start", "end", "allowed"),
    [
        (SITE, SITE + 4, True),
        (0, 0xFFFF_FFFC, True),
        (SITE + 4, SITE + 8, False),
        (SITE - 4, SITE, False),
        (SITE, SITE, False),
    ],
)
def test_a_sealed_range_has_its_start_and_not_its_end(hart, start, end, allowed):
    allow(hart, KEY, start, end)
    assert opens(hart) == allowed


def test_a_sealed_key_needs_its_own_range(hart):
    assert not opens(hart)
    for other in range(CAM_ENTRIES):
        allow(hart, KEY ^ 0x40 << other, SITE, SITE + 4)
    assert not opens(hart)


def test_the_seal_binds_the_immediate_form(hart):
    assert hart.run(wrpkri(KEY, 0), mode=U) == illegal(wrpkri(KEY, 0))


def test_the_seal_binds_neither_other_keys_nor_the_kernel(hart):
    hart.do(WRPKR, KEY, NO_ACCESS)
    assert opens(hart, NEIGHBOUR)
    assert opens(hart, KEY + 16)
    assert hart.do(RDPKR, KEY) == NO_ACCESS
    assert opens(hart, mode=S)


def test_the_cam_replaces_its_oldest_entry(hart):
    allow(hart, KEY, SITE, SITE + 4)
    for other in range(1, CAM_ENTRIES):
        allow(hart, other, 0, 4)
    assert opens(hart)
    hart.do(WRCAM_START, KEY, 0)
    assert not opens(hart)
    hart.do(WRCAM_END, KEY, SITE + 4)
    assert opens(hart)


def test_a_new_thread_empties_the_cam(hart):
    allow(hart, KEY, SITE, SITE + 4)
    assert opens(hart)
    hart.write_csr(SKEYROWS, ALL_ROWS)
    assert not opens(hart)
