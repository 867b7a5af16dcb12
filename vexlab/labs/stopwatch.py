"""Times the calls of a function in the guest, on the probe, so that code needs no change."""

from collections.abc import Callable

from vexlab.base.errors import Mismatch
from vexlab.model.riscv import Register
from vexlab.sim.events import Event, Kind
from vexlab.sim.guest import Guest


class Stopwatch:
    """Times each call that begins while `counts()`. The function must not sleep or recurse."""

    def __init__(
        self, guest: Guest, function: str, counts: Callable[[], bool] = lambda: True
    ) -> None:
        self.function, self._machine, self._counts = function, guest.machine, counts
        # The cycles of all calls together, and of each one that no interrupt made longer.
        self.total = 0
        self._undisturbed: list[int] = []
        self._returns_to: int | None = None
        self._watched: set[int] = set()
        self._began = self._interrupts = 0
        if function not in guest.symbols:
            raise Mismatch(f"there is no function {function}()")
        guest.on_call(function, self._on_entry)

    @property
    def is_running(self) -> bool:
        return self._returns_to is not None

    @property
    def times(self) -> list[int]:
        if not self._undisturbed:
            raise Mismatch(f"no call of {self.function}() could be timed")
        return self._undisturbed

    def _on_entry(self, _entry: Event) -> None:
        # A loop may begin at the function's first instruction.
        if self.is_running or not self._counts():
            return
        self._returns_to = self._machine.register(Register.RA)
        self._began, self._interrupts = self._machine.cycles, self._machine.counters().interrupts
        if self._returns_to not in self._watched:
            self._watched.add(self._returns_to)
            self._machine.watch(Kind.RETIRE, self._on_return, pc=self._returns_to)

    def _on_return(self, back: Event) -> None:
        if back.pc == self._returns_to:
            self._returns_to, cycles = None, self._machine.cycles - self._began
            self.total += cycles
            if self._machine.counters().interrupts == self._interrupts:
                self._undisturbed.append(cycles)
