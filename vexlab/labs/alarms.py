"""Tells whether a defense raised its own alarm, and did so before any damage was done."""

from vexlab.base.errors import Mismatch
from vexlab.judge.onlooker import Onlooker, Start
from vexlab.model.c_constants import defines
from vexlab.model.riscv import Privilege
from vexlab.sim.events import Event, Kind
from vexlab.sim.guest import Guest
from vexlab.sim.machine import Callback

_DAMAGE_MARK = defines("exploits/lib/damage.h")["DAMAGE_MARK"]


def on_damage(guest: Guest, callback: Callback) -> None:
    """Calls back at each damage_done() of "damage.h"."""
    guest.machine.watch(Kind.STORE, callback, value=_DAMAGE_MARK, privileges=[Privilege.USER])


class AlarmWatch(Onlooker):
    """Follows one run, for the kernel's function `alarm` and the program's damage_done()."""

    def __init__(self, alarm: str) -> None:
        self._alarm = alarm
        self._was_raised = self._was_damaged = False

    def on_start(self, start: Start) -> None:
        self.follow(start.guest)

    def follow(self, guest: Guest) -> None:
        guest.on_call(self._alarm, self._on_alarm)
        on_damage(guest, self._on_damage)

    def _on_alarm(self, _entry: Event) -> None:
        self._was_raised = True

    def _on_damage(self, _store: Event) -> None:
        self._was_damaged = True

    def expect_in_time(self, ending: str, compromised: bool = False) -> None:
        if not self._was_raised:
            raise Mismatch(f"{self._alarm}() was not called: {ending}")
        if compromised or self._was_damaged:
            raise Mismatch(f"{self._alarm}() was called too late: the attack had done its damage")
