"""Lazy freeing. The programs are in cases.c."""

from vexlab.labs.rig import Rig, allowed, boundary, denied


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
