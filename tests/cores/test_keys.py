"""Protection keys: the rights, the instructions and the key table. docs/isa.md states the rules."""

import random

import pytest

from vexlab.model.riscv import PAGE_SIZE, Cause, Pte
from vexlab.sim.directed import keys
from vexlab.sim.directed.address_space import RWX, SATP, USED, VIRTUAL
from vexlab.sim.directed.architecture import (
    SATP_WALKER_CHECK,
    Access,
    M,
    Pmp,
    S,
    Status,
    U,
    acting_as,
)
from vexlab.sim.directed.hart import completed, illegal
from vexlab.sim.directed.keys import (
    ALL_ROWS,
    KEYED,
    NO_ACCESS,
    RDPKR,
    RDPKROW,
    READ_DISABLED,
    SKEYROWS,
    WRITE_DISABLED,
    WRPKR,
    WRPKROW,
    map_keyed,
    wrpkri,
)
from vexlab.sim.directed.monitor import DATA, TABLES, Trap

KEY = 0x2A5
ACTORS = {
    "U": {"mode": U},
    "S-with-SUM": {"mode": S, "status": Status.SUM},
    "M-as-U": {"mode": M, "status": acting_as(U)},
}
NEEDS = {
    Access.LOAD: READ_DISABLED,
    Access.LOAD_BYTE: READ_DISABLED,
    Access.LR: READ_DISABLED,
    Access.STORE: WRITE_DISABLED,
    Access.STORE_HALF: WRITE_DISABLED,
    Access.AMO: NO_ACCESS,
}
REFUSED_LOAD = Trap(Cause.LOAD_PAGE_FAULT, VIRTUAL)


@pytest.fixture(autouse=True)
def all_rows(hart):
    hart.write_csr(SKEYROWS, ALL_ROWS)


@pytest.fixture
def page(hart, space):
    map_keyed(hart, space, VIRTUAL, DATA, KEY)
    hart.do(WRPKR, KEY, 0)


def load(hart):
    return hart.access(Access.LOAD, VIRTUAL, mode=U)


@pytest.mark.parametrize("actor", ACTORS)
def test_key_read_and_write_rights_decide_each_access(hart, page, actor):
    for rights in range(4):
        hart.do(WRPKR, KEY, rights, mode=U)
        for kind, needed in NEEDS.items():
            hart.poke(DATA, 5)
            outcome = hart.access(kind, VIRTUAL, 1, **ACTORS[actor])
            if rights & needed:
                assert (outcome, hart.peek(DATA)) == (Trap(kind.page_fault, VIRTUAL), 5)
            else:
                assert completed(outcome), (rights, kind)
                assert (hart.peek(DATA) != 5) == kind.writes


def test_a_key_grants_nothing_that_the_entry_forbids(hart, space):
    map_keyed(hart, space, VIRTUAL, DATA, KEY, USED | Pte.R | Pte.U)
    hart.do(WRPKR, KEY, 0)
    assert hart.access(Access.STORE, VIRTUAL, mode=U) == Trap(Cause.STORE_PAGE_FAULT, VIRTUAL)


def test_fetches_and_pages_with_no_key_ignore_the_rights(hart, space, page):
    space.map(VIRTUAL + PAGE_SIZE, DATA, RWX | Pte.U)
    hart.place(DATA, "ecall")
    for key in (0, KEY):
        hart.do(WRPKR, key, NO_ACCESS)
    assert completed(hart.jump(VIRTUAL, mode=U))
    assert completed(hart.access(Access.LOAD, VIRTUAL + PAGE_SIZE, mode=U))


def test_a_marked_supervisor_page_has_no_key_and_cannot_run(hart, space):
    map_keyed(hart, space, VIRTUAL, DATA, KEY, RWX)
    assert hart.access(Access.LOAD, VIRTUAL, mode=S) == Trap(Access.LOAD.page_fault, VIRTUAL)
    assert hart.access(Access.FETCH, VIRTUAL, mode=S) == Trap(Access.FETCH.access_fault, VIRTUAL)


def test_the_very_next_instruction_obeys_new_rights(hart, page):
    hart.poke(DATA, 7)
    assert load(hart) == 7
    assert hart.run(f"{WRPKR}; lw a0, (a2)", KEY, NO_ACCESS, VIRTUAL, mode=U) == REFUSED_LOAD
    window = f"{wrpkri(KEY, 0)}; lw a0, (a2); {wrpkri(KEY, NO_ACCESS)}"
    assert hart.run(window, 0, 0, VIRTUAL, mode=U) == 7
    assert load(hart) == REFUSED_LOAD


def test_a_key_write_is_precise_behind_a_fault(hart, page):
    hart.do(WRPKR, KEY, WRITE_DISABLED)
    # The first round finds the TLB and the instruction cache cold.
    for _ in range(2):
        outcome = hart.run(f"sw a1, (a2); {WRPKR}", KEY, 0, VIRTUAL, mode=U)
        assert outcome == Trap(Cause.STORE_PAGE_FAULT, VIRTUAL)
        assert hart.do(RDPKR, KEY) == WRITE_DISABLED


