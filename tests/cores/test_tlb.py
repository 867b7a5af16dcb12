"""What the TLBs keep, and what sfence.vma and a write of satp take out of them."""

import pytest

from vexlab.model.riscv import MEGAPAGE_SIZE, PAGE_SIZE, Cause, Pte
from vexlab.sim.directed.address_space import LEAVES, ROOT, RWX, VIRTUAL, root_slot
from vexlab.sim.directed.architecture import Access, S, pte
from vexlab.sim.directed.assembler import encoding
from vexlab.sim.directed.monitor import DATA, TABLES, Trap

OLD, NEW = DATA, DATA + 2 * MEGAPAGE_SIZE
# Clear of the TLB slot that the monitor's snippets use.
PAGE, NEIGHBOUR = VIRTUAL + 5 * PAGE_SIZE, VIRTUAL + 6 * PAGE_SIZE
MARKS = {OLD: "li a0, 1; ecall", NEW: "li a0, 2; ecall"}


@pytest.fixture(params=["data", "fetch"])
def frame_behind(request, hart):
    """Tells, through one of the two TLBs, whether a page leads to OLD or to NEW."""
    for frame, mark in MARKS.items():
        for page in (VIRTUAL, PAGE, NEIGHBOUR):
            hart.place(frame + page - VIRTUAL, mark)

    def by_load(virtual):
        frames = {encoding(mark): frame for frame, mark in MARKS.items()}
        return frames[hart.access(Access.LOAD, virtual, mode=S)]

    def by_fetch(virtual):
        return {1: OLD, 2: NEW}[hart.jump(virtual, mode=S, end=virtual + 4)]

    return by_load if request.param == "data" else by_fetch


@pytest.fixture
def stale(space, frame_behind):
    """Both pages are cached as leading to OLD, and the tables now say NEW."""
    for page in (PAGE, NEIGHBOUR):
        space.map(page, OLD)
        assert frame_behind(page) == OLD
        space.map(page, NEW)


@pytest.mark.usefixtures("stale")
@pytest.mark.parametrize(
    ("flush", "expected"),
    [
        pytest.param("nop", (OLD, OLD), id="stale-entries-survive"),
        pytest.param("fence; fence.i", (OLD, OLD), id="other-fences-keep-them"),
        pytest.param("sfence.vma a0", (NEW, OLD), id="one-page"),
        pytest.param("addi a0, a0, 0x7fc; sfence.vma a0, a1", (NEW, OLD), id="within-the-page"),
        pytest.param("li a0, 0; sfence.vma a0", (OLD, OLD), id="address-zero-is-one-page"),
        pytest.param("sfence.vma", (NEW, NEW), id="all"),
        pytest.param("sfence.vma zero, a1", (NEW, NEW), id="all-of-an-asid"),
        pytest.param("csrr a0, satp; csrw satp, a0", (NEW, NEW), id="satp"),
    ],
)
def test_flush(hart, frame_behind, flush, expected):
    hart.do(flush, PAGE, mode=S)
    assert (frame_behind(PAGE), frame_behind(NEIGHBOUR)) == expected


def test_flushing_one_address_drops_all_of_its_megapage(hart, space, frame_behind):
    space.map_at_root(VIRTUAL, OLD)
    assert frame_behind(PAGE) == OLD
    space.map_at_root(VIRTUAL, NEW)
    assert frame_behind(PAGE) == OLD
    hart.do("sfence.vma a0", NEIGHBOUR, mode=S)
    assert frame_behind(PAGE) == NEW


def test_pages_that_share_a_slot_stay_apart(space, frame_behind):
    rival = PAGE + 256 * PAGE_SIZE
    space.map(PAGE, OLD)
    space.map(rival, NEW)
    assert [frame_behind(page) for page in (PAGE, rival, PAGE)] == [OLD, NEW, OLD]


def test_stale_entry_keeps_its_write_permission(hart, space):
    space.map(PAGE, DATA)
    hart.do(Access.STORE.value, PAGE, 1, mode=S)
    space.map(PAGE, DATA, RWX & ~Pte.W)
    hart.do(Access.STORE.value, PAGE, 2, mode=S)
    assert hart.run("sfence.vma a0; sw a1, (a0)", PAGE, 3, mode=S) == Trap(
        Cause.STORE_PAGE_FAULT, PAGE
    )
    assert hart.peek(DATA) == 2


def test_invalid_entry_is_not_cached(hart, space):
    assert hart.access(Access.LOAD, PAGE, mode=S) == Trap(Cause.LOAD_PAGE_FAULT, PAGE)
    space.map(PAGE, DATA)
    assert hart.access(Access.LOAD, PAGE, mode=S) == 0


@pytest.mark.parametrize("padding", range(3))
@pytest.mark.parametrize("change", ["sw a1, (a2); sfence.vma", "nop; csrw satp, a0"])
def test_flush_overtakes_a_walk_for_the_prefetch(hart, space, change, padding):
    """The change is at the end of a page, so the next page is being walked while it runs."""
    other_root, other_leaves = TABLES + 2 * PAGE_SIZE, TABLES + 3 * PAGE_SIZE
    code = DATA + 16 * PAGE_SIZE
    for table, frame in ((LEAVES, OLD), (other_leaves, NEW)):
        hart.place(frame, MARKS[frame])
        hart.poke(table, pte(code, RWX))
        hart.poke(table + 4, pte(frame, RWX))
    other_satp = space.new_root(other_root)
    space.map_at_root(VIRTUAL, other_leaves, Pte.V, root=other_root)
    space.map_at_root(ROOT, ROOT)

    # The load brings the root's own page into the TLB, so that the store is not held up.
    source = f"lw t0, (a2); csrr t0, sscratch; {change}; {'nop; ' * padding}"
    start = PAGE_SIZE - 4 * (4 + padding)
    hart.place(code + start, source)
    arguments = (other_satp, pte(other_leaves, Pte.V), root_slot(VIRTUAL))
    assert hart.jump(VIRTUAL + start, *arguments, mode=S, end=VIRTUAL + PAGE_SIZE + 4) == 2
