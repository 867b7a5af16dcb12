"""The walker check. Each case chooses its own pages."""

from collections.abc import Iterator
from contextlib import contextmanager

from vexlab.labs.rig import Rig, allowed, boundary, denied, expect
from vexlab.model.riscv import PAGE_SIZE, Pte
from vexlab.sim.directed.address_space import LEAVES, ROOT, SATP, VIRTUAL, AddressSpace, leaf_slot
from vexlab.sim.directed.architecture import SATP_WALKER_CHECK, Access, Pmp, S
from vexlab.sim.directed.hart import Hart
from vexlab.sim.directed.monitor import DATA, Trap

END_OF_REGION = ROOT + 2 * PAGE_SIZE


def _page(rig: Rig) -> int:
    return DATA + rig.random.randrange(1, 1000) * PAGE_SIZE


@contextmanager
def _checked(rig: Rig) -> Iterator[tuple[Hart, AddressSpace]]:
    """A root and a leaf table in a secure region, and the check on."""
    with rig.hart() as hart:
        space, page = AddressSpace(hart), _page(rig)
        hart.place(page, "ecall")
        space.map(VIRTUAL, page)
        hart.protect(1, Pmp.SECURE | Pmp.R, ROOT, END_OF_REGION - ROOT)
        hart.write_csr("satp", SATP | SATP_WALKER_CHECK)
        yield hart, space


def _forge_leaf_table(hart: Hart, space: AddressSpace, table: int) -> None:
    hart.poke(table + leaf_slot(VIRTUAL) - LEAVES, hart.peek(leaf_slot(VIRTUAL)))
    space.map_at_root(VIRTUAL, table, Pte.V)
    hart.do("sfence.vma")


def _expect_refused(hart: Hart, kind: Access, through: str) -> None:
    outcome = hart.access(kind, VIRTUAL, mode=S)
    expect(outcome, Trap(kind.access_fault, VIRTUAL), f"a {kind} through {through}")


@allowed
def secure_tables(rig: Rig) -> None:
    """with the check on, a walk through secure tables reaches an ordinary page"""
    with _checked(rig) as (hart, _space):
        hart.do(Access.STORE.value, VIRTUAL + 4, mode=S)


@allowed
def linux_runs(rig: Rig) -> None:
    """Linux boots with walker-check, and runs a pipeline"""
    rig.linux_runs_a_pipeline()


@denied
def forged_leaf_table(rig: Rig) -> None:
    """a load, a store or a fetch through a leaf table in ordinary memory"""
    with _checked(rig) as (hart, space):
        _forge_leaf_table(hart, space, _page(rig))
        for kind in (Access.LOAD, Access.STORE, Access.FETCH):
            _expect_refused(hart, kind, "a forged leaf table")


@denied
def forged_root(rig: Rig) -> None:
    """a fetch through a root in ordinary memory, with a genuine leaf table"""
    with _checked(rig) as (hart, space):
        root = _page(rig)
        satp = space.new_root(root)
        space.map_at_root(VIRTUAL, LEAVES, Pte.V, root)
        hart.write_csr("satp", satp | SATP_WALKER_CHECK)
        _expect_refused(hart, Access.FETCH, "a forged root")


@boundary
def check_off(rig: Rig) -> None:
    """with the bit clear again, ordinary tables work"""
    with _checked(rig) as (hart, space):
        _forge_leaf_table(hart, space, _page(rig))
        hart.write_csr("satp", SATP)
        hart.do(Access.LOAD.value, VIRTUAL, mode=S)


@boundary
def the_bit_reads_back(rig: Rig) -> None:
    """satp's bit 21 is 0 after reset, and reads as it was written"""
    with rig.hart() as hart:
        expect(hart.read_csr("satp"), 0, "satp after reset")
        hart.write_csr("satp", SATP_WALKER_CHECK)
        expect(hart.read_csr("satp"), SATP_WALKER_CHECK, "satp after a write of bit 21")


@boundary
def just_past_the_region(rig: Rig) -> None:
    """a table on the first page after the region is refused"""
    with _checked(rig) as (hart, space):
        _forge_leaf_table(hart, space, END_OF_REGION)
        _expect_refused(hart, Access.LOAD, "a table just past the region")


@boundary
def proof(rig: Rig) -> None:
    """the rule is proved for every mode, address and entry, and binds nothing but the walker"""
    rig.core_obeys(
        *("walks", "loads-and-stores", "table-accesses", "fetches"),
        *("data-entry", "fetch-entry", "walker-entry"),
    )
