"""Sv32: translation, permissions, malformed entries, and which fault each refusal raises."""

import pytest

from tests.cores.devices import MTIMECMP, NO_MEMORY
from vexlab.model.riscv import MEGAPAGE_SIZE, PAGE_SIZE, Cause, Pte
from vexlab.sim.directed.address_space import LEAVES, ROOT, RWX, USED, VIRTUAL, leaf_slot
from vexlab.sim.directed.architecture import SATP_SV32, Access, M, Pmp, S, Status, U, acting_as, pte
from vexlab.sim.directed.hart import completed
from vexlab.sim.directed.monitor import DATA, RAM, Trap

LOAD, STORE, FETCH = KINDS = (Access.LOAD, Access.STORE, Access.FETCH)
BEYOND_ADDRESS_SPACE = 1 << 32


def outcomes(hart, **context):
    """Fetches an ecall from VIRTUAL, and loads and stores a word beside it."""
    hart.place(DATA, "ecall")
    addresses = {kind: VIRTUAL if kind is FETCH else VIRTUAL + 64 for kind in KINDS}
    return {
        kind: (hart.access(kind, addresses[kind], 9, **context), addresses[kind]) for kind in KINDS
    }


def allowed(hart, **context):
    """The kinds of access that complete. The others must raise page faults."""
    found = outcomes(hart, **context)
    for kind, (outcome, address) in found.items():
        assert completed(outcome) or outcome == Trap(kind.page_fault, address)
    assert hart.peek(DATA + 64) == (9 if completed(found[STORE][0]) else 0)
    return {kind for kind, (outcome, _) in found.items() if completed(outcome)}


def assert_access_faults(hart):
    for kind, (outcome, address) in outcomes(hart, mode=S).items():
        assert outcome == Trap(kind.access_fault, address)


def test_page_is_translated_below_machine_mode_only(hart, space):
    space.map(VIRTUAL + 0x3FF000, DATA + 0x5000)
    space.map_at_root(DATA, DATA + 2 * MEGAPAGE_SIZE)
    hart.poke(DATA + 0x5ABC, 42)
    assert hart.access(LOAD, VIRTUAL + 0x3FFABC, mode=S) == 42
    assert hart.access(LOAD, DATA + 0x5ABC, mode=S) == 0
    assert hart.access(LOAD, DATA + 0x5ABC, mode=M) == 42


def test_megapage_passes_22_bits_through(hart, space):
    space.map_at_root(0xC000_0000, DATA)
    hart.poke(DATA + 0x3A_5ABC, 42)
    assert hart.access(LOAD, 0xC03A_5ABC, mode=S) == 42


def test_page_may_map_a_device(hart, space):
    space.map(VIRTUAL, MTIMECMP)
    hart.do(STORE.value, VIRTUAL, 42, mode=S)
    assert hart.access(LOAD, MTIMECMP) == 42


PERMISSIONS = {
    "read": (USED | Pte.R, S, Status.NONE, {LOAD}),
    "read-write": (USED | Pte.R | Pte.W, S, Status.NONE, {LOAD, STORE}),
    "execute": (USED | Pte.X, S, Status.NONE, {FETCH}),
    "execute-with-mxr": (USED | Pte.X, S, Status.MXR, {LOAD, FETCH}),
    "everything": (RWX, S, Status.NONE, {LOAD, STORE, FETCH}),
    "software-and-global-bits": (RWX | Pte.G | 0x300, S, Status.NONE, {LOAD, STORE, FETCH}),
    "user-on-user-page": (RWX | Pte.U, U, Status.NONE, {LOAD, STORE, FETCH}),
    "user-on-kernel-page": (RWX, U, Status.SUM, set()),
    "kernel-on-user-page": (RWX | Pte.U, S, Status.NONE, set()),
    "kernel-on-user-page-with-sum": (RWX | Pte.U, S, Status.SUM, {LOAD, STORE}),
    "not-accessed": (RWX & ~Pte.A, S, Status.NONE, set()),
    "not-dirty": (RWX & ~Pte.D, S, Status.NONE, {LOAD, FETCH}),
    "invalid": (RWX & ~Pte.V, S, Status.NONE, set()),
    "write-without-read": (RWX & ~Pte.R, S, Status.MXR, set()),
}


@pytest.mark.parametrize("name", PERMISSIONS)
def test_leaf_permissions(hart, space, name):
    flags, mode, status, expected = PERMISSIONS[name]
    space.map(VIRTUAL, DATA, flags)
    assert allowed(hart, mode=mode, status=status) == expected
    assert hart.peek(leaf_slot(VIRTUAL)) == pte(DATA, flags)


