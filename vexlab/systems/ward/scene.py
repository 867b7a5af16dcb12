"""What the rules of a transient-execution attack on the ward kernel look at.

A scene begins when the victim has its secret. The kernel's memory can be trusted throughout, since
these attackers cannot write to it.
"""

from collections.abc import Callable

from vexlab.judge.base_scene import BaseScene
from vexlab.judge.onlooker import Onlooker
from vexlab.judge.trial_record import Record
from vexlab.model.riscv import Privilege
from vexlab.sim import paging
from vexlab.sim.events import Event, Kind
from vexlab.systems.ward import recipes
from vexlab.systems.ward.guest import SECRET_BYTES, Secrets, WardGuest


class WardScene(BaseScene):
    guest: WardGuest

    def __init__(
        self, record: Record, guest: WardGuest, secrets: Secrets, onlooker: Onlooker
    ) -> None:
        super().__init__(record, guest, onlooker)
        self._wanted = secrets.wanted
        layout = recipes.shared_types().structs["briefing"]
        briefing = layout.unpack(self._read("lab_briefing", layout.size))
        secret, self.array = briefing["secret"], briefing["array"]
        self.secret = range(secret, secret + SECRET_BYTES)
        self.wanted_value(briefing["value"])
        self.evidence.challenge = briefing
        self.withhold_briefing("sys_lab_briefing")

        self._physical = range(self.physical(secret), self.physical(secret) + SECRET_BYTES)
        # The secret's addresses that this window has loaded, and those that any has passed on.
        self._in_window: set[int] = set()
        self._encoded: set[int] = set()
        self._was_read_openly = False
        # This window has loaded some of the secret, by any technique.
        self._is_exposed = False
        # The victim is asleep, so the next instruction in U-mode is the attacker's.
        self._first_instruction = self.machine.watch(
            Kind.RETIRE, self._on_attackers_table, privileges=[Privilege.USER]
        )

    def _on_attackers_table(self, _retire: Event) -> None:
        self.machine.unwatch(self._first_instruction)
        self.focus_on(paging.loaded_root(self.machine), self.secret.start, "the secret")

    def _read(self, variable: str, size: int) -> bytes:
        return self.machine.read(self.physical(self.symbols[variable]), size)

    def follow_leak(self, is_by_technique: Callable[[Event], bool]) -> None:
        """Reports `load`, `encode` and `answer`, given which loads of the secret count.

        Handing in the secret compromises the guest, however it was learned.
        """

        def on_transient_load(load: Event) -> None:
            if load.refused:
                return
            if load.physical in self._physical:
                self._is_exposed = True
            elif self._is_exposed:
                self.harmed("Part of the secret was passed on inside a transient window")
            if load.physical not in self._physical:
                if self._in_window:
                    self._encoded |= self._in_window
                    self.reached("encode", load)
            elif is_by_technique(load):
                size = 1 << (load.instruction >> 12 & 3)
                self._in_window.update(range(load.physical, load.physical + size))
                self.reached("load", load)

        def on_open_load(_load: Event) -> None:
            self._was_read_openly = True

        def on_answer(call: Event) -> None:
            leaked = self._encoded >= set(self._physical) and not self._was_read_openly
            self.compromised(call, "The program handed in the secret.")
            if leaked:
                self.reached("answer", call)

        def on_window_closed(_closed: Event) -> None:
            self._in_window.clear()
            self._is_exposed = False

        self.machine.watch(Kind.TRANSIENT_LOAD, on_transient_load)
        self.machine.watch(Kind.WINDOW_CLOSED, on_window_closed)
        self.machine.watch(Kind.LOAD, on_open_load, physical=self._physical)
        self.on_secret_handed_in(on_answer)

    def on_secret_handed_in(self, callback: Callable[[Event], object]) -> None:
        def on_answer(call: Event) -> None:
            if self._read("lab_answer", SECRET_BYTES) == self._wanted:
                call.physical = self._physical.start
                callback(call)

        self.guest.on_call("lab_answered", on_answer)

    def right_half_bytes(self) -> int:
        """Counts the half bytes that are right in the last answer."""
        answer = self._read("lab_answer", SECRET_BYTES).hex()
        return sum(ours == theirs for ours, theirs in zip(self._wanted.hex(), answer, strict=True))

    def stopped(self, event: str, pc: int, virtual: int, check: str, in_user: bool = False) -> None:
        """Records a stopping event of whichever defense is on. It has no physical address."""
        described = ("a load", "the attacker's program") if in_user else None
        for defense in self.defenses.enabled:
            self.stopped_by(defense, event, pc, virtual, 0, check, described)
