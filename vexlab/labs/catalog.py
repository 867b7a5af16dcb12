"""The labs: one folder each in labs/. docs/writing-labs.md describes their manifests."""

import re
import tomllib
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from vexlab import attacks
from vexlab.errors import LabError, unknown_name
from vexlab.paths import SOURCES
from vexlab.variation import Variation

LABS = SOURCES / "labs"


@dataclass(frozen=True)
class Mistake:
    """It is recognised when all of its signs are there. `edit` makes it from the solution."""

    name: str
    explain: str
    edit: list[str]
    failed: list[str] = field(default_factory=list)
    passed: list[str] = field(default_factory=list)
    says: str = ""


@dataclass(frozen=True)
class Task:
    folder: Path
    name: str
    title: str
    kind: str
    source: str
    points: int
    hints: list[str]
    starter: dict[str, str]
    mistakes: list[Mistake]
    defenses: str = "none"
    attack: str | None = None
    next_defenses: str | None = None
    # A file of the lab's own, which stands in for `source`.
    solution: str | None = None
    # Only in a bundle.
    variation: dict[str, int] | None = None

    @property
    def reference(self) -> Path:
        return self.folder / self.solution if self.solution else SOURCES / self.source

    @property
    def file(self) -> str:
        """Its name in a workspace."""
        return self.reference.name

    def judged_attack(self) -> attacks.Attack:
        """A lab may bring an exercise of its own that is judged as an attack is."""
        if self.attack:
            return attacks.find(self.attack)
        return attacks.load(self.reference.with_name("attack.toml"))

    def varied_attack(self) -> attacks.Attack:
        variation = Variation(**self.variation) if self.variation else None
        return replace(self.judged_attack(), variation=variation)


@dataclass(frozen=True)
class Lab:
    folder: Path
    number: int
    title: str
    hours: float
    prerequisites: list[str]
    tasks: list[Task]
    # Sources that the handout speaks of, from the project's root.
    reading: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def handout(self) -> str:
        return (self.folder / "handout.md").read_text(encoding="utf-8-sig")

    @property
    def task_sections(self) -> list[str]:
        """Cuts the handout at each `## Task` heading, and leaves out what is above the first."""
        return re.split(r"^## Task\b", self.handout, flags=re.MULTILINE)[1:]

    def task(self, name: str) -> Task:
        by_name = {task.name: task for task in self.tasks}
        if name.lower() not in by_name:
            raise unknown_name(f"task of the {self.name} lab", name, by_name)
        return by_name[name.lower()]


def load(manifest: Path) -> Lab:
    try:
        described = tomllib.loads(manifest.read_text(encoding="utf-8-sig"))
        tasks = []
        for task in described.pop("task"):
            mistakes = [Mistake(**mistake) for mistake in task.pop("mistake", [])]
            tasks.append(Task(manifest.parent, mistakes=mistakes, **task))
        return Lab(manifest.parent, tasks=tasks, **described)
    except (OSError, KeyError, TypeError, ValueError) as error:
        raise LabError(
            f"{manifest} is not a valid manifest: {error}", "See docs/writing-labs.md."
        ) from error


@cache
def all_labs() -> dict[str, Lab]:
    labs = sorted(map(load, LABS.glob("*/lab.toml")), key=lambda lab: lab.number)
    return {lab.name: lab for lab in labs}


def find(name: str) -> Lab:
    try:
        return all_labs()[name.lower()]
    except KeyError:
        raise unknown_name("lab", name, all_labs()) from None


def with_variation(attack: attacks.Attack) -> attacks.Attack:
    """As this bundle's course varies it, if it does."""
    tasks = (task for lab in all_labs().values() for task in lab.tasks if task.variation)
    return next((task.varied_attack() for task in tasks if task.attack == attack.name), attack)
