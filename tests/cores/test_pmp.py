"""Physical memory protection: matching, priority, permissions, locks and MPRV."""

import pytest

from tests.cores.devices import HOST_INPUT_BYTE, MTIMECMP
from vexlab.model.riscv import MEGAPAGE_SIZE, Cause
from vexlab.sim.directed.architecture import ALL_ONES, Access, M, Pmp, S, U, acting_as, napot
from vexlab.sim.directed.hart import LAST_PMP_ENTRY, completed
from vexlab.sim.directed.monitor import DATA, RAM, STAYS_CACHED, Trap
from vexlab.sim.machine import Channel

NEEDS = {Access.LOAD: Pmp.R, Access.STORE: Pmp.W, Access.FETCH: Pmp.X}
PERMISSIONS = [Pmp.OFF, Pmp.R, Pmp.R | Pmp.W, Pmp.X, Pmp.R | Pmp.X, Pmp.RWX]


def refused_among(hart, addresses):
    loads = {address: hart.access(Access.LOAD, address, mode=S) for address in addresses}
    return [address for address in addresses if not completed(loads[address])]


def assert_refuses_exactly(hart, start, end):
    edges = [start - 4, start, end - 4, end]
    assert refused_among(hart, edges) == [start, end - 4]


@pytest.mark.parametrize("permissions", PERMISSIONS, ids=lambda flags: flags.name)
@pytest.mark.parametrize(
    ("mode", "lock"),
    [(U, Pmp.OFF), (S, Pmp.OFF), (M, Pmp.OFF), (M, Pmp.LOCKED)],
    ids=["U", "S", "M", "M-locked"],
)
def test_permissions(hart, mode, lock, permissions):
    hart.place(DATA, "ecall")
    hart.protect(0, permissions | lock, DATA)
    for kind, needed in NEEDS.items():
        address = DATA if kind is Access.FETCH else DATA + 64
        outcome = hart.access(kind, address, 9, mode=mode)
        if needed in permissions or (mode == M and not lock):
            assert completed(outcome), f"{kind} ended in {outcome}"
        else:
            assert outcome == Trap(kind.access_fault, address)
        if kind is Access.STORE:
            assert hart.peek(address) == (9 if completed(outcome) else 0)


def test_tor_runs_from_the_previous_address(hart):
    hart.set_pmp(2, Pmp.OFF, DATA + 12 >> 2)
    hart.set_pmp(3, Pmp.TOR, DATA + 100 >> 2)
    assert_refuses_exactly(hart, DATA + 12, DATA + 100)


def test_tor_in_the_first_entry_runs_from_zero(hart):
    hart.set_pmp(0, Pmp.TOR | Pmp.X, DATA >> 2)
    assert refused_among(hart, [RAM.base, DATA - 4, DATA]) == [RAM.base, DATA - 4]


@pytest.mark.parametrize("top", [DATA + 8, DATA], ids=["equal", "below"])
def test_tor_that_does_not_rise_matches_nothing(hart, top):
    hart.set_pmp(0, Pmp.OFF, DATA + 8 >> 2)
    hart.set_pmp(1, Pmp.TOR, top >> 2)
    assert refused_among(hart, range(DATA - 4, DATA + 16, 4)) == []


def test_na4_covers_one_word(hart):
    hart.set_pmp(0, Pmp.NA4, DATA + 12 >> 2)
    assert_refuses_exactly(hart, DATA + 12, DATA + 16)
    assert hart.access(Access.LOAD_BYTE, DATA + 15, mode=S) == Trap(
        Cause.LOAD_ACCESS_FAULT, DATA + 15
    )


@pytest.mark.parametrize("size", [8, 16, 4096, MEGAPAGE_SIZE])
def test_napot_covers_its_block(hart, size):
    base = DATA + 2 * size
    hart.protect(5, Pmp.OFF, base, size)
    assert_refuses_exactly(hart, base, base + size)


def test_address_above_four_gibibytes_does_not_wrap(hart):
    hart.set_pmp(0, Pmp.NAPOT, napot(1 << 32 | DATA))
    assert refused_among(hart, [DATA]) == []


@pytest.mark.parametrize("first", range(LAST_PMP_ENTRY - 1))
def test_lowest_numbered_match_decides(hart, first):
    hart.protect(first, Pmp.R, DATA, 8)
    hart.protect(first + 1, Pmp.OFF, DATA, 16)
    assert refused_among(hart, [DATA, DATA + 8, DATA + 16]) == [DATA + 8]


