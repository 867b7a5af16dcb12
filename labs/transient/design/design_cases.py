"""The world switch. Each case runs one function of design_cases.c."""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import fmean

from vexlab.base.errors import Mismatch
from vexlab.labs.rig import Rig, allowed, boundary, budget, denied
from vexlab.labs.stopwatch import Stopwatch
from vexlab.labs.ward_rig import booted
from vexlab.model.riscv import PAGE_SIZE, Register, page_of
from vexlab.sim import paging
from vexlab.sim.events import Event, Kind
from vexlab.sim.guest import Ending
from vexlab.systems.tasks import expect_success
from vexlab.systems.ward.guest import WardGuest

CYCLES = 2_000_000


@dataclass(frozen=True)
class Stacks:
    """The physical addresses of the part of each stack that is in use."""

    q: range
    k: range


def _on_switch(guest: WardGuest, callback: Callable[[Stacks], object]) -> None:
    def on_entry(_entry: Event) -> None:
        # The first instruction has run, and may have made room for leave_q()'s own frame.
        sp = guest.machine.register(Register.SP)
        k = guest.physical(sp)
        q = paging.translate(guest.machine, paging.loaded_root(guest.machine), sp) or k
        callback(Stacks(*(range(at, page_of(at) + PAGE_SIZE) for at in (q, k))))

    guest.on_call("leave_q", on_entry)


def _succeeds(guest: WardGuest, faults: list[str]) -> None:
    result = guest.resume(CYCLES)
    if faults:
        raise Mismatch(faults[0])
    expect_success(result, guest)


def _runs(rig: Rig, function: str) -> None:
    with booted(rig, function) as guest:
        _succeeds(guest, [])


@allowed
def by_request(rig: Rig) -> None:
    """calls that ask for the switch work"""
    _runs(rig, "asks_to_switch")


@allowed
def by_load(rig: Rig) -> None:
    """a call that loads a private word in Q goes on in K"""
    _runs(rig, "loads_in_q")


@allowed
def by_store(rig: Rig) -> None:
    """so does one that stores such a word"""
    _runs(rig, "stores_in_q")


@denied
def q_stack_stays_clean(rig: Rig) -> None:
    """K never writes to a stack that a Q domain maps"""
    faults: list[str] = []
    watched: set[int] = set()
    with booted(rig, "all_three") as guest:
        k_root = guest.physical(guest.symbols["k_root"])

        def on_store(store: Event) -> None:
            # A new process's Q stack is wiped.
            if paging.loaded_root(guest.machine) == k_root and store.value:
                faults.append(f"{guest.symbols.function_at(store.pc)}() wrote to a Q stack in K")

        def watch_the_q_stack(stacks: Stacks) -> None:
            if (page := page_of(stacks.q.start)) not in watched:
                watched.add(page)
                guest.machine.watch(Kind.STORE, on_store, physical=range(page, page + PAGE_SIZE))

        _on_switch(guest, watch_the_q_stack)
        _succeeds(guest, faults)


def _panics(guest: WardGuest, what: str) -> None:
    result = guest.resume(CYCLES)
    if result.ending is not Ending.PANIC or "took a fault" not in guest.console():
        raise Mismatch(f"{what} did not end in the kernel's panic: {guest.in_words(result)}")


@denied
def fault_in_k(rig: Rig) -> None:
    """a page fault in K is a bug, and is not tried again"""
    switches: list[Stacks] = []
    with booted(rig, "loads_in_q") as guest:
        # The pointer to the secret becomes null, which neither domain maps.
        guest.machine.write(guest.physical(guest.symbols["lab_briefing"]), bytes(4))
        guest.on_call("sys_lab_encode", lambda _: switches.clear())
        _on_switch(guest, switches.append)
        _panics(guest, "A fault in K")
    if len(switches) != 1:
        raise Mismatch(f"one call made {len(switches)} switches, and should make one")


@boundary
def other_fault_in_q(rig: Rig) -> None:
    """an illegal instruction in Q is a bug too"""
    with booted(rig, "stays_in_q") as guest:
        symbols = guest.symbols
        in_q_text = symbols["q_text"] + symbols["sys_getppid"] - symbols["text_start"]
        guest.machine.write(guest.physical(in_q_text), bytes(4))
        _panics(guest, "An illegal instruction in Q")


@boundary
def nothing_stale(rig: Rig) -> None:
    """the switch depends on nothing that K's stack held before"""
    with booted(rig, "all_three") as guest:

        def spoil(stacks: Stacks) -> None:
            if stacks.k != stacks.q:
                guest.machine.write(page_of(stacks.k.start), rig.random.randbytes(PAGE_SIZE))

        _on_switch(guest, spoil)
        _succeeds(guest, [])


@boundary
def whole_stack(rig: Rig) -> None:
    """the callers find every word of their frames as they left it"""
    faults: list[str] = []
    with booted(rig, "all_three") as guest:
        machine = guest.machine

        def compare_afterwards(stacks: Stacks) -> None:
            def on_return(_back: Event) -> None:
                machine.unwatch(returning)
                size = -machine.register(Register.SP) % PAGE_SIZE
                q, k = (machine.read(one.stop - size, size) for one in (stacks.q, stacks.k))
                faults.extend(["the two stacks differed after a switch"] * (q != k))

            returning = machine.watch(Kind.RETIRE, on_return, pc=machine.register(Register.RA))

        _on_switch(guest, compare_afterwards)
        _succeeds(guest, faults)


def _mean(rig: Rig, program: str, function: str) -> float:
    with booted(rig, program) as guest:
        stopwatch = Stopwatch(guest, function)
        _succeeds(guest, [])
    return fmean(stopwatch.times)


@budget
def cost_of_a_request(rig: Rig) -> None:
    """a switch that was asked for takes at most 400 cycles on average"""
    rig.within_budget(_mean(rig, "asks_to_switch", "leave_q"), 400, "The mean")


@budget
def cost_of_a_fault(rig: Rig) -> None:
    """one that follows a fault takes at most 600"""
    rig.within_budget(_mean(rig, "loads_in_q", "switch_world_at_fault"), 600, "The mean")
