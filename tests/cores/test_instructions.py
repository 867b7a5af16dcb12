"""What decodes, what fence.i promises, and the faults of misaligned and unanswered accesses."""

import pytest

from tests.cores.devices import HOST_INPUT_BYTE, MTIMECMP, NO_DEVICE, NO_MEMORY
from vexlab.model.riscv import Cause
from vexlab.sim.directed.architecture import Access, Pmp, S, U
from vexlab.sim.directed.assembler import encoding
from vexlab.sim.directed.hart import illegal
from vexlab.sim.directed.monitor import DATA, STAYS_CACHED, Trap
from vexlab.sim.machine import Channel

NOT_RV32IMA = {
    "lwu": ".insn i LOAD, 6, a0, 0(a0)",
    "ld": ".insn i LOAD, 3, a0, 0(a0)",
    "sd": ".insn s STORE, 3, a1, 0(a0)",
    "slli by 32": ".insn i OP_IMM, 1, a0, a0, 32",
    "srli by 32": ".insn i OP_IMM, 5, a0, a0, 32",
    "srai by 32": ".insn i OP_IMM, 5, a0, a0, 0x420",
    "addiw": ".insn i OP_IMM_32, 0, a0, a0, 1",
    "amoadd.d": ".insn r AMO, 3, 0, a0, a0, a1",
    "flw": ".insn i LOAD_FP, 2, a0, 0(a0)",
    "custom-0 with another funct3": ".insn i CUSTOM_0, 0, a0, 0(a0)",
    "custom-1 with another funct3": ".insn s CUSTOM_1, 0, a1, 0(a0)",
    "all zeros": ".word 0",
    "all ones": ".word -1",
}


@pytest.mark.parametrize("name", NOT_RV32IMA)
def test_other_encodings_are_illegal(hart, name):
    assert hart.run(NOT_RV32IMA[name], DATA) == illegal(NOT_RV32IMA[name])
    assert (hart.reply.pc, hart.reply.a0) == (hart.call.pc, DATA)


@pytest.mark.parametrize("distance", range(4))
def test_fence_i_shows_a_store_to_the_instructions_right_behind_it(hart, distance):
    rewrite = f"auipc t0, 0; sw a1, {12 + 4 * distance}(t0); fence.i; {'nop; ' * distance} li a0, 1"
    assert hart.run(rewrite, 0, encoding("li a0, 2")) == 2


def test_cache_flush_instruction_makes_loads_see_what_changed_behind_the_cache(hart):
    assert hart.access(Access.LOAD, STAYS_CACHED) == 0
    hart.machine.write(STAYS_CACHED, b"\x07")
    assert hart.access(Access.LOAD, STAYS_CACHED) == 0
    assert hart.run(".word 0x500f; lw a0, (a0)", STAYS_CACHED, mode=U) == 7


def test_fence_i_drops_cached_code(hart):
    end = hart.place(STAYS_CACHED, "li a0, 1; ecall")
    assert hart.jump(STAYS_CACHED, end=end) == 1
    hart.poke(STAYS_CACHED, encoding("li a0, 2"))
    assert hart.jump(STAYS_CACHED, end=end) == 1
    hart.do("fence.i")
    assert hart.jump(STAYS_CACHED, end=end) == 2


@pytest.mark.parametrize(
    ("kind", "offset", "cause"),
    [
        (Access.LOAD, 2, Cause.MISALIGNED_LOAD),
        (Access.LOAD_HALF, 1, Cause.MISALIGNED_LOAD),
        (Access.STORE, 1, Cause.MISALIGNED_STORE),
        (Access.STORE_HALF, 3, Cause.MISALIGNED_STORE),
    ],
    ids=str,
)
def test_misaligned_access_traps_and_writes_nothing(hart, kind, offset, cause):
    assert hart.access(kind, DATA + offset, 0x1234_5678) == Trap(cause, DATA + offset)
    assert (hart.peek(DATA), hart.peek(DATA + 4)) == (0, 0)


@pytest.mark.parametrize(
    ("jump", "offset"),
    [
        ("jal a0, . + 6", 6),
        ("beqz zero, . + 6", 6),
        ("beqz zero, . - 2", -2),
        ("jalr a0, 6(t0)", 6),
    ],
)
def test_misaligned_jump_traps_at_the_jump_and_links_nothing(hart, jump, offset):
    # The runtime enters a call with its address in t0.
    outcome = hart.run(jump, 77)
    assert outcome == Trap(Cause.MISALIGNED_FETCH, hart.call.pc + offset)
    assert (hart.reply.pc, hart.reply.a0) == (hart.call.pc, 77)


def test_untaken_misaligned_branch_is_harmless(hart):
    assert hart.run("bnez zero, . - 2; li a0, 1") == 1


@pytest.mark.parametrize("address", [NO_MEMORY, NO_DEVICE], ids=["cached", "uncached"])
@pytest.mark.parametrize("kind", [Access.LOAD, Access.STORE, Access.AMO, Access.FETCH], ids=str)
def test_bus_error_is_an_access_fault(hart, kind, address):
    assert hart.access(kind, address + 4) == Trap(kind.access_fault, address + 4)
    assert hart.reply.pc == hart.call.pc


def test_bus_error_on_a_store_is_precise(hart):
    outcome = hart.run("sw a1, (a2); sw a1, (a0); sw a1, 4(a2); li a0, 0", NO_DEVICE, 5, DATA)
    assert outcome == Trap(Cause.STORE_ACCESS_FAULT, NO_DEVICE)
    assert (hart.reply.pc, hart.reply.a0) == (hart.call.pc + 4, NO_DEVICE)
    assert (hart.peek(DATA), hart.peek(DATA + 4)) == (5, 0)


def test_devices_are_not_executable(hart):
    hart.poke(MTIMECMP, encoding("ecall"))
    assert hart.jump(MTIMECMP) == Trap(Cause.FETCH_ACCESS_FAULT, MTIMECMP)


def test_refused_fetch_does_not_reach_the_bus(hart):
    hart.machine.send(Channel.STDIN, b"x")
    hart.protect(0, Pmp.R, HOST_INPUT_BYTE & -64, 64)
    assert hart.jump(HOST_INPUT_BYTE, mode=S) == Trap(Cause.FETCH_ACCESS_FAULT, HOST_INPUT_BYTE)
    assert hart.access(Access.LOAD, HOST_INPUT_BYTE) == ord("x")


def test_nothing_after_a_trap_takes_effect(hart):
    hart.write_csr("mscratch", 1)
    source = "lw t0, 1(a0); csrw mscratch, a1; sw a1, (a0)"
    assert hart.run(source, DATA, 9) == Trap(Cause.MISALIGNED_LOAD, DATA + 1)
    assert (hart.read_csr("mscratch"), hart.peek(DATA)) == (1, 0)
