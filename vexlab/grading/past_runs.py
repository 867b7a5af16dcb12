"""The record of what earlier runs took in, so that grading a straggler leaves the class alone.

It keeps the uploads themselves. A later run reads them as it would a download, so an override works
alike on both.
"""

import io
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from pathlib import PurePosixPath
from typing import IO

import msgspec

from vexlab.base.errors import LabError
from vexlab.course.course import Assignment
from vexlab.grading import downloads, file_names
from vexlab.grading.downloads import Entry
from vexlab.grading.jobs import Store
from vexlab.grading.marks import BY_HAND, LAB_BY_HAND, ClassResult, Status, StudentResult
from vexlab.grading.overrides import Override
from vexlab.grading.roster import Roster, Student, key_of
from vexlab.grading.times import When
from vexlab.grading.timing import Timing
from vexlab.grading.uploads import MAX_ARCHIVE_BYTES, NotRead, Origin, Refused, Upload
from vexlab.labs.workspace import ANSWERS_FILE, MAX_FILE_BYTES

FORMAT = 1
# The notes of the first release that are not an override's reason.
_OWN_NOTES = ("Canvas says late", LAB_BY_HAND, "Nothing was handed in.")


@dataclass(frozen=True)
class StoredUpload:
    path: str
    order: float = 0
    # Empty if it could not be read. `problem` then says why.
    sha256: str = ""
    problem: str = ""
    is_whole: bool = True
    is_late: bool | None = None
    # For a file recovered from results.json: the upload that it came in, and that upload's hash.
    came_in: tuple[str, str] | None = None

    @classmethod
    def of(cls, upload: Upload, store: Store) -> "StoredUpload":
        stored = cls(str(upload.path), upload.order, is_late=upload.is_late)
        may_be_large = upload.is_archive or file_names.is_prose(upload.name)
        try:
            contents = upload.read(MAX_ARCHIVE_BYTES if may_be_large else MAX_FILE_BYTES)
        except Refused as refusal:
            return replace(stored, problem=str(refusal), is_whole=isinstance(refusal, NotRead))
        return replace(stored, sha256=store.keep(contents))

    @property
    def identity(self) -> tuple[str, str]:
        return downloads.unflagged(self.path), self.sha256

    def _open(self, store: Store) -> IO[bytes]:
        if not self.sha256:
            raise (NotRead if self.is_whole else Refused)(self.problem)
        return io.BytesIO(store.read(self.sha256))

    def upload(self, store: Store, run: int = 0) -> Upload:
        path, opener = PurePosixPath(self.path), partial(self._open, store)
        return Upload(path, self.order, opener, is_late=self.is_late, run=run, came_in=self.came_in)


@dataclass
class StoredEntry:
    uploads: list[StoredUpload]
    # The number of the run that first had these uploads, and its download's path. A folder's
    # ends in a slash.
    run: int = 0
    source: str = ""
    # The IDs of those whose it was, or might have been.
    owners: list[str] = field(default_factory=list)
    # Only results.json told of it, and its name may not say whose it is.
    is_recovered: bool = False

    @property
    def label(self) -> str:
        return PurePosixPath(self.uploads[0].path).parts[0]

    def entries(self, store: Store) -> list[Entry]:
        uploads = [stored.upload(store, self.run) for stored in self.uploads]
        if not self.is_recovered:
            return downloads.entries_of(uploads)
        name = uploads[0].path.parts[0]
        return [Entry(name, Origin.OWN, name, uploads=[replace(u, entry=name) for u in uploads])]


@dataclass
class PastStudent:
    student: Student
    timing: Timing
    override: Override
    is_excused: bool = False
    # The hashes of the files that their time, and their overrides, were given for. None if unknown.
    timed_files: list[str] | None = field(default_factory=list)
    decided_files: list[str] | None = field(default_factory=list)
    # The roster's time for their work, which may be a partner's.
    came_in: When | None = None


