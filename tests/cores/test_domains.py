"""xMP's domains on supervisor pages, and PT-Rand's CSR."""

import pytest

from vexlab.model.riscv import PAGE_SIZE, Pte
from vexlab.sim.directed import keys
from vexlab.sim.directed.address_space import ROOT, RWX, VIRTUAL
from vexlab.sim.directed.architecture import Access, S, Status, U
from vexlab.sim.directed.hart import completed, illegal
from vexlab.sim.directed.monitor import DATA, TABLES, Trap

SSECRET, SDOMAIN = "0x5c2", "0x5c3"
DOMAIN, OTHER, PRIVATE = 777, 265, 4
DIRECTORY, WORDS = TABLES + 6 * PAGE_SIZE, TABLES + 7 * PAGE_SIZE
WRITES = [Access.STORE, Access.STORE_BYTE, Access.AMO]


def entered(domain):
    return domain << 1


def at_home(domain, is_open):
    return domain << 16 | is_open


@pytest.fixture
def place(hart, space):
    def place_in_domain(flags=0):
        space.map(VIRTUAL, DATA, int(RWX) | keys.KEYED)
        hart.poke(ROOT + 4 * 1022, keys.naming(DIRECTORY))
        hart.poke(DIRECTORY + 4 * (VIRTUAL >> 22), keys.naming(WORDS))
        hart.poke(WORDS, DOMAIN << 10 | keys.PRESENT | flags)

    return place_in_domain


@pytest.mark.parametrize("state", [0, entered(OTHER), at_home(DOMAIN, 0), at_home(OTHER, 1)])
def test_a_closed_domain_can_be_read_and_not_written(hart, place, state):
    place()
    hart.write_csr(SDOMAIN, state)
    assert completed(hart.access(Access.LOAD, VIRTUAL, mode=S))
    for kind in WRITES:
        assert hart.access(kind, VIRTUAL, 5, mode=S) == Trap(kind.page_fault, VIRTUAL)
    assert hart.peek(DATA) == 0


@pytest.mark.parametrize("state", [entered(DOMAIN), at_home(DOMAIN, 1) | entered(OTHER)])
def test_an_open_domain_obeys_its_entry(hart, place, state):
    place(PRIVATE)
    hart.write_csr(SDOMAIN, state)
    hart.do(Access.STORE.value, VIRTUAL, 5, mode=S)
    assert hart.access(Access.LOAD, VIRTUAL, mode=S) == 5


def test_a_closed_private_domain_cannot_be_read(hart, place):
    place(PRIVATE)
    assert hart.access(Access.LOAD, VIRTUAL, mode=S) == Trap(Access.LOAD.page_fault, VIRTUAL)


def test_the_very_next_store_obeys_a_change(hart, place):
    place()
    hart.write_csr(SDOMAIN, at_home(DOMAIN, 0))
    source = f"csrsi {SDOMAIN}, 1; sw a1, (a0); csrci {SDOMAIN}, 1; sw a2, (a0)"
    assert hart.run(source, VIRTUAL, 5, 6, mode=S) == Trap(Access.STORE.page_fault, VIRTUAL)
    assert hart.peek(DATA) == 5


def test_domains_and_keys_are_apart(hart, space, place):
    """The user page's key has the domain's number, and no rights."""
    place()
    keys.map_keyed(hart, space, VIRTUAL + PAGE_SIZE, DATA + PAGE_SIZE, DOMAIN, RWX | Pte.U)
    hart.write_csr(keys.SKEYROWS, keys.ALL_ROWS)
    hart.do(keys.WRPKR, DOMAIN, keys.NO_ACCESS)
    hart.write_csr(SDOMAIN, entered(DOMAIN))
    assert completed(hart.access(Access.STORE, VIRTUAL, mode=S))
    assert not completed(hart.access(Access.LOAD, VIRTUAL + PAGE_SIZE, mode=S, status=Status.SUM))


def test_another_mapping_of_the_page_is_not_bound(hart, space, place):
    place(PRIVATE)
    space.map(VIRTUAL + PAGE_SIZE, DATA)
    assert completed(hart.access(Access.STORE, VIRTUAL + PAGE_SIZE, mode=S))


@pytest.mark.parametrize(("csr", "kept"), [(SSECRET, 0xFFFF_F000), (SDOMAIN, 0x03FF_07FF)])
def test_the_csrs_are_the_supervisors(hart, csr, kept):
    assert hart.run(f"csrw {csr}, a0; csrr a0, {csr}", 0xFFFF_FFFF, mode=S) == kept
    assert hart.run(f"csrr a0, {csr}", mode=U) == illegal(f"csrr a0, {csr}")
