"""The shadow stack's protection. The programs are in cases.c."""

from vexlab.base.errors import Mismatch
from vexlab.labs.rig import Rig, allowed, boundary, denied
from vexlab.model.c_constants import defines
from vexlab.systems.linux.system_calls import Number
from vexlab.systems.tasks import CASE_CYCLES

_OWN_CALLS = defines("os/linux/include/vexlab/pkey_abi.h")
KEY_CALLS = {
    "pkey_alloc": Number.PKEY_ALLOC,
    "pkey_mprotect": Number.PKEY_MPROTECT,
    "pkey_seal": _OWN_CALLS["SYS_pkey_seal"],
    "pkey_perm_seal": _OWN_CALLS["SYS_pkey_perm_seal"],
}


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
    """the arena's first and last words are protected too"""
    rig.program_succeeds("last_word")


@boundary
def store_from_a_handler(rig: Rig) -> None:
    """a store from the handler of a signal that interrupts a push"""
    rig.program_succeeds("store_from_a_handler")


@boundary
def never_runs_unprotected(rig: Rig) -> None:
    """if the kernel refuses any of the calls, the program does not start"""
    program = rig.program("do_nothing")
    for name, number in KEY_CALLS.items():
        with rig.guest() as guest:
            entry = guest.physical(guest.symbols["sys_call_table"]) + 4 * number
            guest.machine.write(
                entry, guest.symbols["__riscv_sys_ni_syscall"].to_bytes(4, "little")
            )
            if guest.run_program(program, limit=CASE_CYCLES).status == 0:
                raise Mismatch(f"the program ran on a kernel that has no {name}()")
