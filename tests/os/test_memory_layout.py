"""What the booted kernel looks like from outside."""

import pytest

from vexlab.model.riscv import PAGE_SIZE, Csr, Pte
from vexlab.sim import paging
from vexlab.sim.events import Kind

SECURE, READ = 0x20, 0x01
PERMISSIONS = Pte.R | Pte.W | Pte.X | Pte.U
REGION_ENTRY = 6


def physical(running, symbol):
    return running.physical(running.symbols[symbol])


def permissions_between(running, start, end):
    root = physical(running, "swapper_pg_dir")
    return {
        paging.walk(running.machine, root, page)[-1].value & PERMISSIONS
        for page in range(start, end, PAGE_SIZE)
    }


@pytest.mark.parametrize("defenses", ["none", "ptstore"])
def test_code_is_read_only_and_data_cannot_run(boot_guest, defenses):
    running = boot_guest(defenses)
    at = running.symbols
    assert permissions_between(running, at["_start"], at["_etext"]) == {Pte.R | Pte.X}
    assert permissions_between(running, at["__init_begin"], at["__init_end"] & -PAGE_SIZE) == {
        Pte.R | Pte.W
    }
    assert permissions_between(running, at["__start_rodata"], at["_data"]) == {Pte.R}
    assert permissions_between(running, at["_data"], at["_start"] + (31 << 20)) == {Pte.R | Pte.W}


@pytest.mark.parametrize("switch", ["defense_keys", "satp_mode"])
def test_the_defenses_switches_are_read_only(boot_guest, switch):
    at = boot_guest("ptstore").symbols
    assert at["__start_rodata"] <= at[switch] < at["_data"]


@pytest.mark.parametrize(
    ("defenses", "config"), [("secure-region", SECURE | READ), ("hide-tables", SECURE)]
)
def test_every_walk_stays_in_the_secure_region(boot_guest, defenses, config):
    running = boot_guest(defenses)
    start, end = (4 * running.machine.csr(Csr.PMPADDR0 + REGION_ENTRY + n) for n in (-1, 0))
    walks = []
    running.machine.watch(Kind.WALK, walks.append)
    assert running.run(["sh", "-c", "true | true"], on_console=True).status == 0

    assert len(walks) > 1000
    assert {walk.pmp.config & (SECURE | 7) for walk in walks} == {config}
    assert all(start <= read.address < end for walk in walks for read in walk.reads)
    tables = paging.tables_under(running.machine, physical(running, "swapper_pg_dir"))
    assert all(start <= table < end for table in tables)


@pytest.mark.guards("wipe-early-root", "wipe-root", "new-pages-wiped")
@pytest.mark.parametrize("root", ["early_pg_dir", "trampoline_pg_dir"])
def test_the_boot_roots_no_longer_map_the_kernel_writable(boot_guest, root):
    running = boot_guest("secure-region")
    first, *_ = paging.walk(running.machine, physical(running, root), running.symbols["_start"])
    assert not paging.maps_writable(first.value, running.machine.ram.base)
