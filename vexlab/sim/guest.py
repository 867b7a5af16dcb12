"""What the guests of all systems share: a machine with a kernel on it, which runs and stops."""

import copy
import hashlib
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import ClassVar, Self

from vexlab.base.errors import LabError
from vexlab.build.c_types import Layout
from vexlab.model.riscv import ACCESS_FAULTS, SATP_SV32, Cause, Csr, Privilege
from vexlab.sim import paging
from vexlab.sim.elf import program_from
from vexlab.sim.events import Event, Kind
from vexlab.sim.host_port import HostPort
from vexlab.sim.machine import Callback, Channel, Machine
from vexlab.sim.symbols import Symbols

PROGRAM_PATH = "/tmp/program"

# A compiled program, or the path of a C file or an ELF file.
Program = bytes | str | os.PathLike[str]


class Ending(Enum):
    EXITED = "the program ended"
    PANIC = "the kernel panicked"
    STUCK = "the kernel cannot fetch its own trap handler"
    HALTED = "the machine halted"
    DEADLOCK = "there is a deadlock: every thread sleeps, and nothing is left that could wake one"
    RESET = "the SoC was reset, by its watchdog or by software"
    LIMIT = "the cycle limit was reached"
    STOPPED = "the run was stopped"


@dataclass(frozen=True)
class Result:
    """How a run in a guest ended, and what the program printed."""

    ending: Ending
    # As a shell gives it: the exit code, or 128 plus the signal. None unless the program ended.
    status: int | None
    stdout: bytes
    stderr: bytes


@dataclass(frozen=True)
class Area:
    """A range of physical memory. `kind` chooses its colour in a report."""

    name: str
    kind: str
    start: int
    end: int


def seeded_bytes(seed: int, purpose: str, size: int) -> bytes:
    """Draws bytes that depend only on the seed and on what they are for."""
    return hashlib.shake_128(f"vexlab {purpose} {seed}".encode()).digest(size)


def c_strings(strings: Sequence[str]) -> bytes:
    return b"".join(os.fsencode(string) + b"\0" for string in strings)


def bytes_of(program: Program) -> bytes:
    return program if isinstance(program, bytes) else program_from(Path(program))


# While this is set, a new guest notes its machine's inputs, and is passed to it before it is freed.
recorder: ContextVar[Callable[["Guest"], object] | None] = ContextVar("recorder", default=None)


class Guest(ABC):
    """Use it in a `with` statement, which frees the machine."""

    has_page_tables: ClassVar[bool] = True
    has_transient_window: ClassVar[bool] = False
    # A function of the kernel's counts as called only in one of these modes.
    kernel_modes: ClassVar[Sequence[Privilege]] = tuple(Privilege)
    # The traps that are worth a look in a run that went wrong.
    notable_traps: ClassVar[Sequence[Cause]] = (
        *ACCESS_FAULTS,
        Cause.ILLEGAL_INSTRUCTION,
        Cause.SOFTWARE_CHECK,
    )

    def __init__(self, machine: Machine, symbols: Symbols) -> None:
        self.machine, self.symbols = machine, symbols
        # If set, output goes here as it is written, and not into the result.
        self.write_output: Callable[[Channel, bytes], object] | None = None
        self._ending = Ending.HALTED
        self._recorder = recorder.get()
        if self._recorder:
            machine.inputs = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._recorder:
            self._recorder(self)
        self.machine.__exit__(*error)

    def on_machine(self, machine: Machine) -> Self:
        """Gives a guest for looking at another machine, which repeats this one's run."""
        other = copy.copy(self)
        other.machine = machine
        return other

    @property
    def ending(self) -> Ending:
        """Says why the guest was last stopped."""
        return self._ending

    def on_call(self, function: str, callback: Callback) -> int:
        """Calls back at the first instruction of one of the kernel's functions."""
        pc = self.symbols[function]
        return self.machine.watch(Kind.RETIRE, callback, pc=pc, privileges=self.kernel_modes)

    def stop(self, ending: Ending = Ending.STOPPED) -> None:
        self._ending = ending
        self.machine.stop()

    def resume(self, limit: int | None = None) -> Result:
        """Runs until the program ends, the machine stops, or `limit` more cycles have passed."""
        self._ending = Ending.HALTED
        in_time = self.machine.run(limit)
        return self._result(self._ending if in_time else Ending.LIMIT)

    def run_to(self, function: str, limit: int | None = None) -> Result:
        """Resumes, and ends with STOPPED if the kernel calls this function."""
        watch = self.on_call(function, lambda _entry: self.stop())
        result = self.resume(limit)
        self.machine.unwatch(watch)
        return result

    def in_words(self, result: Result) -> str:
        """Says why a run ended."""
        status = "" if result.status is None else f" with status {result.status}"
        return result.ending.value + status

    def translate(self, virtual: int, privilege: int) -> int | None:
        """Finds where an address leads now, for code that runs in this mode."""
        is_paging = bool(self.machine.csr(Csr.SATP) & SATP_SV32)
        if virtual in self.machine.ram and (privilege == Privilege.MACHINE or not is_paging):
            return virtual
        root = paging.loaded_root(self.machine)
        return paging.translate(self.machine, root, virtual) if is_paging else None

    def physical(self, kernel_address: int) -> int:
        """Converts an address in the kernel's own view of RAM."""
        return kernel_address

    def system_symbols(self) -> dict[Privilege, Symbols]:
        """Gives the symbols of the code that runs in each mode above a program's."""
        return {Privilege.SUPERVISOR: self.symbols, Privilege.MACHINE: self.symbols}

    def source_folders(self) -> list[Path]:
        """Lists where a debugger should look for sources that have no absolute path."""
        return []

    def type_files(self) -> list[Path]:
        """Lists the files that describe types which the kernel's own ELF file leaves out."""
        return []

    @abstractmethod
    def memory_areas(self) -> list[Area]:
        """Says what lies where in RAM, from the lowest address up."""

    @abstractmethod
    def console(self) -> str:
        """Gives what the kernel has said since the last call, a panic's message included."""

    def panic_message(self) -> str:
        """Gives the lines in which a kernel that has just panicked says why."""
        return self.console().strip()

    @abstractmethod
    def _result(self, ending: Ending) -> Result: ...


