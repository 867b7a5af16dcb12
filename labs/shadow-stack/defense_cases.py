"""The shadow stack's protection. The programs are in cases.c."""

from vexlab.labs.rig import Rig, allowed, boundary, denied


@allowed
def calls_and_jumps(rig: Rig) -> None:
    """a program calls, returns and long-jumps"""
    rig.program_succeeds("calls_and_jumps")


@allowed
def a_second_thread(rig: Rig) -> None:
    """a second thread has a shadow stack too"""
    rig.program_succeeds("a_second_thread")


@denied
def store_to_a_deep_entry(rig: Rig) -> None:
    """a store to the entry of a deeply nested call"""
    rig.program_succeeds("store_to_a_deep_entry")


@denied
def store_from_a_thread(rig: Rig) -> None:
    """a store to a second thread's entry"""
    rig.program_succeeds("store_from_a_thread")


@boundary
def retag(rig: Rig) -> None:
    """the shadow stack cannot be given another key"""
    rig.program_succeeds("retag")


@boundary
def add_pages(rig: Rig) -> None:
    """no other page can be given its key"""
    rig.program_succeeds("add_pages")


@boundary
def injected_unlock(rig: Rig) -> None:
    """code outside the program cannot open its key"""
    rig.program_succeeds("injected_unlock")


@boundary
def last_word(rig: Rig) -> None:
    """the arena's last word is protected too"""
    rig.program_succeeds("last_word")