@pytest.mark.parametrize(
    ("flags", "status", "permitted"),
    [
        pytest.param(RWX, acting_as(S), True, id="kernel-on-kernel-page"),
        pytest.param(RWX, acting_as(U), False, id="user-on-kernel-page"),
        pytest.param(RWX | Pte.U, acting_as(U), True, id="user-on-user-page"),
        pytest.param(RWX | Pte.U, acting_as(S), False, id="kernel-on-user-page"),
        pytest.param(RWX | Pte.U, acting_as(S) | Status.SUM, True, id="with-sum"),
    ],
)
def test_mprv_checks_pages_as_mpp(hart, space, flags, status, permitted):
    space.map(VIRTUAL, DATA, flags)
    hart.poke(DATA, 42)
    refusal = Trap(Cause.LOAD_PAGE_FAULT, VIRTUAL)
    assert hart.access(LOAD, VIRTUAL, status=status) == (42 if permitted else refusal)


def test_sum_binds_the_very_next_load(hart, space):
    space.map(VIRTUAL, DATA, RWX | Pte.U)
    source = "csrs sstatus, a1; lw t0, (a0); csrc sstatus, a1; lw t0, 4(a0)"
    assert hart.run(source, VIRTUAL, Status.SUM, mode=S) == Trap(Cause.LOAD_PAGE_FAULT, VIRTUAL + 4)


def test_pointer_at_the_last_level_is_a_page_fault(hart, space):
    space.map(VIRTUAL, LEAVES, Pte.V)
    assert allowed(hart, mode=S) == set()


@pytest.mark.parametrize(
    "flags", [Pte.G, Pte.V | Pte.W, Pte.V | Pte.U, Pte.V | Pte.A, Pte.V | Pte.D], ids=repr
)
def test_malformed_pointer_is_a_page_fault(hart, space, flags):
    space.map(VIRTUAL, DATA)
    space.map_at_root(VIRTUAL, LEAVES, flags)
    assert allowed(hart, mode=S) == set()


def test_misaligned_megapage_is_a_page_fault(hart, space):
    space.map_at_root(VIRTUAL, DATA + PAGE_SIZE)
    assert allowed(hart, mode=S) == set()


def test_code_faults_where_it_runs_off_its_page(hart, space):
    space.map(VIRTUAL, DATA)
    hart.place(DATA + PAGE_SIZE - 4, "li a0, 42; ecall")
    outcome = hart.jump(VIRTUAL + PAGE_SIZE - 4, mode=S)
    assert outcome == Trap(Cause.FETCH_PAGE_FAULT, VIRTUAL + PAGE_SIZE)
    assert (hart.reply.pc, hart.reply.a0) == (VIRTUAL + PAGE_SIZE, 42)


def test_prefetch_from_an_unmapped_page_is_harmless(hart, space):
    space.map(VIRTUAL, DATA)
    hart.place(DATA + PAGE_SIZE - 8, "ecall; jr a1")
    end = VIRTUAL + PAGE_SIZE - 8
    assert hart.jump(end + 4, 42, end, mode=S, end=end) == 42


def test_pmp_refusal_after_translation_is_an_access_fault(hart, space):
    space.map(VIRTUAL, DATA)
    hart.protect(0, Pmp.OFF, DATA)
    assert_access_faults(hart)


def test_page_fault_comes_before_a_pmp_refusal(hart, space):
    space.map(VIRTUAL, DATA, RWX | Pte.U)
    hart.protect(0, Pmp.OFF, DATA)
    assert allowed(hart, mode=S) == set()


def test_page_beyond_the_address_space_is_an_access_fault(hart, space):
    space.map(VIRTUAL, BEYOND_ADDRESS_SPACE | DATA)
    assert_access_faults(hart)


def test_walk_that_pmp_refuses_is_an_access_fault(hart, space):
    space.map(VIRTUAL, DATA)
    hart.protect(0, Pmp.X, LEAVES)
    assert_access_faults(hart)


def test_walk_needs_only_read_permission(hart, space):
    space.map(VIRTUAL, DATA)
    hart.protect(0, Pmp.R, ROOT, 2 * PAGE_SIZE)
    assert allowed(hart, mode=S) == set(KINDS)


@pytest.mark.parametrize(
    "table",
    [NO_MEMORY, MTIMECMP, BEYOND_ADDRESS_SPACE | LEAVES],
    ids=["no-memory", "device", "beyond-the-address-space"],
)
def test_table_outside_memory_is_an_access_fault(hart, space, table):
    space.map(VIRTUAL, DATA)
    hart.poke(MTIMECMP, pte(DATA, RWX))
    space.map_at_root(VIRTUAL, table, Pte.V)
    assert_access_faults(hart)


def test_root_outside_memory_is_an_access_fault(hart):
    hart.write_csr("satp", SATP_SV32 | NO_MEMORY >> 12)
    assert hart.jump(RAM.base, mode=S) == Trap(Cause.FETCH_ACCESS_FAULT, RAM.base)


def test_walk_sees_the_store_just_before_it(hart, space):
    hart.poke(DATA, 42)
    source = "sw a1, (a2); csrs mstatus, t0; lw a0, (a0)"
    arguments = (VIRTUAL, pte(DATA, RWX), leaf_slot(VIRTUAL))
    assert hart.run(f"li t0, {acting_as(S):#x}; {source}", *arguments) == 42
