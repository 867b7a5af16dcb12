"""Lists a folder of submissions, or a Canvas or Moodle download, and cuts it into entries."""

import os
import re
import unicodedata
import zipfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import date
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, NoReturn

from vexlab.base.errors import LabError
from vexlab.grading.uploads import Origin, Upload, name_in_zip

MAX_FILES = 1_000_000

_CANVAS = re.compile(
    r"(?P<prefix>(?:(?P<early>LATE_)?(?P<anonymous>anon_\w+?)|(?P<who>.*?)(?P<late>_LATE)?"
    r"_(?P<number>\d+))(?:_(?P<attachment>\d+)_|_(?=(text|link)\.html$))).+"
)
# Moodle gives no number to those who are in no group of a group assignment.
_MOODLE = re.compile(r"(?P<prefix>(?P<who>.+?)(?:_(?P<number>\d+))?_assignsubmission_[a-z]+_?).*")


@dataclass
class Entry:
    """All that a course system has under one name and number, or one item of a plain folder."""

    name: str
    origin: Origin
    who: str
    number: str = ""
    uploads: list[Upload] = field(default_factory=list)

    @property
    def labels(self) -> list[str]:
        """Lists its items as the top of the download shows them."""
        return sorted({upload.path.parts[0] for upload in self.uploads})

    @property
    def title(self) -> str:
        """Gives the name by which messages and overrides speak of the whole of it."""
        is_one_item = self.origin is not Origin.OWN and len(self.labels) == 1
        return self.labels[0] if is_one_item else self.name


def open_plain(path: Path) -> IO[bytes] | None:
    return path.open("rb") if path.is_file() and not path.is_symlink() else None


def as_path(name: str) -> PurePosixPath:
    """macOS keeps an accent apart from its letter, and a typed name has them together."""
    return PurePosixPath(unicodedata.normalize("NFC", name).replace("\\", "/").lstrip("/"))


def _unreadable(error: OSError) -> NoReturn:
    raise LabError(f"Cannot read {error.filename}: {error.strerror}.", "Check its permissions.")


def folder_files(top: Path, leave_out: Collection[Path] = ()) -> Iterator[Upload]:
    for folder, subfolders, names in os.walk(top, onerror=_unreadable):
        links = [name for name in subfolders if Path(folder, name).is_symlink()]
        subfolders[:] = sorted(
            name
            for name in subfolders
            if name not in (".git", ".venv") and Path(folder, name).resolve() not in leave_out
        )
        for path in (Path(folder, name) for name in sorted(names + links)):
            # A name that is not UTF-8 could not be written into the results.
            name = os.fsencode(path.relative_to(top)).decode(errors="replace")
            yield Upload(as_path(name), path.lstat().st_mtime, partial(open_plain, path))


def _seconds(info: zipfile.ZipInfo) -> float:
    """Only the order matters, and an archive's date need not be a real one."""
    year, month, day, hour, minute, second = info.date_time
    days = date(year, min(max(month, 1), 12), 1).toordinal() + day
    return ((days * 24 + hour) * 60 + minute) * 60 + second


@contextmanager
def files_of(source: Path | None, leave_out: Collection[Path] = ()) -> Iterator[list[Upload]]:
    """Files' times put them in order. They may be those of a copy, so they make no one late."""
    if source is None or source.is_dir():
        yield list(folder_files(source, leave_out)) if source else []
        return
    try:
        archive = zipfile.ZipFile(source)
    except (OSError, zipfile.BadZipFile) as error:
        raise LabError(
            f"{source} is neither a folder nor a zip archive ({error}).",
            "Name the download, or a folder with an entry for each student.",
        ) from error
    with archive:
        yield [
            Upload(as_path(name_in_zip(info)), _seconds(info), partial(archive.open, info))
            for info in archive.infolist()
            if info.filename.strip("./\\") and not info.is_dir()
        ]


def says_late(name: str) -> bool:
    found = _CANVAS.fullmatch(name)
    return bool(found and (found["late"] or found["early"]))


def unflagged(name: str) -> str:
    """Canvas adds its word LATE to a name, or takes it away, when the staff change a due date."""
    return name.replace("LATE_", "", 1) if says_late(name) else name


def _from_a_course_system(upload: Upload) -> tuple[Entry, Upload] | None:
    """Moodle's names are known at any depth, since no student's own file has one."""
    parts = upload.path.parts
    for depth, part in enumerate(parts):
        if found := _MOODLE.fullmatch(part):
            who, number = found["who"], found["number"] or ""
            entry = Entry(f"{who}_{number}", Origin.MOODLE, who, number)
            path = PurePosixPath(*parts[depth:])
            # The files of one entry are one attempt, and their times are the download's.
            return entry, replace(upload, path=path, order=0, prefix=found["prefix"])
    if len(parts) == 1 and (found := _CANVAS.fullmatch(parts[0])):
        who, number = found["who"] or "", found["number"] or ""
        entry = Entry(found["anonymous"] or f"{who}_{number}", Origin.CANVAS, who, number)
        order, is_late = int(found["attachment"] or 0), says_late(parts[0])
        return entry, replace(upload, order=order, prefix=found["prefix"], is_late=is_late)
    return None


def plain_entry(upload: Upload) -> Entry:
    label, *below = upload.path.parts
    return Entry(label, Origin.OWN, label if below else PurePosixPath(label).stem)


def entries_of(uploads: list[Upload]) -> list[Entry]:
    if len(uploads) > MAX_FILES:
        raise LabError(f"The submissions have over {MAX_FILES:,} files.", "Grade them in sections.")
    entries: dict[tuple[str, Origin], Entry] = {}
    for found in (upload for upload in uploads if not upload.is_clutter):
        entry, upload = _from_a_course_system(found) or (plain_entry(found), found)
        entry = entries.setdefault((entry.name, entry.origin), entry)
        entry.uploads.append(replace(upload, origin=entry.origin, entry=entry.name))
    return list(entries.values())


def inside(folder: Entry) -> list[Entry]:
    """Reads a plain folder as if it were a download of its own."""
    below = (upload for upload in folder.uploads if len(upload.path.parts) > 1)
    return entries_of([replace(u, path=PurePosixPath(*u.path.parts[1:])) for u in below])
