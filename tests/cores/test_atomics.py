"""The A extension."""

import ctypes
import itertools

import pytest

from tests.cores.devices import MTIMECMP
from vexlab.model.riscv import Cause, Pte
from vexlab.sim.directed.address_space import USED, VIRTUAL
from vexlab.sim.directed.architecture import ALL_ONES, Access, Pmp, S
from vexlab.sim.directed.monitor import DATA, Trap

SC = "sc.w a0, a1, (a0)"


def signed(word):
    return ctypes.c_int32(word).value


OPERATIONS = {
    "amoswap": lambda _old, operand: operand,
    "amoadd": lambda old, operand: old + operand & ALL_ONES,
    "amoxor": lambda old, operand: old ^ operand,
    "amoand": lambda old, operand: old & operand,
    "amoor": lambda old, operand: old | operand,
    "amomin": lambda *pair: min(pair, key=signed),
    "amomax": lambda *pair: max(pair, key=signed),
    "amominu": min,
    "amomaxu": max,
}
OPERANDS = [0, 0x0F0F_1234, 0x7FFF_FFFF, 0x8000_0000, 0xFFFF_FFFE]


@pytest.mark.parametrize("name", OPERATIONS)
def test_amo_returns_the_old_value_and_stores_the_new(hart, name):
    # Each pair has its own word, so some miss the cache and others collide with the store.
    for index, (old, operand) in enumerate(itertools.product(OPERANDS, repeat=2)):
        address = DATA + 4 * index
        returned = hart.run(f"sw a2, (a0); {name}.w.aqrl a0, a1, (a0)", address, operand, old)
        assert (returned, hart.peek(address)) == (old, OPERATIONS[name](old, operand))


def test_back_to_back_amos_and_loads_see_each_other(hart):
    source = "amoadd.w zero, a1, (a0); amoadd.w t0, a1, (a0); amoadd.w zero, t0, (a0); lw a0, (a0)"
    assert (hart.run(source, DATA, 7), hart.peek(DATA)) == (21, 21)


def test_sc_after_lr_stores(hart):
    hart.poke(DATA, 40)
    assert hart.run(f"lr.w a1, (a0); addi a1, a1, 2; {SC}", DATA) == 0
    assert (hart.peek(DATA), hart.access(Access.LOAD, DATA)) == (42, 42)


@pytest.mark.parametrize(
    "before", ["lw t0, (a0)", "lr.w t0, (a0); sc.w t0, zero, (a0)"], ids=["no-lr", "second-sc"]
)
def test_sc_without_a_reservation_fails_and_stores_nothing(hart, before):
    assert hart.run(f"{before}; {SC}", DATA, 9) == 1
    assert (hart.peek(DATA), hart.access(Access.LOAD, DATA)) == (0, 0)


ATOMICS = {"lr": Access.LR.value, "sc": SC, "amo": Access.AMO.value}


@pytest.mark.parametrize("name", ATOMICS)
def test_misaligned_atomic_traps(hart, name):
    cause = Cause.MISALIGNED_LOAD if name == "lr" else Cause.MISALIGNED_STORE
    assert hart.run(ATOMICS[name], DATA + 2, 9) == Trap(cause, DATA + 2)
    assert hart.peek(DATA) == 0


@pytest.mark.parametrize("name", ATOMICS)
def test_atomic_on_a_device_is_an_access_fault(hart, name):
    cause = Cause.LOAD_ACCESS_FAULT if name == "lr" else Cause.STORE_ACCESS_FAULT
    assert hart.run(ATOMICS[name], MTIMECMP, 9) == Trap(cause, MTIMECMP)
    assert hart.access(Access.LOAD, MTIMECMP) == ALL_ONES


@pytest.mark.parametrize("kind", [Access.AMO, Access.LR_SC], ids=str)
def test_atomic_needs_write_permission_from_pmp(hart, kind):
    hart.protect(0, Pmp.R, DATA)
    assert hart.access(kind, DATA, 9, mode=S) == Trap(Cause.STORE_ACCESS_FAULT, DATA)
    assert (hart.reply.a0, hart.peek(DATA), hart.access(Access.LOAD, DATA)) == (DATA, 0, 0)


@pytest.mark.parametrize("kind", [Access.AMO, Access.LR_SC], ids=str)
def test_atomic_needs_write_permission_from_the_page(hart, space, kind):
    space.map(VIRTUAL, DATA, USED | Pte.R)
    assert hart.access(kind, VIRTUAL, 9, mode=S) == Trap(Cause.STORE_PAGE_FAULT, VIRTUAL)
    assert hart.peek(DATA) == 0


@pytest.mark.parametrize("kind", [Access.AMO, Access.LR], ids=str)
def test_unreadable_memory_faults_as_a_store_for_amo_and_as_a_load_for_lr(hart, space, kind):
    hart.protect(0, Pmp.X, DATA)
    assert hart.access(kind, VIRTUAL, mode=S) == Trap(kind.page_fault, VIRTUAL)
    space.map(VIRTUAL, DATA)
    hart.do("sfence.vma")
    assert hart.access(kind, VIRTUAL, mode=S) == Trap(kind.access_fault, VIRTUAL)
