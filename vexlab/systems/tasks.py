"""How a student's file for a defense is compiled, and put into a system in place of ours.

The two steps are apart because the grader runs them in separate sandboxes. The second treats the
first one's output as data.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from vexlab.base.errors import LabError, MachineError, Mismatch
from vexlab.build import programs
from vexlab.judge.onlooker import Onlooker
from vexlab.model.attacks import Attack
from vexlab.model.defenses import Defenses
from vexlab.model.task import Task
from vexlab.model.verdict import Verdict
from vexlab.sim.guest import Guest, ProgramGuest, Result

CASE_CYCLES = 12_000_000


@dataclass(frozen=True)
class Viewing:
    """What a build needs so that it can be looked into. These change none of its runs."""

    debug_information: bool = False
    waves: bool = False


UNVIEWED = Viewing()


class WorkError(Exception):
    """The student's file does not build. Any other error in a check is not the student's."""


@contextmanager
def blaming_the_work() -> Iterator[None]:
    """Turns a failed build in the block into the student's error."""
    try:
        yield
    except MachineError:
        raise
    except LabError as error:
        raise WorkError(error.cause) from error


def compile_object(source: Path, *command: object) -> bytes:
    return programs.run_compiler(source, lambda output: [*command, "-c", source, "-o", output])


def expect_success(result: Result, guest: Guest) -> None:
    """Raises Mismatch, with the program's last words, unless it exited with status 0."""
    if result.status != 0:
        said = result.stderr.decode(errors="replace") + guest.console()
        raise Mismatch(" ".join([f"{guest.in_words(result)}.", *said.splitlines()[:4]]))


class WorkBuild(ABC):
    """A system with the student's work in it. The file `work` must last as long as this does."""

    # The name of the system that the work is in.
    system: ClassVar[str]

    def __init__(self, task: Task, work: Path, viewing: Viewing) -> None:
        self.task, self.work, self.viewing = task, work, viewing
        self.defenses = Defenses.parse(task.defenses)
        # With debug information: the last case's program, as a debugger wants it.
        self.program_with_symbols: bytes | None = None

    @abstractmethod
    def start(self) -> object:
        """Raises BootError if the system does not start."""

    @abstractmethod
    def _program(self, source: Path, options: Sequence[str]) -> Path: ...

    def case_program(self, source: Path, function: str) -> bytes:
        """Compiles a lab's cases.c, so that its main() calls this function."""
        chosen = f"-DCHOSEN={function}"
        if self.viewing.debug_information:
            self.program_with_symbols = self._program(source, [chosen, "-g"]).read_bytes()
        return self._program(source, [chosen]).read_bytes()

    def guest(self, seed: int = 0) -> ProgramGuest:
        """Gives a new guest that is ready to run a program."""
        raise LabError(f"The {self.system} system runs only attacks.", "Use `vexlab attack`.")

    def compiler(self) -> Path | None:
        """Gives the compiler whose programs have the work in them, if that is where it goes."""
        return None

    def core(self) -> Path | None:
        """Gives the core's Verilog, if the work is in that."""
        return None

    @abstractmethod
    def run_case(self, program: bytes, seed: int) -> None:
        """Raises Mismatch unless the program exits with status 0."""

    @abstractmethod
    def trial(
        self, attack: Attack, program: bytes, seed: int, onlooker: Onlooker | None = None
    ) -> Verdict:
        """Judges a program against the student's defense."""


class TaskKind(ABC):
    """What a task's `kind` stands for."""

    # The name under which the compiled work is handed to `build`.
    compiled_name: ClassVar[str] = "work.o"

    def compiler_options(self, task: Task) -> list[str]:
        """Gives the options that an editor needs for a task in C."""
        return []

    @abstractmethod
    def compile(self, task: Task, source: Path, debug: bool = False) -> bytes:
        """Compiles the student's file, using nothing that was built from a solution.

        `source` lies in a folder that may be written to.
        """

    @abstractmethod
    def build(self, task: Task, work: Path, viewing: Viewing = UNVIEWED) -> WorkBuild:
        """Puts the compiled work in place. It raises WorkError if the student is at fault."""

    def likely_causes(self, work: str, trouble: str) -> dict[str, str]:
        """Explains, by their names, the slips that anyone new to this kind's language makes."""
        return {}

    def references(self) -> dict[str, Path]:
        """Gives what a bundle must carry for `build`, besides the system's own references."""
        return {}

    def shipped(self) -> dict[str, Path]:
        """Gives what a bundle must carry for `compile`. None of it may give a solution away."""
        return {}

    def in_place_of_sources(self) -> dict[str, Path]:
        """Gives folders for prebuilt/, with which `compile` reads no earlier solution."""
        return {}
