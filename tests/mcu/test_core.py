"""Directed tests of what the mcu profile has and the linux profile lacks, and the reverse."""

import pytest

from vexlab.build import soc
from vexlab.model.riscv import PAGE_SIZE
from vexlab.sim.directed import keys
from vexlab.sim.directed.architecture import Access, Interrupt, M, Pmp, S, Status, U, mpp
from vexlab.sim.directed.hart import LAST_PMP_ENTRY, Hart, completed, illegal
from vexlab.sim.directed.monitor import DATA, Trap

ENTRIES = range(16)
MASK, PENDING = "0xbc0", "0xfc0"
REGISTERS = soc.memory_map("mcu").registers
TIMER = 1 << 1
KEY = 5


@pytest.fixture
def hart(machine):
    """Entry 7 covers only the monitor and its snippets, so that the later entries can match."""
    hart = Hart(machine)
    hart.protect(LAST_PMP_ENTRY, Pmp.RWX, machine.ram.base, DATA - machine.ram.base)
    return hart


def refused(access, address=DATA):
    return Trap(access.access_fault, address)


def attach(hart, entry, key, rights, config=Pmp.R | Pmp.W, base=DATA):
    hart.protect(entry, config, base)
    hart.write_csr(hex(0x7D0 + entry), key)
    hart.write_csr(keys.SKEYROWS, keys.ALL_ROWS)
    hart.do(keys.WRSEALROW, key, 0)
    hart.do(keys.WRPKR, key, rights)


@pytest.mark.parametrize("mode", [M, U])
def test_sret_is_illegal(hart, mode):
    assert hart.run("sret", mode=mode) == illegal("sret")


@pytest.mark.parametrize(("written", "read"), [(U, U), (S, U), (2, U), (M, M)])
def test_mpp_holds_only_modes_that_exist(hart, written, read):
    assert hart.do("csrw mstatus, a0; csrr a0, mstatus", mpp(written)) & Status.MPP == mpp(read)


@pytest.mark.parametrize("csr", ["satp", "sstatus", "stvec"])
def test_there_is_no_supervisor_csr(hart, csr):
    assert hart.run(f"csrr a0, {csr}") == illegal(f"csrr a0, {csr}")


def test_misa_has_u_and_not_s(hart):
    extensions = hart.read_csr("misa")
    assert [chr(ord("a") + bit) for bit in range(26) if extensions >> bit & 1] == list("aimu")


def test_each_entry_matches_and_has_a_key_of_its_own(hart):
    usable = [entry for entry in ENTRIES if entry != LAST_PMP_ENTRY]
    pages = {entry: DATA + entry * PAGE_SIZE for entry in usable}
    for entry, page in pages.items():
        assert hart.access(Access.LOAD, page, mode=U) == refused(Access.LOAD, page)
        attach(hart, entry, 1023 - 17 * entry, 0, base=page)
    for entry, page in pages.items():
        assert hart.access(Access.LOAD, page, mode=U) == 0
        hart.do(keys.WRPKR, 1023 - 17 * entry, keys.NO_ACCESS, mode=U)
        assert hart.access(Access.LOAD, page, mode=U) == refused(Access.LOAD, page)


@pytest.mark.parametrize("rights", range(4))
def test_rights_bind_user_mode_alone(hart, rights):
    attach(hart, 10, KEY, rights)
    for access, needs in ((Access.LOAD, 1), (Access.STORE_BYTE, 2), (Access.AMO, 3)):
        before = hart.peek(DATA)
        outcome = hart.access(access, DATA, before + 1, mode=U)
        if rights & needs:
            assert (outcome, hart.peek(DATA)) == (refused(access), before)
        else:
            assert completed(outcome)
        assert completed(hart.access(access, DATA, 9))


def test_rights_bind_the_next_instruction(hart):
    attach(hart, 10, KEY, 0)
    closing = f"lw t0, (a2); {keys.WRPKR}; lw a0, (a2)"
    assert hart.run(closing, KEY, keys.NO_ACCESS, DATA, mode=U) == refused(Access.LOAD)


def test_key_zero_is_no_key(hart):
    attach(hart, 10, 0, keys.NO_ACCESS)
    assert hart.access(Access.LOAD, DATA, mode=U) == 0


