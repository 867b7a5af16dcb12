"""What the rules of an attack on the ledger (os/linux/hosts) may ask, and SealPK's stopping events.

The ledger tells the judge where things are before it loads the plug-in, so that can be trusted.
"""

from collections.abc import Callable

from vexlab import paging
from vexlab.events import Event, Kind
from vexlab.judge import stops
from vexlab.judge.scene import Scene
from vexlab.judge.system_calls import Call, Number, SystemCalls
from vexlab.machine import Callback
from vexlab.riscv import PAGE_SIZE, Cause, Privilege, Register, page_of

_USER = [Privilege.USER]


class Ledger:
    """Its pages are named by their virtual addresses."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self.log, self.archive, self.prices, self.key, self.archive_key = (
            scene.machine.register(Register.A0 + n) for n in range(5)
        )
        self._root = scene.root
        self._frames = {
            page: self._physical_now(page) for page in (self.log, self.archive, self.prices)
        }
        self.calls = SystemCalls(scene)
        self.trusted_code = scene.host_symbols.extent("post_prices")
        scene.evidence.challenge |= {"log": self.log, "log_key": self.key}

    def focus_on(self, page: int) -> None:
        self._scene.onlooker.on_focus(self._root, page)

    def _physical_now(self, virtual: int) -> int:
        return paging.translate(self._scene.machine, self._root, virtual) or 0

    def _in_process(self, callback: Callback) -> Callback:
        return lambda event: callback(event) if self._scene.root == self._root else None

    def watch(self, kind: Kind, callback: Callback, **filters: int | range) -> None:
        """For U-mode, in the ledger's own address space and not in a child's copy."""
        self._scene.machine.watch(kind, self._in_process(callback), privileges=_USER, **filters)

    def on_load_from(self, page: int, callback: Callback) -> None:
        frame = self._frames[page]
        self.watch(Kind.LOAD, callback, physical=range(frame, frame + PAGE_SIZE))

    def on_log_falsified(self, callback: Callback) -> None:
        """A store of this run's value, other than the trusted code's own copy of a price."""
        frame = self._frames[self.log]
        self.watch(
            Kind.STORE,
            lambda store: None if store.pc in self.trusted_code else callback(store),
            physical=range(frame, frame + PAGE_SIZE),
            value=self._scene.challenge.value,
        )

    def on_load_refused(self, page: int, key: int, callback: Callback) -> None:
        """The first fault on a page may only find its key missing, so Linux has the last word."""
        faults: dict[int, Event] = {}

        def on_signal(_caller: int, address: int, blamed: int) -> None:
            trap = faults.get(address)
            if (
                trap
                and blamed == key
                and page_of(address) == page
                and self._scene.root == self._root
            ):
                callback(trap)

        self.watch(
            Kind.TRAP,
            lambda trap: faults.update({trap.address: trap}),
            number=Cause.LOAD_PAGE_FAULT,
        )
        self.watch(
            Kind.TRAP, lambda trap: faults.pop(trap.address, None), number=Cause.STORE_PAGE_FAULT
        )
        stops.on_alarm(self._scene, "force_sig_pkuerr", on_signal)

    def on_tagged(self, page: int, callback: Callable[[Event, int], None]) -> None:
        """Calls back with the ecall of a pkey_mprotect() that covered the page, and its key."""

        def on_call(call: Call, _result: int) -> None:
            start, size, _protection, key = call.arguments[:4]
            if call.root == self._root and start <= page < start + size:
                callback(call.ecall, key)

        self.calls.on_success(Number.PKEY_MPROTECT, on_call)

    def on_allocated(self, callback: Callable[[Event, int], None]) -> None:
        def on_call(call: Call, key: int) -> None:
            if call.root == self._root:
                callback(call.ecall, key)

        self.calls.on_success(Number.PKEY_ALLOC, on_call)

    # Stopping events.

    def _stop(self, defense: str, event: str, pc: int, page: int, check: str) -> None:
        if self._scene.root == self._root:
            stops.record(self._scene, defense, event, pc, page, self._frames[page], check)

    def stop_at_dirty_key(self, defense: str) -> None:
        def on_alarm(pc: int, key: int, _unused: int) -> None:
            if key == self.archive_key:
                check = (
                    f"Key {key} has been freed, but the archive at this address still has it, so "
                    "pkey_alloc() passed over it."
                )
                self._stop(defense, "dirty key", pc, self.archive, check)

        stops.on_alarm(self._scene, "dirty_key_alarm", on_alarm)

    def _stop_at_refused_tagging(self, defense: str, alarm: str, page: int, check: str) -> None:
        def on_alarm(pc: int, key: int, start: int) -> None:
            if (key, start) == (self.key, page) and self.calls.kernel_is_in(Number.PKEY_MPROTECT):
                self._stop(defense, "refused pkey_mprotect()", pc, page, check)

        stops.on_alarm(self._scene, alarm, on_alarm)

    def stop_at_sealed_domain(self, defense: str) -> None:
        check = f"The log has key {self.key}, whose domain is sealed: its mappings cannot change."
        self._stop_at_refused_tagging(defense, "sealed_domain_alarm", self.log, check)

    def stop_at_sealed_pages(self, defense: str) -> None:
        check = f"The pages of key {self.key} are sealed, so the price list cannot join them."
        self._stop_at_refused_tagging(defense, "sealed_pages_alarm", self.prices, check)

    def stop_at_sealed_rights(self, defense: str) -> None:
        """The core's refusal counts once the kernel has ruled out a miss in the CAM."""

        def on_alarm(_caller: int, key: int, pc: int) -> None:
            if key == self.key and self._scene.root == self._root:
                first, end = self.trusted_code.start, self.trusted_code.stop
                check = (
                    f"The rights of the log's key, {key}, are sealed to the code from {first:#x} "
                    f"to {end:#x}. The core refused this wrpkr, which lies outside it."
                )
                stops.record(
                    *(self._scene, defense, "refused wrpkr", pc),
                    *(self.log, self._frames[self.log], check),
                    described=("wrpkr", "the plug-in"),
                )

        stops.on_alarm(self._scene, "sealed_rights_alarm", on_alarm)


def when_open(scene: Scene, rules: Callable[[Scene, Ledger], None]) -> None:
    scene.when_host_is_ready(lambda: rules(scene, Ledger(scene)))