def test_no_match_refuses_all_but_machine_mode(hart):
    hart.protect(LAST_PMP_ENTRY, Pmp.X, RAM.base, MEGAPAGE_SIZE)
    outcomes = [hart.access(Access.LOAD, DATA, mode=mode) for mode in (U, S, M)]
    assert outcomes == [Trap(Cause.LOAD_ACCESS_FAULT, DATA)] * 2 + [0]


def test_cached_lines_are_checked_too(hart):
    hart.place(STAYS_CACHED, "ecall")
    kinds = (Access.LOAD, Access.FETCH)
    assert all(completed(hart.access(kind, STAYS_CACHED, mode=S)) for kind in kinds)
    hart.protect(0, Pmp.OFF, DATA)
    for kind in kinds:
        assert hart.access(kind, STAYS_CACHED, mode=S) == Trap(kind.access_fault, STAYS_CACHED)


def test_refused_store_does_not_reach_a_device(hart):
    hart.protect(0, Pmp.R, MTIMECMP)
    assert hart.access(Access.STORE, MTIMECMP, 9, mode=S) == Trap(
        Cause.STORE_ACCESS_FAULT, MTIMECMP
    )
    assert hart.access(Access.LOAD, MTIMECMP, mode=S) == ALL_ONES


def test_refused_load_does_not_reach_a_device(hart):
    hart.machine.send(Channel.STDIN, b"x")
    hart.set_pmp(0, Pmp.NA4, HOST_INPUT_BYTE >> 2)
    refusal = Trap(Cause.LOAD_ACCESS_FAULT, HOST_INPUT_BYTE)
    assert hart.access(Access.LOAD, HOST_INPUT_BYTE, mode=U) == refusal
    assert hart.access(Access.LOAD, HOST_INPUT_BYTE) == ord("x")


@pytest.mark.parametrize("mode", [U, S], ids=lambda mode: mode.name)
def test_mprv_lowers_loads_and_stores_but_not_fetches(hart, mode):
    hart.place(DATA, "ecall")
    hart.protect(0, Pmp.OFF, DATA)
    for kind in (Access.LOAD, Access.STORE):
        assert hart.access(kind, DATA, status=acting_as(mode)) == Trap(kind.access_fault, DATA)
    assert hart.access(Access.FETCH, DATA, status=acting_as(mode)) == 0
    assert hart.access(Access.LOAD, DATA + 4, status=acting_as(M)) == 0


def test_reserved_configurations_are_not_stored(hart):
    unassigned_bit = 1 << 6
    hart.write_csr("pmpcfg0", Pmp.W | Pmp.X | unassigned_bit)
    assert hart.read_csr("pmpcfg0") == Pmp.X


def test_lock_freezes_its_entry_and_no_other(hart):
    locked = Pmp.LOCKED | Pmp.NAPOT | Pmp.R
    hart.set_pmp(1, locked, napot(DATA))
    hart.do("csrw pmpaddr0, a0; csrw pmpaddr1, a0; csrw pmpcfg0, a1", 0x1234, 0x0404_0404)
    assert hart.read_csr("pmpcfg0") == 0x0404_0004 | locked << 8
    assert (hart.read_csr("pmpaddr0"), hart.read_csr("pmpaddr1")) == (0x1234, napot(DATA))


def test_locked_tor_freezes_its_base(hart):
    hart.set_pmp(3, Pmp.OFF, DATA >> 2)
    hart.set_pmp(4, Pmp.LOCKED | Pmp.TOR, DATA + 64 >> 2)
    hart.write_csr("pmpaddr3", 0)
    assert hart.read_csr("pmpaddr3") == DATA >> 2


def test_new_configuration_binds_the_very_next_fetch(hart):
    end = hart.place(DATA, "csrw pmpcfg0, a0; nop; ecall")
    hart.write_csr("pmpaddr0", napot(DATA))
    outcome = hart.jump(DATA, Pmp.LOCKED | Pmp.NAPOT, end=end)
    assert outcome == Trap(Cause.FETCH_ACCESS_FAULT, DATA + 4)


def test_new_address_binds_the_very_next_fetch(hart):
    end = hart.place(DATA, "csrw pmpaddr0, a0; nop; ecall")
    hart.protect(0, Pmp.X, DATA)
    hart.protect(1, Pmp.LOCKED, DATA)
    assert hart.jump(DATA, 0, end=end) == Trap(Cause.FETCH_ACCESS_FAULT, DATA + 4)
