"""The submissions that a class's server has taken, each under the time of its own clock."""

import os
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path, PurePosixPath

from vexlab.base.errors import LabError
from vexlab.base.user_files import replace_user_file
from vexlab.grading.downloads import open_plain
from vexlab.grading.reports import file_name_of
from vexlab.grading.roster import Roster, Student, in_groups, key_of
from vexlab.grading.tables import Tables
from vexlab.grading.times import When
from vexlab.grading.uploads import Upload

# The server's folder, beside the course file. It is known by the file of links that it has.
FOLDER, LINKS = "served", "links.json"
_SUBMISSIONS = "submissions"
_NAME = "%Y-%m-%dT%H-%M-%S.%fZ.zip"
# No roster has this column, so no later run takes a roster's silence to withdraw the time.
_CLOCK = "the server's clock"


@dataclass(frozen=True)
class Receipt:
    file: Path
    time: datetime
    # The name of the partner who handed it in, or no text.
    by: str = ""


def is_a_servers(folder: Path) -> bool:
    return (folder / LINKS).is_file() and (folder / _SUBMISSIONS).is_dir()


def prepare(folder: Path) -> None:
    (folder / _SUBMISSIONS).mkdir(parents=True, exist_ok=True)


def folder_name_of(student: str) -> str:
    """It stays the same when a spreadsheet drops the ID's leading zeros, or changes its case."""
    return file_name_of(key_of(student))


def _folder_of(top: Path, lab: str, student: str) -> Path:
    return top / _SUBMISSIONS / lab / folder_name_of(student)


def _time_of(file: Path) -> datetime:
    try:
        return datetime.strptime(file.name, _NAME).replace(tzinfo=UTC)
    except ValueError as error:
        raise LabError(
            f"{file} is not named as the server names a submission.",
            "Move it elsewhere. To have it graded, name it in the overrides.",
        ) from error


def _receipts_in(folder: Path, by: str = "") -> list[Receipt]:
    files = sorted(folder.glob("[!.]*.zip"), reverse=True)
    return [Receipt(file, _time_of(file), by) for file in files]


def receipts(top: Path, lab: str, student: Student, roster: Roster) -> list[Receipt]:
    """Lists the submissions of a student and of their group, the latest first."""
    found = (
        receipt
        for member in roster.team_of(student)
        for receipt in _receipts_in(
            _folder_of(top, lab, member.id), member.name * (member != student)
        )
    )
    return sorted(found, key=lambda receipt: receipt.time, reverse=True)


def take(top: Path, lab: str, student: str, packed: bytes) -> None:
    """Stores a submission. It is on the disk when this returns, and is never changed."""
    file = _folder_of(top, lab, student) / datetime.now(UTC).strftime(_NAME)
    replace_user_file(file, packed, private=True)
    for path in (file, file.parent):
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _upload(owner: str, lab: str, receipt: Receipt) -> Upload:
    path = PurePosixPath(owner.replace("/", "-"), f"{lab}.zip")
    return Upload(path, receipt.time.timestamp(), partial(open_plain, receipt.file))


def uploads_in(top: Path, tables: Tables) -> list[Upload]:
    """Gives each student the latest submission of their group, and enters its time."""
    lab, uploads = tables.assignment.name, []
    roster = in_groups(tables.roster, tables.assignment, tables.course)
    latest = {
        student.id: receipt
        for student in roster.students
        for receipt in receipts(top, lab, student, roster)[:1]
    }
    listed = {folder_name_of(student.id) for student in roster.students}
    for folder in sorted((top / _SUBMISSIONS / lab).glob("*/")):
        for receipt in _receipts_in(folder)[:1] if folder.name not in listed else ():
            # This roster may know them by another ID. If not, the entry is reported as no one's.
            known = roster.with_key(folder.name)
            owner = known[0].id if len(known) == 1 else folder.name
            latest[owner] = max(latest.get(owner, receipt), receipt, key=lambda one: one.time)
    for owner, receipt in latest.items():
        uploads.append(_upload(owner, lab, receipt))
        if timing := tables.timings.get(owner):
            when = receipt.time.astimezone(tables.course.zone)
            columns = (timing.columns or frozenset()) | {_CLOCK}
            tables.timings[owner] = replace(timing, submitted=When(when, when), columns=columns)
    return uploads
