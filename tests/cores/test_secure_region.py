"""The S bit, lw.pt, sw.pt and the walker check. docs/isa.md states the rules."""

from dataclasses import dataclass

import pytest

from tests.cores.devices import MTIMECMP
from vexlab.model.riscv import MEGAPAGE_SIZE, PAGE_SIZE, Cause, Pte
from vexlab.sim.directed.address_space import LEAVES, ROOT, RWX, SATP, USED, VIRTUAL
from vexlab.sim.directed.architecture import SATP_WALKER_CHECK, Access, M, Pmp, S, U, acting_as
from vexlab.sim.directed.hart import LAST_PMP_ENTRY, completed, illegal
from vexlab.sim.directed.monitor import DATA, RAM, Trap

LW_PT, SW_PT = TABLE_ACCESSES = (Access.LW_PT, Access.SW_PT)
BEFORE, AFTER = 0x1111_1111, 0x2222_2222


@dataclass(frozen=True)
class Actor:
    mode: int
    status: int = 0

    @property
    def context(self):
        return {"mode": self.mode, "status": self.status}


PRIVILEGED = {
    "S": Actor(S),
    "M": Actor(M),
    "M-as-S": Actor(M, acting_as(S)),
    "M-as-U": Actor(M, acting_as(U)),
}
EVERYONE = PRIVILEGED | {"U": Actor(U)}
PERMISSIONS = (Pmp.OFF, Pmp.R, Pmp.R | Pmp.W)


@pytest.fixture(params=[DATA, MTIMECMP], ids=["ram", "mmio"])
def word(request, hart):
    hart.poke(request.param, BEFORE)
    return request.param


def test_a_scan_sees_a_nonzero_word(hart):
    scan = "csrw 0x5c1, x0; .insn i CUSTOM_0, 2, {}, 0(a0); csrr a0, 0x5c1"
    hart.protect(0, Pmp.SECURE, DATA)
    for value in (0, 1, 1 << 31, 0):
        hart.do(SW_PT.value, DATA, value)
        assert hart.run(scan.format("x0"), DATA, mode=S) == (value != 0)
        assert hart.run(scan.format("t0"), DATA, mode=S) == 0


def assert_refused(hart, word, **context):
    for kind in TABLE_ACCESSES:
        assert hart.access(kind, word, AFTER, **context) == Trap(kind.access_fault, word)
    assert hart.access(Access.LOAD, word) == BEFORE


@pytest.mark.parametrize("lock", [Pmp.OFF, Pmp.LOCKED], ids=["unlocked", "locked"])
@pytest.mark.parametrize("actor", PRIVILEGED)
def test_table_access_reaches_a_secure_entry_whatever_its_permissions(hart, word, actor, lock):
    context = PRIVILEGED[actor].context
    hart.protect(0, Pmp.SECURE | lock, word)
    assert hart.access(LW_PT, word, **context) == BEFORE
    hart.do(SW_PT.value, word, AFTER, **context)
    assert hart.access(LW_PT, word, **context) == AFTER


@pytest.mark.parametrize("actor", PRIVILEGED)
def test_table_access_is_refused_by_an_ordinary_entry(hart, word, actor):
    assert_refused(hart, word, **PRIVILEGED[actor].context)


@pytest.mark.parametrize("actor", PRIVILEGED)
def test_table_access_is_refused_when_no_entry_matches(hart, word, actor):
    hart.set_pmp(0, Pmp.SECURE | Pmp.OFF, word >> 2)
    hart.protect(LAST_PMP_ENTRY, Pmp.X, RAM.base, MEGAPAGE_SIZE)
    assert_refused(hart, word, **PRIVILEGED[actor].context)


@pytest.mark.parametrize("actor", PRIVILEGED)
def test_earlier_ordinary_entry_hides_a_secure_one(hart, word, actor):
    hart.set_pmp(0, Pmp.NA4 | Pmp.RWX, word >> 2)
    hart.protect(1, Pmp.SECURE, word)
    assert_refused(hart, word, **PRIVILEGED[actor].context)
    assert completed(hart.access(LW_PT, word + 4, **PRIVILEGED[actor].context))


