"""What the rules can do in either guest of the microcontroller: the service's, or Zephyr's."""

from collections.abc import Callable

from vexlab.judge.base_scene import BaseScene
from vexlab.judge.guarded_memory import GuardedMemory
from vexlab.judge.onlooker import Onlooker
from vexlab.judge.trial_record import Record
from vexlab.model.riscv import Privilege, Register
from vexlab.sim.events import Event, Kind
from vexlab.sim.machine import ANY, Callback, Span
from vexlab.systems.mcu.guest import McuGuest


class McuBaseScene(BaseScene):
    guest: McuGuest
    bug_functions = ("bug_load", "bug_store")

    def __init__(self, record: Record, guest: McuGuest, onlooker: Onlooker, value: int) -> None:
        super().__init__(record, guest, onlooker)
        self.value = self.wanted_value(value)

    def argument(self, index: int) -> int:
        return self.machine.register(Register.A0 + index)

    def on_entry(self, function: str, callback: Callback) -> None:
        self.guest.on_call(function, callback)

    def on_peek(self, callback: Callback, place: int) -> None:
        self.machine.watch(Kind.LOAD, callback, pc=self.symbols["bug_load"], physical=place)

    def on_poke(self, callback: Callback, place: Span = ANY) -> None:
        self.machine.watch(Kind.STORE, callback, pc=self.symbols["bug_store"], physical=place)

    def guard(self, name: str, addresses: range) -> None:
        """Reports the guest as compromised once any of these words holds this run's value."""
        GuardedMemory(self, name, addresses, self.value, lambda: addresses.start).watch()

    def stopped(self, defense: str, event: str, pc: int, address: int, check: str) -> None:
        """Records a stopping event. With no MMU, its virtual and physical address are one."""
        self.stopped_by(defense, event, pc, address, address, check)

    def on_alarm(self, function: str, callback: Callable[[int], None]) -> None:
        """Calls back with the address of the calling instruction."""
        self.on_entry(function, lambda _entry: callback(self.machine.register(Register.RA) - 4))

    def on_users_write(self, callback: Callback, place: range) -> None:
        """Calls back when U-mode stores this run's value there."""
        self.machine.watch(
            Kind.STORE, callback, physical=place, value=self.value, privileges=[Privilege.USER]
        )

    def goal_is_freed_key(self, log: range, key: int, given: str, written: str) -> None:
        """Reports one step when the log's freed key is handed out, and one when it is used."""

        def on_write(store: Event) -> None:
            # Opening the key with wrpkr alone is another attack, which needs no freed key.
            if store.key == key and self.has_reached(given):
                self.reached(written, store)

        def on_passed_over(pc: int) -> None:
            if self.argument(0) == key:
                check = (
                    f"Key {key} was freed, but the PMP entry of the log at this address still "
                    "has it. The allocator will not hand it out until the log is detached."
                )
                self.stopped("sealpk", "key passed over", pc, log.start, check)

        self.guard("The operator's log", log)
        self.machine.watch(
            Kind.KEY_WRITE,
            lambda write: self.reached(given, write),
            number=key,
            pc=self.symbols.extent("mcu_key_alloc"),
        )
        self.on_users_write(on_write, log)
        self.on_alarm("mcu_key_passed_over", on_passed_over)
