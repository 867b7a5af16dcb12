"""One task of a lab, as its manifest describes it. See docs/writing-labs.md."""

import itertools
import re
from pathlib import Path

import msgspec
from msgspec.structs import replace

from vexlab.base.paths import SOURCES
from vexlab.model import attacks, editions
from vexlab.model.defenses import NONE
from vexlab.model.editions import Edition
from vexlab.model.levels import FIRST, Level
from vexlab.model.manifests import Amount, Count, Table
from vexlab.model.variation import Variation

HANDOUT = "handout.md"
# The programs that a task's cases may run.
CASE_PROGRAMS = ("cases.c", "direct_calls.c")
# How the name of a flawed defense's file begins.
FLAWED = "flawed"


class Mistake(Table, frozen=True):
    """A common error. It is recognised when all of its signs are there."""

    name: str
    explain: str
    # Text of the solution, and what replaces it to make this mistake. A bundle has neither.
    edit: list[str]
    failed: list[str] = []
    passed: list[str] = []
    says: str = ""

    def __post_init__(self) -> None:
        if len(self.edit) not in (0, 2):
            raise ValueError("`edit` must be the solution's text, and then what replaces it")
        try:
            re.compile(self.says)
        except re.error as error:
            raise ValueError(f"`says` is not a regular expression: {error}") from error


class Flawed(Table, frozen=True):
    """Where the defense goes that a task gives the student to break."""

    kind: str
    source: str


class DescribedTask(Table, frozen=True):
    name: str
    title: str
    kind: str
    source: str
    points: Amount
    hints: list[str]
    starter: dict[str, str]
    mistakes: list[Mistake] = msgspec.field(default_factory=list, name="mistake")
    defenses: str = NONE
    attack: str | None = None
    next_defenses: str | None = None
    # A file of the lab's own, which stands in for `source`.
    solution: str | None = None
    # Sources of ours that would give its answer away, and that a bundle therefore lacks.
    withheld: list[str] = []
    # Only a bundle has this.
    variation: Variation | None = None


class FurtherTask(DescribedTask, frozen=True, kw_only=True):
    """The keys that only a task.toml has."""

    format: Count = 1
    level: Level = FIRST
    hours: Amount = 0
    reading: list[str] = []
    # Each student gets one of the designs, and one value for each of the draws.
    designs: list[dict[str, str]] = msgspec.field(default_factory=list, name="design")
    draws: dict[str, editions.Draw] = msgspec.field(default_factory=dict, name="draw")
    flawed: Flawed | None = None
    # Whether its cases also run functions of the first level's cases.c.
    uses_labs_cases: bool = False


class Task(FurtherTask, frozen=True, kw_only=True):
    folder: Path
    # Whose edition this is, if the task has any.
    student: str = editions.EXAMPLE

    @property
    def edition(self) -> Edition | None:
        if not self.designs:
            return None
        return editions.draw(self.source, self.student, self.designs, self.draws)

    def for_student(self, student: str) -> "Task":
        return replace(self, student=student)

    def one_of_each_design(self) -> list["Task"]:
        """Gives an edition for each of the designs, or the task itself if it has none."""
        examples = (self.for_student(f"{editions.EXAMPLE}{n}") for n in itertools.count(1))
        by_design: dict[int, Task] = {}
        while len(by_design) < len(self.designs):
            if edition := (one := next(examples)).edition:
                by_design.setdefault(edition.number, one)
        return [by_design[number] for number in sorted(by_design)] or [self]

    def as_in(self, work: str) -> "Task":
        """Gives the edition that a student's file names."""
        return self.for_student(editions.named_in(work)) if self.designs else self

    def fill(self, text: str) -> str:
        return edition.fill(text) if (edition := self.edition) else text

    @property
    def handout_file(self) -> str:
        """Gives the name of the task's handout in a workspace."""
        return "README.md" if self.level == FIRST else f"{self.name}.md"

    @property
    def handout(self) -> str:
        """Gives the handout of a task above the first level."""
        return self.fill((self.folder / HANDOUT).read_text(encoding="utf-8-sig"))

    @property
    def flawed_defense(self) -> "Task | None":
        """Describes the defense to be broken as a task, whose solution is this edition's source."""
        if not (self.flawed and (edition := self.edition)):
            return None
        file = f"{FLAWED}-{edition.number}{Path(self.flawed.source).suffix}"
        where = msgspec.structs.asdict(self.flawed)
        return replace(self, solution=file, designs=[], starter={}, **where)

    @property
    def in_words(self) -> str:
        """Names the file of a defense that is built into a system."""
        return "the flawed defense" if self.flawed else f"your {self.file}"

    @property
    def case_files(self) -> list[Path]:
        if self.kind == "attack" and self.level != FIRST:
            return []
        return [self.cases_file] * (self.kind != "attack") + self.case_programs

    @property
    def case_programs(self) -> list[Path]:
        """Lists the C files of its cases. A further level has its own, and may use the lab's."""
        if self.level == FIRST:
            files = [self.folder / name for name in CASE_PROGRAMS]
        else:
            files = [self.cases_file.with_suffix(".c")]
            files += [self.folder.parent / CASE_PROGRAMS[0]] * self.uses_labs_cases
        return [file for file in files if file.exists()]

    @property
    def reference(self) -> Path:
        """Gives the path of the solution."""
        return self.folder / self.solution if self.solution else SOURCES / self.source

    @property
    def file(self) -> str:
        """Gives the name of the task's file in a workspace."""
        return self.reference.name

    @property
    def cases_file(self) -> Path:
        """Gives the path of a defense's or a worksheet's cases."""
        return self.folder / f"{self.name}_cases.py"

    @property
    def has_attack(self) -> bool:
        """Tells whether the task is an attack, or is shown against one."""
        return self.kind == "attack" or self.attack is not None

    def judged_attack(self) -> attacks.Attack:
        """Finds the attack that the task names, or else the one beside its solution."""
        if self.attack:
            return attacks.find(self.attack)
        return attacks.load(self.reference.with_name(attacks.MANIFEST))

    def varied_attack(self) -> attacks.Attack:
        """Gives that attack as the student's edition or the course varies it."""
        if edition := self.edition:
            return self.judged_attack().in_edition(edition)
        return replace(self.judged_attack(), variation=self.variation)
