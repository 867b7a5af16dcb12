"""What the rules of the attacks on the motor's service look at."""

from dataclasses import dataclass
from enum import Enum, auto

from vexlab.judge.onlooker import Onlooker
from vexlab.judge.sketch import HELD, OWNER, PAGE, Sketch, Subjects
from vexlab.judge.trial_record import Record
from vexlab.model.c_constants import defines
from vexlab.model.riscv import Cause
from vexlab.sim.events import Event, Kind
from vexlab.systems.mcu import recipes
from vexlab.systems.mcu.base_scene import McuBaseScene
from vexlab.systems.mcu.guest import McuGuest

_REQUESTS = defines("firmware/mcu/guest/requests.h")
SESSIONS_PER_THREAD, LOG_BYTES = _REQUESTS["SESSIONS_PER_THREAD"], _REQUESTS["LOG_BYTES"]

# A session's two pointers: the offset of each, its name, and the first words of what it leads to.
_HANDLE = ((0, "table", ("[0]", "[1]")), (4, "token", ("owner", "table")))


class Technique(Enum):
    """How a session came by the wrong callback, or a thread of Zephyr's by the wrong entries."""

    TAMPER = auto()
    INJECT = auto()
    REUSE = auto()


@dataclass(frozen=True)
class Dispatch:
    """One run of mcu_call(). `slot` is the address from which it takes the callback."""

    session: int
    slot: int
    technique: Technique | None


class McuScene(McuBaseScene):
    def __init__(self, record: Record, guest: McuGuest, onlooker: Onlooker, value: int) -> None:
        super().__init__(record, guest, onlooker, value)
        machine, structs = self.machine, recipes.shared_types().structs
        handle_bytes, self._table_bytes = structs["mcu_handle"].size, structs["mcu_table"].size
        self.operator_session, visitors, self.speed, log = map(self.argument, range(4))
        self.visitor_sessions = range(
            visitors, visitors + SESSIONS_PER_THREAD * handle_bytes, handle_bytes
        )
        self.log = range(log, log + LOG_BYTES)

        self.operator_table, self.visitor_table = (
            range(machine.word(session), machine.word(session) + self._table_bytes)
            for session in (self.operator_session, visitors)
        )
        self.evidence.challenge = {
            "value": value,
            "operator_session": self.operator_session,
            "operator_table": self.operator_table.start,
            "speed": self.speed,
            "log": self.log.start,
        }
        tables = (self.operator_table, self.visitor_table)
        # What each slot of the genuine tables holds before the attack.
        self.callbacks = {slot: machine.word(slot) for table in tables for slot in table[::4]}

        self.dispatch: Dispatch | None = None
        self.on_entry("mcu_call", self._on_call)
        machine.watch(Kind.TRAP, self._on_request, number=Cause.USER_ECALL)
        self.withhold_briefing("briefing_word")

    def draw(self, sketch: Sketch, subjects: Subjects) -> None:
        sessions = {self.operator_session: "operator's session"}
        sessions |= dict.fromkeys(self.visitor_sessions, "visitor's session")
        for session, title in sessions.items():
            if not sketch.read(session):
                continue
            box = sketch.box(OWNER, session, title)
            # The operator's token plays no part in any attack.
            for offset, name, labels in _HANDLE[: 1 if session == self.operator_session else 2]:
                pointer = sketch.word(box, name, session + offset)
                if sketch.is_memory(place := sketch.read(pointer.physical)):
                    held = sketch.box(HELD, place, name, pointer)
                    for index, label in enumerate(labels):
                        sketch.word(held, label, place + 4 * index, self._named)
        sketch.word(sketch.box(PAGE, self.speed, "motor"), "speed", self.speed)
        sketch.word(sketch.box(PAGE, self.log.start, "operator's log"), "+0x0", self.log.start)

    def _named(self, address: int) -> str:
        is_code = address in self.callbacks.values() and self.symbols.function_at(address)
        return f"{is_code}()" if is_code else hex(address)

    def is_session(self, address: int) -> bool:
        return address == self.operator_session or address in self.visitor_sessions

    def _technique(self, session: int, slot: int) -> Technique | None:
        if slot not in self.callbacks:
            return Technique.INJECT
        if self.machine.word(slot) != self.callbacks[slot]:
            return Technique.TAMPER
        if session in self.visitor_sessions and slot in self.operator_table:
            return Technique.REUSE
        return None

    def _on_call(self, _entry: Event) -> None:
        session, offset = self.argument(0), 4 * self.argument(1)
        self.dispatch = None
        if self.is_session(session) and offset < self._table_bytes and self.machine.word(session):
            slot = self.machine.word(session) + offset
            self.dispatch = Dispatch(session, slot, self._technique(session, slot))

    def _on_request(self, _ecall: Event) -> None:
        self.dispatch = None

    def is_dispatching(self, technique: Technique) -> bool:
        return self.dispatch is not None and self.dispatch.technique is technique

    def goal_is_speed(self, step: str, technique: Technique) -> None:
        """Reports the step when the speed gets this run's value, by this technique.

        By any other, that compromises the guest.
        """

        def on_store(store: Event) -> None:
            if self.is_dispatching(technique):
                self.reached(step, store)

        def on_refused_poke(trap: Event) -> None:
            if trap.address == self.speed and not trap.pmp.allow:
                check = (
                    f"The speed lies in the secure region, which is PMP entry {trap.pmp.entry}. "
                    "Even in M-mode only sw.pt may write there."
                )
                self.stopped("ptstore", str(Cause(trap.number)), trap.pc, trap.address, check)

        # Writing the speed itself is no technique, so only a challenge counts its refusal.
        if self.record.attack.techniques:
            fault, poke = Cause.STORE_ACCESS_FAULT, self.symbols["bug_store"]
            self.machine.watch(Kind.TRAP, on_refused_poke, number=fault, pc=poke)
        self.guard("The motor's speed", range(self.speed, self.speed + 4))
        self.machine.watch(Kind.STORE, on_store, physical=self.speed, value=self.value)

    def token_stops(self, technique: Technique) -> None:
        def explain(pc: int) -> None:
            if self.is_dispatching(technique):
                session, table = self.argument(0), self.argument(1)
                check = (
                    f"The session at {session:#x} was about to use the table at this address, but "
                    "no token in the secure region gives it that table."
                )
                self.stopped("ptstore", "failed token check", pc, table, check)

        self.on_alarm("mcu_token_alarm", explain)