def test_a_key_grants_nothing_that_the_entry_forbids(hart):
    attach(hart, 10, KEY, 0, Pmp.R)
    assert hart.access(Access.STORE, DATA, mode=U) == refused(Access.STORE)


def test_only_the_deciding_entrys_key_counts(hart):
    attach(hart, 11, KEY, keys.NO_ACCESS)
    assert hart.access(Access.LOAD, DATA, mode=U) == refused(Access.LOAD)
    attach(hart, 10, KEY + 1, 0)
    assert hart.access(Access.LOAD, DATA, mode=U) == 0


def test_fetches_ignore_keys(hart):
    attach(hart, 10, KEY, keys.NO_ACCESS, Pmp.RWX)
    hart.place(DATA, "ecall")
    assert completed(hart.access(Access.FETCH, DATA, mode=U))


@pytest.mark.parametrize("csr", ["0x7da", keys.SKEYROWS, MASK])
def test_user_mode_cannot_write_the_csr(hart, csr):
    assert hart.run(f"csrw {csr}, a0", mode=U) == illegal(f"csrw {csr}, a0")


def test_a_sealed_key_changes_only_in_its_range(hart):
    attach(hart, 10, KEY, keys.NO_ACCESS)
    trusted = DATA + PAGE_SIZE
    hart.protect(11, Pmp.R | Pmp.X, trusted)
    end = hart.place(trusted, f"{keys.WRPKR}; ecall")
    hart.do(keys.WRSEALROW, KEY, 1 << 2 * KEY)
    hart.do(keys.WRCAM_START, KEY, trusted)
    hart.do(keys.WRCAM_END, KEY, end)
    assert hart.run(keys.WRPKR, KEY, 0, mode=U) == illegal(keys.WRPKR)
    assert hart.access(Access.LOAD, DATA, mode=U) == refused(Access.LOAD)
    assert completed(hart.jump(trusted, KEY, 0, mode=U, end=end))
    assert hart.access(Access.LOAD, DATA, mode=U) == 0


def test_a_locked_secure_entry_admits_only_sw_pt(hart):
    assert hart.access(Access.LW_PT, DATA) == refused(Access.LW_PT)
    hart.protect(8, Pmp.LOCKED | Pmp.SECURE | Pmp.R, DATA)
    hart.protect(8, Pmp.RWX, DATA)
    assert hart.access(Access.STORE, DATA, 1) == refused(Access.STORE)
    assert completed(hart.access(Access.SW_PT, DATA, 2))
    assert [hart.access(load, DATA) for load in (Access.LOAD, Access.LW_PT)] == [2, 2]
    assert hart.access(Access.SW_PT, DATA, mode=U) == illegal(Access.SW_PT.value)


def test_timer0_interrupts_through_litexs_csrs(hart):
    def interrupted():
        return hart.run("nop; nop; nop; nop", mode=U) == Trap(Interrupt.MACHINE_EXTERNAL.cause)

    hart.write_csr("mie", Interrupt.MACHINE_EXTERNAL)
    for name, value in (("load", 50), ("en", 1), ("ev_pending", 1), ("ev_enable", 1)):
        hart.poke(REGISTERS[f"timer0_{name}"], value)
    hart.poke(REGISTERS["timer0_en"], 0)
    hart.poke(REGISTERS["timer0_en"], 1)
    assert (hart.read_csr(PENDING), interrupted()) == (0, False)
    hart.write_csr(MASK, TIMER)
    assert (hart.read_csr(MASK), hart.read_csr(PENDING), interrupted()) == (TIMER, TIMER, True)
    hart.poke(REGISTERS["timer0_ev_pending"], 1)
    assert (hart.read_csr(PENDING), interrupted()) == (0, False)


def test_uptime_counts_cycles(hart):
    def sample():
        hart.poke(REGISTERS["timer0_uptime_latch"], 1)
        cycles = hart.machine.cycles
        return cycles, hart.access(Access.LOAD, REGISTERS["timer0_uptime_cycles"] + 4)

    first = sample()
    hart.do("1: addi a0, a0, -1; bnez a0, 1b", 5000)
    second = sample()
    assert second[1] - first[1] == pytest.approx(second[0] - first[0], rel=0.02)
