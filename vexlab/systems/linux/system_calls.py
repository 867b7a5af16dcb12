"""The guest's system calls and their results, as the probe sees them come and go."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum

from vexlab.model.riscv import Cause, Csr, Register
from vexlab.sim.events import Event, Kind
from vexlab.systems.linux.scene import LinuxScene

_SRET = 0x1020_0073
_ARGUMENTS = 6
_FIRST_ERROR = (1 << 32) - 4095


class Number(IntEnum):
    PKEY_MPROTECT = 288
    PKEY_ALLOC = 289


@dataclass(frozen=True)
class Call:
    number: int
    arguments: tuple[int, ...]
    ecall: Event
    root: int


class SystemCalls:
    def __init__(self, scene: LinuxScene) -> None:
        self._scene, self._machine = scene, scene.machine
        self._under_way: dict[int, Call] = {}
        self._listeners: list[tuple[int | None, Callable[[Call, int], None]]] = []

        leaving = scene.symbols.extent("ret_from_exception")[::4]
        sret = next(pc for pc in leaving if scene.machine.word(scene.physical(pc)) == _SRET)
        scene.machine.watch(Kind.TRAP, self._on_ecall, number=Cause.USER_ECALL)
        scene.machine.watch(Kind.RETIRE, self._on_sret, pc=sret)

    def on_success(self, number: Number | None, callback: Callable[[Call, int], None]) -> None:
        """Calls back with the call and its result. A number of None stands for any call."""
        self._listeners.append((number, callback))

    def kernel_is_in(self, number: Number) -> bool:
        """Tells whether the running task is in this call. It works in S-mode, from tp."""
        call = self._under_way.get(self._machine.register(Register.TP))
        return call is not None and call.number == number

    def _on_ecall(self, trap: Event) -> None:
        register = self._machine.register
        arguments = tuple(register(Register.A0 + n) for n in range(_ARGUMENTS))
        call = Call(register(Register.A7), arguments, trap, self._scene.root)
        self._under_way[self._scene.user_task] = call

    def _on_sret(self, _retire: Event) -> None:
        call = self._under_way.get(self._scene.user_task)
        if call is None or self._machine.csr(Csr.SEPC) != call.ecall.pc + 4:
            return
        del self._under_way[self._scene.user_task]
        result = self._machine.register(Register.A0)
        for number, callback in self._listeners:
            if number in (None, call.number) and result < _FIRST_ERROR:
                callback(call, result)
