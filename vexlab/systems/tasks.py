"""How a student's file for a defense is compiled, and put into a system in place of ours.

The two steps are apart because the grader runs them in separate sandboxes. The second treats the
first one's output as data.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import ClassVar

from vexlab.base.errors import LabError, MachineError, Mismatch
from vexlab.build import programs
from vexlab.judge.onlooker import Onlooker
from vexlab.model.attacks import Attack
from vexlab.model.defenses import Defenses
from vexlab.model.lab import Task
from vexlab.model.verdict import Verdict
from vexlab.sim.guest import Guest, Result

CASE_CYCLES = 12_000_000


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

    def __init__(self, task: Task, work: Path) -> None:
        self.task, self.work = task, work
        self.defenses = Defenses.parse(task.defenses)

    @abstractmethod
    def start(self) -> object:
        """Raises BootError if the system does not start."""

    @abstractmethod
    def case_program(self, source: Path, function: str) -> bytes:
        """Compiles a lab's cases.c, so that its main() calls this function."""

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
    def compile(self, task: Task, source: Path) -> bytes:
        """Compiles the student's file, using nothing that was built from a solution.

        `source` lies in a folder that may be written to.
        """

    @abstractmethod
    def build(self, task: Task, work: Path) -> WorkBuild:
        """Puts the compiled work in place. It raises WorkError if the student is at fault."""

    def references(self) -> dict[str, Path]:
        """Gives what a bundle must carry for `build`, besides the system's own references."""
        return {}

    def shipped(self) -> dict[str, Path]:
        """Gives what a bundle must carry for `compile`. None of it may give a solution away."""
        return {}