class ProgramGuest(Guest):
    """A guest that runs ordinary programs, whose standard streams are on the host port."""

    # Whether a program can be sent a signal, and waits for input without stopping the machine.
    takes_interrupts: ClassVar[bool] = False

    def __init__(self, machine: Machine, symbols: Symbols, question: Layout) -> None:
        super().__init__(machine, symbols)
        self.port = HostPort(machine, question)
        # The signal that killed the last program, or 0. A status of 139 may also be its own.
        self.fatal_signal = 0
        self.read_stdin: Callable[[], bytes] = bytes
        machine.on_input_wanted = self._supply_input
        machine.on_output = self._take_output

    @abstractmethod
    def run_program(
        self, program: Program, arguments: Sequence[str] = (), *, limit: int | None = None
    ) -> Result:
        """Runs a program to its end, or for `limit` cycles."""

    def run(self, arguments: str | Sequence[str], *, limit: int | None = None) -> Result:
        """Runs one of the guest's own commands, if it has any."""
        raise LabError("This guest has no shell and no commands.", "Use run_program().")

    @abstractmethod
    def draw_targets(self, seed: int) -> object:
        """Gives the next program a briefing and a victim, as an attack has."""

    @property
    def user_task(self) -> int:
        """Gives a number that tells the running thread from the others. It works in U-mode."""
        return paging.loaded_root(self.machine)

    def on_task_end(self, callback: Callable[[int, int], object]) -> None:
        """Calls back with a thread and the signal that ends it or 0, if this kernel can tell."""

    def use_terminal(self) -> None:
        """Tells the kernel, before the program starts, that standard input is a terminal."""

    def send_signal(self, signal: int) -> None:
        """Sends the running program a signal, if this kernel `takes_interrupts`."""

    def end_stack(self) -> None:
        """Lets the running program's stack grow no further, if this kernel `takes_interrupts`."""

    def _supply_input(self, request: Event) -> None:
        if request.number == Channel.STDIN:
            self.machine.send(Channel.STDIN, self.read_stdin())

    def _take_output(self, flush: Event) -> None:
        channel = Channel(flush.number)
        if channel is Channel.JOB:
            self.stop(Ending.EXITED)
        elif channel is Channel.QUESTIONS:
            self.port.answer()
        elif self.write_output:
            self.write_output(channel, self.machine.receive(channel))

    def _result(self, ending: Ending) -> Result:
        status = None
        if ending is Ending.EXITED:
            wait_status = int.from_bytes(self.machine.receive(Channel.JOB)[:2], "little")
            self.fatal_signal = wait_status & 0x7F
            status = 128 + self.fatal_signal if self.fatal_signal else wait_status >> 8
        return Result(ending, status, *map(self.machine.receive, (Channel.STDOUT, Channel.STDERR)))