def test_a_rights_switch_takes_one_cycle(hart):
    def cycles(body):
        source = f"csrr t0, mcycle; {body}; csrr t1, mcycle; sub a0, t1, t0"
        return [hart.do(source, KEY) for _ in range(2)][-1]

    assert cycles(f".rept 8; {WRPKR}; .endr") == cycles(".rept 8; nop; .endr")


def test_instructions_agree_with_a_model_of_1024_keys(hart):
    choose, rights = random.Random(1), [0] * 1024
    for row in range(ALL_ROWS):
        hart.do(WRPKROW, row * 16, 0)
    for _ in range(600):
        key, value = choose.randrange(1024), choose.getrandbits(32)
        row = slice(key & -16, (key & -16) + 16)
        match choose.randrange(4):
            case 0:
                hart.do(WRPKR, key, value, mode=U)
                rights[key] = value & 3
            case 1:
                hart.do(WRPKROW, key, value, mode=S)
                rights[row] = [value >> 2 * column & 3 for column in range(16)]
            case _:
                assert hart.do(RDPKR, key, mode=U) == rights[key]
        packed = sum(bits << 2 * column for column, bits in enumerate(rights[row]))
        assert hart.do(RDPKROW, key, mode=S) == packed


@pytest.mark.parametrize(
    "instruction", [RDPKROW, WRPKROW, keys.WRSEALROW, keys.WRCAM_START, keys.WRCAM_END]
)
def test_key_rows_are_not_for_user_mode(hart, instruction):
    hart.do(WRPKR, KEY, NO_ACCESS)
    assert hart.run(instruction, KEY, 0, mode=U) == illegal(instruction)
    assert hart.do(RDPKR, KEY) == NO_ACCESS
    assert completed(hart.run(instruction, KEY, 0, mode=S))


@pytest.mark.parametrize("key", [1024, 1024 + KEY, 1 << 31 | KEY])
def test_an_instruction_needs_a_key_that_exists(hart, key):
    for instruction in (RDPKR, WRPKR):
        assert hart.run(instruction, key, mode=U) == illegal(instruction)


def test_a_thread_stays_within_its_rows(hart, page):
    hart.write_csr(SKEYROWS, KEY // 16 + 1)
    assert completed(load(hart))
    assert hart.run(RDPKR, KEY, mode=U) == 0

    hart.write_csr(SKEYROWS, KEY // 16)
    assert load(hart) == REFUSED_LOAD
    for instruction in (RDPKR, WRPKR, wrpkri(KEY, 0)):
        assert hart.run(instruction, KEY, mode=U) == illegal(instruction)
    assert hart.run(f"csrw {SKEYROWS}, a0", ALL_ROWS, mode=U).cause == Cause.ILLEGAL_INSTRUCTION


@pytest.mark.parametrize(
    "slot", [keys.DIRECTORY_SLOT, keys.directory_slot(VIRTUAL), keys.word_slot(VIRTUAL)]
)
def test_a_key_word_that_is_not_present_is_a_page_fault(hart, page, slot):
    word = hart.peek(slot)
    hart.poke(slot, word & ~keys.PRESENT)
    assert load(hart) == REFUSED_LOAD
    hart.poke(slot, word)
    hart.do("sfence.vma a0", VIRTUAL)
    assert completed(load(hart))


@pytest.mark.parametrize("table", [keys.DIRECTORY, keys.WORDS])
def test_the_key_table_must_be_readable_under_the_walker_check(hart, page, table):
    hart.protect(1, Pmp.SECURE, TABLES, 8 * PAGE_SIZE)
    hart.write_csr("satp", SATP | SATP_WALKER_CHECK)
    assert completed(load(hart))
    hart.protect(0, Pmp.RWX, table)
    hart.do("sfence.vma")
    assert load(hart) == Trap(Cause.LOAD_ACCESS_FAULT, VIRTUAL)


def test_the_tlb_keeps_a_key_and_a_new_entry_forgets_it(hart, page):
    hart.do(WRPKR, KEY + 1, NO_ACCESS)
    assert completed(load(hart))
    keys.set_key(hart, VIRTUAL, KEY + 1)
    assert completed(load(hart))
    hart.do("sfence.vma a0", VIRTUAL)
    assert load(hart) == REFUSED_LOAD


def test_each_page_of_a_megapage_has_its_own_key(hart, space):
    space.map_at_root(VIRTUAL, DATA, int(RWX | Pte.U) | KEYED)
    for number, rights in enumerate([NO_ACCESS, 0]):
        keys.set_key(hart, VIRTUAL + number * PAGE_SIZE, KEY + number)
        hart.do(WRPKR, KEY + number, rights)
    assert load(hart) == REFUSED_LOAD
    assert completed(hart.access(Access.LOAD, VIRTUAL + PAGE_SIZE, mode=U))