@pytest.mark.parametrize("kind", TABLE_ACCESSES, ids=str)
def test_table_access_is_illegal_in_user_mode(hart, word, kind):
    hart.protect(0, Pmp.SECURE | Pmp.RWX, word)
    assert hart.access(kind, word, AFTER, mode=U) == illegal(kind.value)
    assert (hart.reply.a0, hart.access(Access.LOAD, word)) == (word, BEFORE)


@pytest.mark.parametrize("permissions", PERMISSIONS, ids=["S", "S,R", "S,R,W"])
@pytest.mark.parametrize("lock", [Pmp.OFF, Pmp.LOCKED], ids=["unlocked", "locked"])
@pytest.mark.parametrize("actor", EVERYONE)
def test_ordinary_access_obeys_the_permissions_as_always(hart, word, actor, lock, permissions):
    hart.protect(0, Pmp.SECURE | permissions | lock, word)
    granted = Pmp.RWX if actor == "M" and not lock else permissions

    load = hart.access(Access.LOAD, word, **EVERYONE[actor].context)
    assert load == (BEFORE if Pmp.R in granted else Trap(Cause.LOAD_ACCESS_FAULT, word))
    store = hart.access(Access.STORE, word, AFTER, **EVERYONE[actor].context)
    assert store == (word if Pmp.W in granted else Trap(Cause.STORE_ACCESS_FAULT, word))
    assert hart.access(LW_PT, word) == (AFTER if Pmp.W in granted else BEFORE)


@pytest.mark.parametrize("mode", [U, S], ids=lambda mode: mode.name)
@pytest.mark.parametrize(
    "kind", [Access.AMO, Access.LR_SC, Access.STORE_BYTE, Access.FETCH], ids=str
)
def test_no_other_access_gets_into_a_read_only_region(hart, kind, mode):
    hart.poke(DATA, BEFORE)
    hart.protect(0, Pmp.SECURE | Pmp.R, DATA)
    assert hart.access(kind, DATA, AFTER, mode=mode) == Trap(kind.access_fault, DATA)
    assert hart.peek(DATA) == BEFORE


@pytest.mark.parametrize("ordinary", [Access.LOAD, Access.STORE], ids=str)
@pytest.mark.parametrize("kind", TABLE_ACCESSES, ids=str)
def test_table_access_lends_nothing_to_the_next_instruction(hart, kind, ordinary):
    hart.protect(0, Pmp.SECURE, DATA)
    hart.poke(DATA, DATA)
    outcome = hart.run(f"{kind.value}; {ordinary.value}", DATA, DATA, mode=S)
    assert (outcome, hart.reply.pc) == (Trap(ordinary.access_fault, DATA), hart.call.pc + 4)


def test_table_accesses_take_offsets_and_forward_their_operands(hart):
    hart.protect(0, Pmp.SECURE, DATA)
    source = """
        addi a1, a1, 1
        .insn s CUSTOM_1, 2, a1, -36(a0)
        .insn i CUSTOM_0, 2, t0, -36(a0)
        .insn s CUSTOM_1, 2, t0, 2044(a0)
        .insn i CUSTOM_0, 2, a0, 2044(a0)
        addi a0, a0, 1
    """
    assert hart.run(source, DATA + 100, 40, mode=S) == 42
    assert (hart.peek(DATA + 64), hart.peek(DATA + 2144)) == (41, 41)


def test_table_accesses_must_be_aligned(hart):
    hart.protect(0, Pmp.SECURE, DATA)
    assert hart.access(LW_PT, DATA + 2, mode=S) == Trap(Cause.MISALIGNED_LOAD, DATA + 2)
    assert hart.access(SW_PT, DATA + 2, mode=S) == Trap(Cause.MISALIGNED_STORE, DATA + 2)


