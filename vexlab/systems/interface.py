"""What a system offers to the rest of the tool, which never asks for one by its name."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from vexlab.base import prebuilt
from vexlab.base.errors import LabError
from vexlab.build import programs
from vexlab.build.soc import MemoryMap
from vexlab.judge.onlooker import Onlooker
from vexlab.judge.trial import Trial
from vexlab.model.attacks import Attack
from vexlab.model.defenses import Defenses
from vexlab.model.verdict import Verdict
from vexlab.sim import shown_sources
from vexlab.sim.guest import ProgramGuest
from vexlab.systems.tasks import TaskKind


@dataclass(frozen=True)
class BoardImage:
    """A file that a board's BIOS is sent, and its address in RAM."""

    name: str
    address: int
    contents: bytes

    @property
    def end(self) -> int:
        return self.address + len(self.contents)


@dataclass(frozen=True)
class AttackLibrary:
    """The attacks' library, for an ordinary program. It gets only the parts that it uses."""

    folders: Sequence[Path]
    archive: Path
    # A program that has this symbol expects a briefing.
    mark: str


class System(ABC):
    # As an attack's manifest gives it in `target`.
    name: ClassVar[str]
    # The kinds of lab task that put a student's file into this system, by their names.
    task_kinds: ClassVar[Mapping[str, TaskKind]]
    # The core's profile that it needs on an FPGA board, if it runs on one.
    board_profile: ClassVar[str | None] = None
    runs_programs: ClassVar[bool] = False
    has_shell: ClassVar[bool] = False

    def is_available(self) -> bool:
        """Tells whether its attacks belong in the matrix. Some need sources of the user's."""
        return True

    # Attacks.

    @abstractmethod
    def attack_options(self) -> list[str]:
        """Gives the compiler options that an editor needs to find an attack's headers."""

    @abstractmethod
    def compile_attack(self, source: Path, debug: bool = False) -> bytes:
        """Compiles a user's attack. It raises CompileError if that fails."""

    def compile_for(self, attack: Attack, source: Path, debug: bool = False) -> bytes:
        """Compiles a user's program with as much of the library as this attack allows."""
        return self.compile_attack(source, debug)

    @abstractmethod
    def own_attack(self, source: Path, options: Sequence[str] = ()) -> Path:
        """Compiles an attack of this project's, and caches it."""

    def check(self, attack: Attack) -> None:
        """Refuses the keys of a manifest that mean nothing on this system."""
        for key in ("host", "victim", "victim_command"):
            if getattr(attack, key):
                raise attack.manifest.error(key, f"The {self.name} system has no use for it")

    def enabled(self, defenses: Defenses) -> list[str]:
        """Lists the defenses that are on, as this system knows them."""
        return list(defenses.enabled)

    @abstractmethod
    def prepare(self, attack: Attack, defenses: Defenses) -> object:
        """Builds all that a trial needs. It refuses defenses that this system lacks."""

    @abstractmethod
    def trial(
        self, attack: Attack, program: bytes, defenses: Defenses, seed: int, waves: bool = False
    ) -> Trial[Any]:
        """Sets up one run. With `waves`, it uses a simulator that can record them."""

    def judge(
        self,
        attack: Attack,
        program: bytes,
        defenses: Defenses,
        seed: int,
        onlooker: Onlooker | None = None,
    ) -> Verdict:
        return self.trial(attack, program, defenses, seed).judge(onlooker)

    def reference_file(self, attack: Attack, defenses: Defenses, debug: bool = False) -> Path:
        """Gives the compiled reference of one of our attacks. A bundle has it prebuilt."""
        source, options = attack.reference_source(defenses), ["-g"] * debug
        name = attack.reference_name(defenses)
        return prebuilt.reference(name, lambda: self.own_attack(source, options))

    def reference_program(self, attack: Attack, defenses: Defenses, debug: bool = False) -> bytes:
        """Gives the program that comes in an attack's folder, compiled."""
        if attack.is_ours:
            program = self.reference_file(attack, defenses, debug).read_bytes()
            is_hidden = debug and shown_sources.solution_at(str(attack.reference_source(defenses)))
            # Debug information would say where the solution's file is.
            return programs.stripped(program, "--strip-debug") if is_hidden else program
        return self.compile_for(attack, attack.reference_source(defenses), debug)

    # Ordinary programs.

    def guest(self, defenses: Defenses, seed: int) -> ProgramGuest:
        """Gives a new guest that is ready to run a program."""
        raise LabError(f"The {self.name} system runs only attacks.", "Choose another system.")

    def attack_library(self) -> AttackLibrary:
        raise LabError(f"The {self.name} system runs only attacks.", "Choose another system.")

    def compiler(self, shadow_stack: str | None) -> Path | None:
        """Gives the compiler for programs with this form of shadow stack. None is the usual."""
        if shadow_stack:
            raise LabError(f"The {self.name} kernel has no shadow stack.", "Leave that option out.")
        return None

    # Bundles and boards.

    @abstractmethod
    def references(self) -> dict[str, Path]:
        """Gives the files that a bundle must carry, by the names that `prebuilt` is asked for."""

    def shipped(self) -> dict[str, Path]:
        """Gives what every bundle must carry for a compiler, in place of withheld sources."""
        return {}

    def references_for(self, defenses: Defenses) -> dict[str, Path]:
        """Gives the files that a bundle must carry besides those, to turn these defenses on."""
        return {}

    def board_images(
        self, memory_map: Callable[[], MemoryMap], defenses: Defenses, attack: str | None
    ) -> list[BoardImage]:
        """Gives what a board is sent. The BIOS starts the last image."""
        raise LabError(f"The {self.name} system does not run on a board.", "Choose another.")
