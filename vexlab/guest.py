"""A booted Linux, restored from its snapshot, and the jobs that its /init carries out."""

import hashlib
import os
import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, IntEnum
from typing import Self

from vexlab.build.boot import PANIC_MESSAGE_CYCLES, System
from vexlab.build.rootfs import STUDENT_UID
from vexlab.events import Event, Kind
from vexlab.machine import Channel, Machine
from vexlab.riscv import Cause, Csr, Privilege
from vexlab.symbols import KernelSymbols

PROGRAM_PATH = "/tmp/program"


class _JobKind(IntEnum):
    """Mirrors <vexlab/job.h>."""

    FILE = 0
    ENTROPY = 1
    VICTIM = 2
    ARM = 3
    RUN = 4
    RUN_ON_CONSOLE = 5


class Ending(Enum):
    EXITED = "the program ended"
    PANIC = "the kernel panicked"
    STUCK = "the kernel cannot fetch its own trap handler"
    HALTED = "the machine halted"
    LIMIT = "the cycle limit was reached"
    STOPPED = "the run was stopped"


@dataclass(frozen=True)
class Result:
    ending: Ending
    # As a shell gives it: the exit code, or 128 plus the signal. None unless the program ended.
    status: int | None
    stdout: bytes
    stderr: bytes


def seeded_bytes(seed: int, purpose: str, size: int) -> bytes:
    return hashlib.shake_128(f"vexlab {purpose} {seed}".encode()).digest(size)


def _strings(arguments: Sequence[str]) -> bytes:
    return b"".join(os.fsencode(argument) + b"\0" for argument in arguments)


class Guest:
    """Jobs are queued, and carried out in order at the next `run`."""

    def __init__(self, system: System, seed: int = 0) -> None:
        self.symbols = KernelSymbols(system.images.kernel)
        self.machine = machine = Machine(system.images.simulator)
        machine.restore(system.snapshot)

        self.read_stdin: Callable[[], bytes] = bytes
        # If set, output goes here as it is written, and not into the result.
        self.write_output: Callable[[Channel, bytes], object] | None = None
        self._ending = Ending.HALTED

        machine.on_input_wanted = self._supply_input
        machine.on_output = self._take_output
        machine.watch(Kind.RETIRE, lambda _: self.stop(Ending.PANIC), pc=self.symbols["panic"])
        # The last step of a halt, a power-off and a reboot, none of which this SoC can do.
        shutdown = self.symbols["syscore_shutdown"]
        machine.watch(Kind.RETIRE, lambda _: self.stop(Ending.HALTED), pc=shutdown)
        for cause in (Cause.FETCH_ACCESS_FAULT, Cause.FETCH_PAGE_FAULT):
            machine.watch(
                Kind.TRAP, self._on_fetch_fault, number=cause, privileges=[Privilege.SUPERVISOR]
            )
        self._queue(_JobKind.ENTROPY, seeded_bytes(seed, "kernel", 32))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.machine.__exit__(*error)

    def physical(self, kernel_address: int) -> int:
        """Linux maps RAM linearly, and its image comes first."""
        return kernel_address - self.symbols["_start"] + self.machine.ram.base

    def _queue(self, kind: _JobKind, body: bytes, uid: int = 0) -> None:
        self.machine.send(Channel.JOB, struct.pack("<3I", kind, uid, len(body)) + body)

    def add_file(self, path: str, contents: bytes) -> None:
        self._queue(_JobKind.FILE, _strings([path]) + contents)

    def start_victim(self, arguments: Sequence[str]) -> None:
        self._queue(_JobKind.VICTIM, _strings(arguments))

    def arm(self, target_choice: int, value: int, victim_word: int) -> None:
        self._queue(_JobKind.ARM, struct.pack("<4I", target_choice, value, victim_word, 0))

    def stop(self, ending: Ending = Ending.STOPPED) -> None:
        self._ending = ending
        self.machine.stop()

    def run(
        self,
        arguments: Sequence[str],
        *,
        uid: int = STUDENT_UID,
        on_console: bool = False,
        limit: int | None = None,
    ) -> Result:
        self._queue(
            _JobKind.RUN_ON_CONSOLE if on_console else _JobKind.RUN, _strings(arguments), uid
        )
        self._ending = Ending.HALTED
        ending = self._ending_after(self.machine.run(limit))

        status = None
        if ending is Ending.EXITED:
            wait_status = int.from_bytes(self.machine.receive(Channel.JOB)[:2], "little")
            signal = wait_status & 0x7F
            status = 128 + signal if signal else wait_status >> 8
        return Result(ending, status, *map(self.machine.receive, (Channel.STDOUT, Channel.STDERR)))

    def _ending_after(self, in_time: bool) -> Ending:
        return self._ending if in_time else Ending.LIMIT

    def run_program(
        self,
        program: bytes,
        arguments: Sequence[str] = (),
        *,
        uid: int = STUDENT_UID,
        limit: int | None = None,
    ) -> Result:
        self.add_file(PROGRAM_PATH, program)
        return self.run([PROGRAM_PATH, *arguments], uid=uid, limit=limit)

    def console(self) -> str:
        """What has appeared on the console since the last call, a panic's message included."""
        if self._ending is Ending.PANIC:
            self.machine.run(PANIC_MESSAGE_CYCLES)
        return self.machine.receive(Channel.CONSOLE).decode(errors="replace")

    def _supply_input(self, request: Event) -> None:
        if request.number == Channel.STDIN:
            self.machine.send(Channel.STDIN, self.read_stdin())

    def _take_output(self, flush: Event) -> None:
        channel = Channel(flush.number)
        if channel is Channel.JOB:
            self.stop(Ending.EXITED)
        elif self.write_output:
            self.write_output(channel, self.machine.receive(channel))

    def _on_fetch_fault(self, trap: Event) -> None:
        if trap.pc == self.machine.csr(Csr.STVEC):
            self.stop(Ending.STUCK)