@pytest.mark.parametrize("actor", ["S", "M-as-S", "M-as-U"])
def test_table_access_is_translated_and_checked_at_the_physical_address(hart, word, space, actor):
    context = PRIVILEGED[actor].context
    owner = Pte.U if actor == "M-as-U" else 0
    read_only, foreign, ordinary = (VIRTUAL + n * PAGE_SIZE for n in (1, 2, 3))
    space.map(VIRTUAL, word, RWX | owner)
    space.map(read_only, word, USED | Pte.R | owner)
    space.map(foreign, word, RWX | owner ^ Pte.U)
    space.map(ordinary, DATA + PAGE_SIZE, RWX | owner)
    hart.protect(0, Pmp.SECURE, word)
    hart.protect(1, Pmp.SECURE, ordinary)

    hart.do(SW_PT.value, VIRTUAL, AFTER, **context)
    assert hart.access(SW_PT, read_only, **context) == Trap(Cause.STORE_PAGE_FAULT, read_only)
    assert hart.access(LW_PT, read_only, **context) == AFTER
    assert hart.access(LW_PT, foreign, **context) == Trap(Cause.LOAD_PAGE_FAULT, foreign)
    assert hart.access(LW_PT, ordinary, **context) == Trap(Cause.LOAD_ACCESS_FAULT, ordinary)


def test_lock_freezes_the_secure_bit(hart):
    hart.protect(0, Pmp.SECURE | Pmp.LOCKED, DATA)
    hart.write_csr("pmpcfg0", 0)
    assert hart.read_csr("pmpcfg0") == Pmp.SECURE | Pmp.LOCKED | Pmp.NAPOT


@pytest.mark.parametrize("check", [0, SATP_WALKER_CHECK], ids=["unchecked", "checked"])
def test_walker_reads_tables_that_loads_cannot(hart, space, check):
    space.map(VIRTUAL, LEAVES)
    hart.protect(0, Pmp.SECURE, ROOT, 2 * PAGE_SIZE)
    hart.write_csr("satp", SATP | check)
    assert hart.access(LW_PT, VIRTUAL, mode=S) == hart.peek(LEAVES)
    assert hart.access(Access.LOAD, VIRTUAL, mode=S) == Trap(Cause.LOAD_ACCESS_FAULT, VIRTUAL)


@pytest.mark.parametrize("mode", [U, S], ids=lambda mode: mode.name)
@pytest.mark.parametrize("kind", [Access.LOAD, Access.STORE, Access.AMO, Access.FETCH], ids=str)
def test_walker_check_refuses_a_leaf_table_outside_the_region(hart, space, kind, mode):
    hart.place(DATA, "ecall")
    space.map(VIRTUAL, DATA, RWX | (Pte.U if mode == U else 0))
    hart.protect(0, Pmp.SECURE, ROOT)
    assert completed(hart.access(kind, VIRTUAL, mode=mode))
    # No sfence.vma: the translation that was just cached must not outlive the switch.
    hart.do("csrs satp, a0", SATP_WALKER_CHECK, mode=S)
    assert hart.access(kind, VIRTUAL, mode=mode) == Trap(kind.access_fault, VIRTUAL)


def test_walker_check_refuses_a_root_outside_the_region(hart, space):
    space.map(VIRTUAL, DATA)
    hart.protect(0, Pmp.SECURE, LEAVES)
    outcome = hart.run("csrs satp, a0", SATP_WALKER_CHECK, mode=S)
    assert outcome == Trap(Cause.FETCH_ACCESS_FAULT, hart.call.pc + 4)
    refusal = Trap(Cause.LOAD_ACCESS_FAULT, VIRTUAL)
    assert hart.access(Access.LOAD, VIRTUAL, status=acting_as(S)) == refusal


def test_walker_check_does_nothing_while_paging_is_off(hart):
    hart.poke(DATA, BEFORE)
    hart.write_csr("satp", SATP_WALKER_CHECK)
    assert hart.access(Access.LOAD, DATA, mode=S) == BEFORE


def test_secure_bit_does_not_let_the_walker_into_a_device(hart, space):
    space.map_at_root(VIRTUAL, MTIMECMP, Pte.V)
    hart.protect(0, Pmp.SECURE, MTIMECMP)
    assert hart.access(Access.LOAD, VIRTUAL, mode=S) == Trap(Cause.LOAD_ACCESS_FAULT, VIRTUAL)