@dataclass
class Record:
    format: int = FORMAT
    students: list[PastStudent] = field(default_factory=list)
    entries: list[StoredEntry] = field(default_factory=list)
    # By an entry's name, a hash of each state that a download had it in. The newest is last.
    states: dict[str, list[str]] = field(default_factory=dict)
    # The files outside the download that overrides named.
    outside: list[StoredUpload] = field(default_factory=list)
    # Each comment that went into a gradebook, to tell it from what the staff have written since.
    comments: dict[str, list[str]] = field(default_factory=dict)

    def encoded(self) -> bytes:
        return msgspec.json.encode(self)

    @classmethod
    def decoded(cls, saved: bytes) -> "Record":
        described = msgspec.json.decode(saved)
        if described["format"] > FORMAT:
            raise LabError("A newer vexlab wrote these results.", "Upgrade this one.")
        return msgspec.convert(described, cls)

    def by_student(self, roster: Roster) -> tuple[dict[str, PastStudent], list[PastStudent]]:
        """Gives this roster's students, by their ID in it, and then those whom it lacks."""
        ids = {key_of(student.id): student.id for student in roster.students}
        known = {ids[key]: one for one in self.students if (key := key_of(one.student.id)) in ids}
        rest = [one for one in self.students if key_of(one.student.id) not in ids]
        # Another kind of roster has other IDs, and the same logins or addresses.
        newcomers = Roster(student for student in roster.students if student.id not in known)
        found = newcomers.matches(dict(enumerate(one.student for one in rest))).items()
        matched = {place: new for place, new in found if new.keys & rest[place].student.keys}
        known |= {student.id: rest[place] for place, student in matched.items()}
        return known, [one for place, one in enumerate(rest) if place not in matched]


def _label_of(row: StudentResult) -> str:
    return next(iter(PurePosixPath(row.submission).parts), "")


def _is_flagged(row: StudentResult) -> bool:
    return not row.submitted and (row.days_late > 0 or downloads.says_late(_label_of(row)))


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
    elif assignment.deadline and _is_flagged(row) and not row.days_late:
        override.extension_days = 1
    if row.status is Status.GRADED:
        reasons = (note for note in row.notes if not note.startswith(_OWN_NOTES))
        override.reasons = [reason for reason in reasons if " may be theirs: " not in reason]
    return override


def _uploads_in(row: StudentResult, assignment: Assignment) -> Iterator[StoredUpload]:
    files = {task.name: task.file for task in assignment.lab.tasks}
    hashes = {files[mark.task]: mark.sha256 for mark in row.tasks if mark.task in files}
    label, is_late = _label_of(row), _is_flagged(row)
    for file, sha256 in (hashes | {ANSWERS_FILE: row.answers_sha256}).items():
        if sha256:
            came_in = row.submission, row.sha256
            yield StoredUpload(f"{label}/{file}", sha256=sha256, is_late=is_late, came_in=came_in)
    if row.status in (Status.REFUSED, Status.AMBIGUOUS):
        problem = f"An earlier run could not grade their upload: {' '.join(row.notes)}"
        yield StoredUpload(f"earlier upload of {row.id}.zip", problem=problem, is_whole=False)


def recovered(result: ClassResult, assignment: Assignment) -> Record:
    """Makes the record from a results.json that has none, as the first release left it."""
    record, entries = Record(), dict[tuple[StoredUpload, ...], StoredEntry]()
    for row in result.students:
        moment = datetime.fromisoformat(row.submitted) if row.submitted else None
        timing = Timing(When(moment, moment) if moment else None)
        student = Student(row.id, row.name, frozenset({key_of(row.id)}), group=row.group)
        override = _override_in(row, assignment, timing)
        uploads = tuple(_uploads_in(row, assignment))
        # A task that was marked by hand may have had a file that was not recognised.
        is_complete = all(mark.sha256 or mark.reason != BY_HAND for mark in row.tasks)
        files = [upload.sha256 for upload in uploads if upload.sha256] if is_complete else None
        record.students.append(
            PastStudent(student, timing, override, row.excused, files, files, timing.submitted)
        )
        if uploads:
            entry = entries.setdefault(uploads, StoredEntry(list(uploads), is_recovered=True))
            entry.owners.append(row.id)
    lost = "Only its name was kept. Grade the download that has it."
    unmatched = ([StoredUpload(name, problem=lost, is_whole=False)] for name in result.unmatched)
    record.entries = [*entries.values(), *(StoredEntry(u, is_recovered=True) for u in unmatched)]
    return record
