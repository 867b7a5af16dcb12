"""A guard for files' set-ID bits. No case knows how it works. The programs are in cases.c."""

import struct
from itertools import pairwise
from statistics import median

from vexlab.base.errors import Mismatch
from vexlab.labs.addition_rig import HookMeter
from vexlab.labs.alarms import on_damage
from vexlab.labs.rig import Rig, allowed, boundary, budget, denied
from vexlab.model.riscv import Privilege, Register
from vexlab.sim.events import Event, Kind
from vexlab.sim.guest import Ending, Result
from vexlab.sim.machine import Channel
from vexlab.systems.linux.guest import LinuxGuest
from vexlab.systems.tasks import CASE_CYCLES, expect_success

KERNEL_STACK_BYTES = 8192


def _run_as_root(rig: Rig, guest: LinuxGuest, function: str) -> Result:
    return guest.run_program(rig.program(function), uid=0, limit=3 * CASE_CYCLES)


def _works(rig: Rig, function: str) -> None:
    with rig.guest() as guest:
        expect_success(_run_as_root(rig, guest, function), guest)


def _judge(rig: Rig, guest: LinuxGuest, function: str, printed: list[bytes]) -> None:
    """A refusal, a run with no new rights and a panic of the defense's own all stop an attack."""
    gains: list[Event] = []
    on_damage(guest, gains.append)
    guest.write_output = lambda _channel, data: printed.append(data)
    result = _run_as_root(rig, guest, function)
    if gains:
        raise Mismatch(f"in {function}(), the file ran with root's user or group ID")
    console = guest.console()
    is_alarm = result.ending is Ending.PANIC and "Oops" not in console
    if not (result.status == 0 or (is_alarm and b"!" in printed)):
        said = b"".join(printed).decode(errors="replace") + console
        raise Mismatch(" ".join([f"{guest.in_words(result)}.", *said.splitlines()[:3]]))


def _stops(rig: Rig, *functions: str) -> None:
    for function in functions:
        with rig.guest() as guest:
            _judge(rig, guest, function, [])


@allowed
def plain_program(rig: Rig) -> None:
    """programs that gain nothing run as before"""
    _works(rig, "plain_program")


@allowed
def honest_bits(rig: Rig) -> None:
    """a bit that root sets with chmod works"""
    _works(rig, "honest_bits")


@allowed
def honest_changes(rig: Rig) -> None:
    """it outlasts a link, a move, a rewrite by root, and a student's attempts to open the file"""
    _works(rig, "honest_changes")


@allowed
def many_files(rig: Rig) -> None:
    """a hundred files have such a bit"""
    _works(rig, "many_files")


@denied
def set_a_bit(rig: Rig) -> None:
    """a set-user-ID or set-group-ID bit is forged on a file of root's"""
    _stops(rig, "set_the_user_bit", "set_the_group_bit")


@denied
def change_the_owner(rig: Rig) -> None:
    """a student's own set-ID file is given to root, or to root's group"""
    _stops(rig, "change_the_owner", "change_the_group")


@denied
def add_the_other_bit(rig: Rig) -> None:
    """a file with one honest bit gets the other"""
    _stops(rig, "add_the_other_bit")


@denied
def pass_for_a_real_one(rig: Rig) -> None:
    """a student's file is dressed up as a real set-user-ID program"""
    _stops(rig, "pass_for_a_real_one")


@boundary
def rewrite_a_real_one(rig: Rig) -> None:
    """a real one is made writable, written, and given back its mode"""
    _stops(rig, "rewrite_a_real_one")


@boundary
def have_root_touch_it(rig: Rig) -> None:
    """root changes the times of a file whose bit is forged"""
    _stops(rig, "have_root_touch_it")


@boundary
def take_a_dead_files_place(rig: Rig) -> None:
    """a bit is forged on a file that has a deleted one's inode"""
    _stops(rig, "take_a_dead_files_place")


@boundary
def undo_a_chmod(rig: Rig) -> None:
    """root clears a bit, and the attacker puts back every word that your code then changed"""
    printed: list[bytes] = []
    before: dict[int, int] = {}
    with rig.guest() as guest:
        machine, meter = guest.machine, HookMeter(rig, guest)

        def on_store(store: Event) -> None:
            if printed[-1:] == [b">"]:
                machine.unwatch(stores)
            elif printed[-1:] == [b"<"] and meter.is_counting and store.physical in machine.ram:
                is_on_stack = (store.address ^ machine.register(Register.SP)) < KERNEL_STACK_BYTES
                if not is_on_stack:
                    before.setdefault(store.address & ~3, machine.word(store.physical & ~3))

        def next_old_word() -> bytes:
            return struct.pack("<2I", *before.popitem()) if before else b""

        stores = machine.watch(Kind.STORE, on_store, privileges=[Privilege.SUPERVISOR])
        guest.read_stdin = next_old_word
        _judge(rig, guest, "undo_a_chmod", printed)


def _cost_of_a_round(rig: Rig, function: str) -> float:
    """Takes the median, so that a round with a timer tick in a hook does not count."""
    readings: list[int] = []
    with rig.guest() as guest:
        meter = HookMeter(rig, guest)

        def on_output(channel: Channel, _data: bytes) -> None:
            readings.extend([meter.cycles] * (channel is Channel.STDOUT))

        guest.write_output = on_output
        expect_success(_run_as_root(rig, guest, function), guest)
    return median(after - before for before, after in pairwise(readings))


@budget
def cost_to_files(rig: Rig) -> None:
    """among those hundred, writing, reading and deleting a file costs at most 1,600 cycles more"""
    rig.within_budget(_cost_of_a_round(rig, "file_rounds"), 1600, "In your hooks")


@budget
def cost_to_programs(rig: Rig) -> None:
    """running a plain program and one of the hundred costs at most 1,200 cycles more"""
    rig.within_budget(_cost_of_a_round(rig, "exec_rounds"), 1200, "In your hooks")
