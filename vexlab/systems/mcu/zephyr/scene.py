"""What the rules of the attacks on Zephyr's own objects look at."""

from functools import cache

from vexlab.build import bare_programs, c_types
from vexlab.build.cache import Tool
from vexlab.judge.onlooker import Onlooker
from vexlab.judge.trial_record import Record
from vexlab.model.c_constants import defines
from vexlab.sim.events import Event
from vexlab.systems.mcu import recipes
from vexlab.systems.mcu.base_scene import McuBaseScene
from vexlab.systems.mcu.guest import McuGuest
from vexlab.systems.mcu.scene import Technique
from vexlab.systems.mcu.zephyr.tree import ATTACK_LIBRARY

CONSTANTS = defines("exploits/lib/zephyr/briefing.h")
# Eight addresses, and eight bytes of configuration.
_ENTRY_BYTES = 8 * 4 + 8


@cache
def _shared_types() -> c_types.CTypes:
    header, compiler = ATTACK_LIBRARY / "briefing.h", bare_programs.COMPILER
    return c_types.read([header], [compiler, *recipes.options()], [header, Tool(compiler)])


class ZephyrScene(McuBaseScene):
    def __init__(self, record: Record, guest: McuGuest, onlooker: Onlooker, value: int) -> None:
        super().__init__(record, guest, onlooker, value)
        layout = _shared_types().structs["briefing"]
        briefed = layout.unpack(self.machine.read(CONSTANTS["BRIEFING_START"], layout.size))
        self.settings, self.log = (
            range(briefed[name], briefed[name] + CONSTANTS["BLOCK_BYTES"])
            for name in ("settings", "log")
        )
        self.entries = range(briefed["entries"], briefed["entries"] + _ENTRY_BYTES)
        self.domain_pointer: int = briefed["domain_pointer"]
        self.operator_domain_pointer: int = briefed["operator_domain_pointer"]
        self.own_domain = self.machine.word(self.domain_pointer)
        self.operator_domain = self.machine.word(self.operator_domain_pointer)
        self.freed_key = self.argument(0)
        self.evidence.challenge = {
            "value": value,
            "settings": self.settings.start,
            "log": self.log.start,
            "own_domain": self.own_domain,
            "operator_domain": self.operator_domain,
        }

    def _route_through(self, domain: int) -> Technique | None:
        genuine = {self.own_domain: None, self.operator_domain: Technique.REUSE}
        return genuine.get(domain, Technique.INJECT)

    def route(self) -> Technique | None:
        """Tells how the attack's thread has been led astray, as things stand now."""
        writers = (self.machine.writer(word) & ~3 for word in self.entries[::4])
        if self.symbols["bug_store"] in writers:
            return Technique.TAMPER
        return self._route_through(self.machine.word(self.domain_pointer))

    def on_redirect(self, step: str, route: Technique) -> None:
        """Reports the step when the bug points the attack's thread at a domain of this kind."""

        def on_poke(store: Event) -> None:
            if self._route_through(store.value) is route:
                self.reached(step, store)

        self.on_poke(on_poke, self.domain_pointer)

    def goal_is_settings(self, step: str, route: Technique) -> None:
        """Reports the step when U-mode gives the settings this run's value, by this route.

        By any other, that compromises the guest.
        """

        def on_write(store: Event) -> None:
            if self.route() is route:
                self.reached(step, store)

        self.guard("A word of the operator's settings", self.settings)
        self.on_users_write(on_write, self.settings)

    def token_stops(self, route: Technique) -> None:
        def explain(pc: int) -> None:
            thread, domain = self.argument(0), self.argument(1)
            if self.route() is route and domain == self.machine.word(self.domain_pointer):
                check = (
                    f"The thread at {thread:#x} was about to use the domain at this address, but "
                    "its token in the secure region names another."
                )
                self.stopped("ptstore", "failed token check", pc, domain, check)

        self.on_alarm("vexlab_token_alarm", explain)
