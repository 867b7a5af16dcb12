"""Keeps what earlier runs took in, so that grading one straggler leaves the class as it was."""

from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import PurePosixPath

import msgspec

from vexlab.course.course import Assignment
from vexlab.errors import LabError
from vexlab.grading import intake
from vexlab.grading.attempts import Attempt, Version
from vexlab.grading.handins import Claim, Handin
from vexlab.grading.marks import ClassResult, Status, StudentResult
from vexlab.grading.named_files import Finder
from vexlab.grading.overrides import Override
from vexlab.grading.roster import Roster, Student, key_of
from vexlab.grading.scoring import BY_HAND, LAB_BY_HAND
from vexlab.grading.times import When
from vexlab.grading.timing import Timing
from vexlab.labs.workspace import ANSWERS_FILE

FORMAT = 1
_THIS_ROSTER = "this roster"
# The notes of a results.json with no record beside it that are not an override's reason.
_OWN_NOTES = ("Canvas says late", LAB_BY_HAND, "Nothing was handed in.")


@dataclass
class _Record:
    format: int
    handins: list[Handin]


def encoded(handins: list[Handin]) -> bytes:
    return msgspec.json.encode(_Record(FORMAT, handins))


def decoded(saved: bytes) -> list[Handin]:
    described = msgspec.json.decode(saved)
    if described["format"] > FORMAT:
        raise LabError("A newer vexlab wrote these results.", "Upgrade this one.")
    return msgspec.convert(described, _Record).handins


def _override_in(row: StudentResult, assignment: Assignment, timing: Timing) -> Override:
    """Works out what the overrides must have said, from what they did to a row."""
    override = Override()
    for mark in row.tasks:
        if mark.reason == BY_HAND and mark.score is not None:
            override.scores[mark.task] = mark.score
    if LAB_BY_HAND in row.notes and row.score is not None:
        override.scores[""] = row.score
    if timing.submitted and assignment.deadline:
        moment = timing.submitted.latest.astimezone(assignment.deadline.tzinfo)
        days = assignment.late.days_late(moment, assignment.deadline)
        override.extension_days = max(0, days - row.days_late)
    if row.status is Status.GRADED:
        reasons = (note for note in row.notes if not note.startswith(_OWN_NOTES))
        override.reasons = [reason for reason in reasons if " may be theirs: " not in reason]
    return override


def from_results(result: ClassResult, assignment: Assignment) -> Iterable[Handin]:
    """Recovers the record from a results.json that has none, as the first release left it."""
    files = {task.name: task.file for task in assignment.lab.tasks}
    for row in result.students:
        moment = datetime.fromisoformat(row.submitted) if row.submitted else None
        timing = Timing(When(moment, moment) if moment else None)
        hashes = {files[mark.task]: mark.sha256 for mark in row.tasks if mark.task in files}
        hashes[ANSWERS_FILE] = row.answers_sha256
        versions = {
            file: [Version(f"{row.submission}/{file}", sha256, row.submission, row.sha256)]
            for file, sha256 in hashes.items()
            if sha256
        }
        for found in versions.values():
            found[0] = replace(found[0], is_late=row.days_late > 0 and not moment)
        trouble = {} if versions else {row.id: " ".join(row.notes)}
        attempt = None if row.status is Status.ABSENT else Attempt(versions, unreadable=trouble)
        labels = list(PurePosixPath(row.submission).parts[:1])
        yield Handin(
            Student(row.id, row.name, frozenset({key_of(row.id)}), group=row.group),
            {mark.task: mark.seeds for mark in row.tasks if mark.seeds},
            [Claim(attempt, timing, "the earlier work counts", labels, labels)],
            override=_override_in(row, assignment, timing),
        )


def by_student(past: list[Handin], roster: Roster) -> tuple[dict[str, Handin], list[Handin]]:
    """Gives the handins of this roster's students, by their ID in it, and those of the others."""
    ids = {key_of(student.id): student.id for student in roster.students}
    known = {ids[key]: one for one in past if (key := key_of(one.student.id)) in ids}
    rest = [one for one in past if key_of(one.student.id) not in ids]
    # Another kind of roster has other IDs, and the same logins or addresses.
    newcomers = Roster(student for student in roster.students if student.id not in known)
    matched = {
        place: student
        for place, student in newcomers.matches(dict(enumerate(h.student for h in rest))).items()
        if student.keys & rest[place].student.keys
    }
    known |= {student.id: rest[place] for place, student in matched.items()}
    return known, [one for place, one in enumerate(rest) if place not in matched]


