"""A class's results, as results.json holds them. docs/grading.md describes each field."""

from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any

import msgspec

from vexlab.base.errors import LabError
from vexlab.labs.results import TaskResult

FORMAT = 1
BY_HAND = "Marked by the instructor."
LAB_BY_HAND = "The instructor set the lab's score."


class Status(StrEnum):
    GRADED = "graded"
    ABSENT = "absent"
    AMBIGUOUS = "ambiguous"
    REFUSED = "refused"
    GRADER_FAULT = "grader-fault"
    HELD = "held"
    UNMARKED = "unmarked"
    EXCUSED = "excused"


@dataclass
class TaskMark:
    task: str
    points: int | float
    # None, and never zero, if it could not be graded.
    score: float | None = None
    reason: str = ""
    sha256: str = ""
    seeds: list[int] = field(default_factory=list)
    images: list[str] = field(default_factory=list)
    result: TaskResult | None = None


@dataclass
class AnswerMark:
    question: str
    points: float
    answer: str
    # None until someone has marked it.
    score: float | None = None
    comment: str = ""


@dataclass
class Choice:
    reading: str
    score: float | None
    # The rows of the overrides that choose it, each by its columns.
    overrides: list[dict[str, str]]

    @property
    def as_text(self) -> str:
        rows = (", ".join(f"{k}={value}" for k, value in row.items()) for row in self.overrides)
        return "; and ".join(rows)


@dataclass
class Doubt:
    question: str
    choices: list[Choice]


@dataclass
class StudentResult:
    id: str
    name: str
    group: str
    tasks: list[TaskMark]
    status: Status = Status.GRADED
    score: float | None = None
    notes: list[str] = field(default_factory=list)
    submission: str = ""
    sha256: str = ""
    answers_sha256: str = ""
    submitted: str = ""
    days_late: int = 0
    penalty_percent: float = 0
    feedback_file: str = ""
    # Those of the notes that go into the feedback. The others may name other students.
    notes_for_student: list[str] = field(default_factory=list)
    answers: list[AnswerMark] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    # Where each of the lab's files was found.
    files: dict[str, str] = field(default_factory=dict)
    # Each file that was handed in and not graded, with the reason.
    unused: dict[str, str] = field(default_factory=dict)
    excused: bool = False
    # Nothing came, and the roster or the gradebook suggests that something did.
    absence_in_doubt: bool = False
    # It comes from an earlier run, since this one's download had nothing of theirs.
    kept: bool = False

    @property
    def label(self) -> str:
        return f"{self.name} ({self.id})"

    @property
    def written_score(self) -> float | None:
        """Adds up the answers' marks, once all that carry points have one."""
        scores = [answer.score for answer in self.answers if answer.points]
        return sum(filter(None, scores)) if scores and None not in scores else None

    def tell(self, note: str) -> None:
        self.notes.append(note)
        self.notes_for_student.append(note)

    @property
    def reason(self) -> str:
        reasons = [f"{mark.task}: {mark.reason}" for mark in self.tasks if mark.reason]
        return " ".join([*self.notes, *reasons])


@dataclass(frozen=True)
class Change:
    student: str
    # Empty for the lab's score.
    task: str
    before: float | None
    after: float | None


@dataclass
class Match:
    """One student's file, and the file that it is most like."""

    student: str
    sha256: str
    # Empty for our public solution.
    other: str
    other_sha256: str
    percent: int


@dataclass
class Likeness:
    """A set of students whose work is alike. It never changes a score."""

    students: list[str]
    # "identical" or "similar" to each other, or "public" or "like-public" for our solution.
    kind: str
    file: str
    # So little was written that honest work often comes out the same.
    is_short: bool
    evidence: list[Match]


@dataclass
class ClassResult:
    course: str
    lab: str
    points: float
    vexlab: str
    bundle_sha256: str
    students: list[StudentResult]
    unmatched: list[str] = field(default_factory=list)
    ambiguous: dict[str, list[str]] = field(default_factory=dict)
    changes: list[Change] = field(default_factory=list)
    similar: list[Likeness] = field(default_factory=list)
    # What the instructor should know about the run as a whole.
    notices: list[str] = field(default_factory=list)
    unused_columns: list[str] = field(default_factory=list)
    # Why an entry is unmatched or ambiguous, where there is more to say.
    entry_remarks: dict[str, str] = field(default_factory=dict)
    # With these, a run for another lab notices that this one is out of date.
    overrides_file: str = ""
    inputs_sha256: str = ""

    def as_json(self) -> dict[str, Any]:
        return {"format": FORMAT} | asdict(self)

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "ClassResult":
        if saved["format"] > FORMAT:
            raise LabError("A newer vexlab wrote these results.", "Upgrade this one.")
        return msgspec.convert(saved, cls)

    def scores(self) -> dict[tuple[str, str], float | None]:
        tasks = {(s.id, mark.task): mark.score for s in self.students for mark in s.tasks}
        return tasks | {(student.id, ""): student.score for student in self.students}

    def changes_since(self, earlier: "ClassResult") -> list[Change]:
        before, after = earlier.scores(), self.scores()
        return [
            Change(*key, before.get(key), after.get(key))
            for key in sorted(before.keys() | after.keys())
            if before.get(key) != after.get(key)
        ]

    def _because(self, entry: str, usually: str) -> str:
        remark = self.entry_remarks.get(entry)
        return f"{remark[0].upper()}{remark[1:]}." if remark else usually

    def needing_attention(self) -> list[tuple[str, str, str]]:
        """Lists whatever has no score, and why: a kind, a name and a reason."""
        rows = [
            ("unmatched", name, self._because(name, "No one in the roster has this name or ID."))
            for name in self.unmatched
        ]
        rows += [
            ("ambiguous", name, self._because(name, f"It could belong to {' or '.join(ids)}."))
            for name, ids in self.ambiguous.items()
        ]
        ungraded = (student for student in self.students if student.score is None)
        return rows + [(str(student.status), student.label, student.reason) for student in ungraded]
