"""What one student handed in, and all that bears on its grade, before anything is marked."""

from dataclasses import dataclass, field

from vexlab.grading.attempts import Attempt, Version
from vexlab.grading.overrides import Override
from vexlab.grading.roster import Student
from vexlab.grading.timing import Timing
from vexlab.grading.uploads import Origin


@dataclass
class Claim:
    """One answer to the question of which entries are a student's."""

    # None if nothing is.
    attempt: Attempt | None
    timing: Timing = field(default_factory=Timing)
    description: str = ""
    # The entries that the overrides would name to choose it.
    entries: list[str] = field(default_factory=list)
    # The items of the download that it stands or falls with.
    labels: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Address:
    """The name that a course system expects for a student's feedback in an uploaded archive."""

    origin: Origin
    name: str


@dataclass
class Handin:
    student: Student
    # By task.
    seeds: dict[str, list[int]]
    # There is one, unless it is in doubt whose an entry is. `question` then says why.
    claims: list[Claim]
    question: str = ""
    is_ambiguous: bool = False
    override: Override = field(default_factory=Override)
    # What an earlier download had for them, if this one has other items in its place.
    replaced: Attempt | None = None
    remarks: list[str] = field(default_factory=list)
    address: Address | None = None
    is_excused: bool = False

    @property
    def labels(self) -> set[str]:
        return {label for claim in self.claims for label in claim.labels}

    def attempts(self) -> list[Attempt]:
        return [claim.attempt for claim in self.claims if claim.attempt]

    def versions(self, file: str) -> list[Version]:
        return [one for attempt in self.attempts() for one in attempt.versions.get(file, [])]
