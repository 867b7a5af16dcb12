"""The secure region's rules. Each case chooses its own page."""

from vexlab.labs.rig import Rig, allowed, boundary, denied, expect
from vexlab.model.riscv import PAGE_SIZE, Privilege
from vexlab.sim.directed.address_space import VIRTUAL, AddressSpace
from vexlab.sim.directed.architecture import Access, M, Pmp, S, U
from vexlab.sim.directed.hart import LAST_PMP_ENTRY, illegal
from vexlab.sim.directed.monitor import DATA, TABLES, Trap


def _page(rig: Rig) -> int:
    return DATA + rig.random.randrange(1, 1000) * PAGE_SIZE


def _round_trip(rig: Rig, mode: Privilege, bits: Pmp) -> None:
    page, value = _page(rig), rig.random.getrandbits(32)
    with rig.hart() as hart:
        hart.protect(rig.random.randrange(LAST_PMP_ENTRY), bits, page)
        hart.do(Access.SW_PT.value, page, value, mode=mode)
        expect(hart.access(Access.LW_PT, page, mode=mode), value, "lw.pt after sw.pt")


def _refused_outside(rig: Rig, kind: Access, mode: Privilege) -> None:
    page = _page(rig)
    with rig.hart() as hart:
        outcome = hart.access(kind, page, mode=mode)
        expect(outcome, Trap(kind.access_fault, page), f"{kind} on ordinary memory")


@allowed
def table_access_needs_no_permission(rig: Rig) -> None:
    """lw.pt and sw.pt reach a secure entry that has neither R nor W"""
    _round_trip(rig, S, Pmp.SECURE)


@allowed
def walker_reads_hidden_tables(rig: Rig) -> None:
    """the walker reads tables in a secure entry that has no R"""
    with rig.hart() as hart:
        AddressSpace(hart).map(VIRTUAL, _page(rig))
        hart.protect(0, Pmp.SECURE, TABLES, 2 * PAGE_SIZE)
        hart.do(Access.LOAD.value, VIRTUAL, mode=S)


@allowed
def linux_runs(rig: Rig) -> None:
    """Linux boots with secure-region, and runs a pipeline"""
    rig.linux_runs_a_pipeline()


@denied
def store_outside(rig: Rig) -> None:
    """sw.pt to ordinary memory"""
    _refused_outside(rig, Access.SW_PT, S)


@denied
def load_outside(rig: Rig) -> None:
    """lw.pt from ordinary memory"""
    _refused_outside(rig, Access.LW_PT, S)


@denied
def user_mode(rig: Rig) -> None:
    """lw.pt and sw.pt in U-mode"""
    page = _page(rig)
    with rig.hart() as hart:
        hart.protect(0, Pmp.SECURE, page)
        for kind in (Access.LW_PT, Access.SW_PT):
            expect(hart.access(kind, page, mode=U), illegal(str(kind.value)), f"{kind} in U-mode")


@boundary
def ordinary_accesses(rig: Rig) -> None:
    """an ordinary load, store or fetch still obeys a secure entry's R, W and X"""
    page = _page(rig)
    with rig.hart() as hart:
        hart.place(page, "ecall")
        hart.protect(0, Pmp.SECURE | Pmp.R, page)
        hart.do(Access.LOAD.value, page, mode=S)
        for kind in (Access.STORE, Access.AMO, Access.FETCH):
            outcome = hart.access(kind, page, mode=S)
            expect(outcome, Trap(kind.access_fault, page), f"an ordinary {kind} under S,R")


@boundary
def edge_of_the_region(rig: Rig) -> None:
    """the region's last word is inside it, and the next word is not"""
    end = _page(rig) + PAGE_SIZE
    with rig.hart() as hart:
        hart.protect(0, Pmp.SECURE, end - PAGE_SIZE)
        hart.do(Access.SW_PT.value, end - 4, mode=S)
        outcome = hart.access(Access.SW_PT, end, mode=S)
        expect(outcome, Trap(Access.SW_PT.access_fault, end), "sw.pt just past the end")


@boundary
def machine_mode(rig: Rig) -> None:
    """the same rules bind M-mode"""
    _round_trip(rig, M, Pmp.SECURE | Pmp.LOCKED)
    _refused_outside(rig, Access.SW_PT, M)


@boundary
def proof(rig: Rig) -> None:
    """the rules are proved for every mode, instruction, address and entry"""
    rig.core_obeys(
        *("table-accesses", "table-access-modes", "loads-and-stores", "fetches"),
        *("unchecked-walks", "ordinary-instructions", "data-entry", "fetch-entry", "walker-entry"),
    )