def _updated(stored: Timing, listed: Sequence[Timing]) -> Timing:
    """A new time may be that of an upload which this download lacks, so it is a second reading."""
    if not listed or listed[0] == Timing():
        return stored
    for timing in listed:
        if timing.submitted == stored.submitted or stored.submitted is None:
            return timing
    others = {_THIS_ROSTER: listed[0].submitted} if listed[0].submitted else {}
    extension = listed[0] if listed[0].is_extended else stored
    return replace(
        stored,
        other_times=others,
        extended_until=extension.extended_until,
        extension_days=extension.extension_days,
    )


def kept(past: Handin, listed: Sequence[Timing], override: Override, finder: Finder) -> Handin:
    """Carries a student into a run that has nothing new of theirs. New overrides still count.

    `listed` is what this run's roster says of their group and of them, if it lists them.
    """
    handin = replace(past, override=override)
    handin.claims = [replace(claim, timing=_updated(claim.timing, listed)) for claim in past.claims]
    wholes = {named.name for named in override.files if not named.task}
    settled = [claim for claim in handin.claims if claim.entries and wholes >= set(claim.entries)]
    if wholes:
        handin.claims, handin.question = (settled or handin.claims)[:1], ""
    entries = handin.claims[0].entries if settled else []
    names = [named for named in override.files if named.name not in entries]
    intake.choose(handin, finder.chosen(names, [], past))
    return handin


def _note_what_is_replaced(handin: Handin, past: Handin, present: Set[str]) -> None:
    """A second upload may hold only what the student mended, so the first stays in view."""
    first = past.claims[0]
    if present.isdisjoint(first.labels):
        handin.replaced = first.attempt if first.labels else None
    elif not handin.labels.isdisjoint(first.labels):
        handin.replaced = past.replaced
    earlier = handin.replaced.likeliest() if handin.replaced else {}
    for claim in handin.claims:
        claim.attempt = claim.attempt and _with_fallbacks(claim.attempt, earlier)
    if uploads := sorted({version.upload for version in earlier.values()}):
        handin.remarks.append(f"An earlier run graded {', '.join(uploads)}, which is replaced.")


def join(handin: Handin, past: Handin, present: Set[str], has_own_entries: bool) -> None:
    """Adds to a new handin those of the earlier claims that this download cannot answer.

    An entry that is only perhaps theirs, or is a partner's, does not replace their earlier work.
    """
    is_settled = any(not named.task for named in handin.override.files)
    lacking = [claim for claim in past.claims if claim.labels and present.isdisjoint(claim.labels)]
    if has_own_entries or is_settled:
        _note_what_is_replaced(handin, past, present)
        lacking = [claim for claim in lacking if claim is not past.claims[0] and not is_settled]
    if lacking and lacking[0] is past.claims[0]:
        handin.claims = [*lacking, *(claim for claim in handin.claims if claim.attempt)]
    else:
        handin.claims += lacking
    if lacking:
        usual = f"An earlier run graded {lacking[0].labels[0]}, and a partner has handed in since."
        handin.question = handin.question or past.question or usual
        handin.is_ambiguous |= past.is_ambiguous
        handin.address = handin.address or past.address


def without_claims_on(past: Handin, given_away: Set[str]) -> Handin:
    """Drops the doubt about an entry that the overrides have since given to someone else."""
    first, *others = past.claims
    others = [claim for claim in others if given_away.isdisjoint(claim.entries)]
    return replace(past, claims=[first, *others], question=past.question * bool(others))


def _with_fallbacks(attempt: Attempt, earlier: Mapping[str, Version]) -> Attempt:
    versions = dict(attempt.versions)
    for file, version in earlier.items():
        if all(likely.is_untouched for likely in attempt.likely(file)) and not version.is_untouched:
            versions[file] = [*versions.get(file, []), replace(version, is_unlikely=True)]
    return replace(attempt, versions=versions)
