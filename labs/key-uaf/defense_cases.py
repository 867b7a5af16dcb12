"""Lazy freeing. The programs are in cases.c."""

from vexlab.base.errors import Mismatch
from vexlab.labs.rig import Rig, allowed, boundary, denied
from vexlab.model.riscv import Register
from vexlab.systems.tasks import CASE_CYCLES, expect_success


@allowed
def never_had_pages(rig: Rig) -> None:
    """a freed key that never had pages comes back"""
    rig.program_succeeds("never_had_pages")


@allowed
def pages_unmapped(rig: Rig) -> None:
    """a freed key comes back once its pages are unmapped"""
    rig.program_succeeds("pages_unmapped")


@allowed
def pages_retagged(rig: Rig) -> None:
    """a freed key comes back once its pages have another key"""
    rig.program_succeeds("pages_retagged")


@denied
def still_has_pages(rig: Rig) -> None:
    """a freed key is handed out while a page has it"""
    rig.program_succeeds("still_has_pages")


@denied
def several_keys_wait(rig: Rig) -> None:
    """one of several such keys is handed out"""
    rig.program_succeeds("several_keys_wait")


@boundary
def one_page_left(rig: Rig) -> None:
    """one page is enough to hold a key back"""
    rig.program_succeeds("one_page_left")


@boundary
def no_other_key_left(rig: Rig) -> None:
    """with no other key left, pkey_alloc() fails"""
    rig.program_succeeds("no_other_key_left")


@boundary
def freed_pages_are_open(rig: Rig) -> None:
    """a freed key's pages are left to their page-table permissions"""
    rig.program_succeeds("freed_pages_are_open")


@boundary
def open_to_every_thread(rig: Rig) -> None:
    """that holds in every thread, and not only in the one that freed the key"""
    rig.program_succeeds("open_to_every_thread")


@boundary
def other_ways_to_lose_pages(rig: Rig) -> None:
    """a key comes back after brk() or a new mapping, and waits for pages that mremap() moved"""
    rig.program_succeeds("other_ways_to_lose_pages")


@boundary
def first_and_last_key(rig: Rig) -> None:
    """keys go lowest first, from the first to the last, and both of those can wait"""
    rig.program_succeeds("first_and_last_key")


@boundary
def passed_over_keys_are_reported(rig: Rig) -> None:
    """dirty_key_alarm() is called for each key that is passed over, and for no clean one"""
    reported: set[int] = set()
    with rig.guest() as guest:
        guest.on_call(
            "dirty_key_alarm", lambda _: reported.add(guest.machine.register(Register.A0))
        )
        result = guest.run_program(rig.program("pass_over_two_keys"), limit=CASE_CYCLES)
        expect_success(result, guest)
    waiting = sorted(map(int, result.stdout.split()))
    if sorted(reported) != waiting:
        raise Mismatch(f"keys {waiting} were passed over, and the alarm named {sorted(reported)}")
