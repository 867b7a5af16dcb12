"""The folder that results go to. It may be one that the instructor keeps other things in."""

import fcntl
import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import msgspec

from vexlab.base.errors import LabError
from vexlab.base.user_files import replace_user_file
from vexlab.course.course import Course
from vexlab.grading import past_runs, totals
from vexlab.grading.jobs import Store
from vexlab.grading.marks import ClassResult
from vexlab.grading.past_runs import Record

RESULTS, RECORD, ANSWERS, TOTALS = "results.json", "intake.json", "answers.csv", "course.csv"
_IGNORE_ALL = b"# Grades and students' work stay out of Git.\n*\n"
_OUR_FILES = (RESULTS, RECORD, "work", "jobs")

Saved = TypeVar("Saved")


def _load(path: Path, parse: Callable[[bytes], Saved]) -> Saved | None:
    try:
        return parse(path.read_bytes()) if path.exists() else None
    except (KeyError, TypeError, ValueError, msgspec.MsgspecError) as error:
        raise LabError(
            f"{path} is damaged ({error!r}).",
            "Delete it and grade the whole download again. Finished jobs and marks are kept.",
        ) from error


def _make_private(folder: Path) -> None:
    replace_user_file(folder / ".gitignore", _IGNORE_ALL)
    folder.chmod(0o700)


class ResultsFolder:
    def __init__(self, course: Course, lab: str, top: Path | None) -> None:
        self._course, self._lab = course, lab
        self.top = (top or course.folder / "results").resolve()
        self.path = self.top / lab
        self.store = Store(self.path)

    @property
    def private(self) -> list[Path]:
        """Lists what no submission may read."""
        return [self.top / name for name in (*self._course.assignments, TOTALS)]

    def _refuse_to_overwrite(self) -> None:
        remedy = "Move it, or name another folder with --results."
        present = {path.name for path in self.path.glob("*")} - {".gitignore", ANSWERS}
        if self.path.is_file() or (present and present.isdisjoint(_OUR_FILES)):
            raise LabError(f"{self.path} exists, and holds something other than results.", remedy)
        table = self.top / TOTALS
        if table.is_dir() or (table.exists() and totals.TOTAL.encode() not in table.read_bytes()):
            raise LabError(f"{table} is not vexlab's, and the totals would replace it.", remedy)

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Keeps other runs out. Only a folder that vexlab makes is closed to other users."""
        self._refuse_to_overwrite()
        for folder in (self.top, self.path):
            if not folder.exists() or (
                folder == self.path and not (folder / ".gitignore").exists()
            ):
                _make_private(folder)
        lock = os.open(self.top, os.O_RDONLY)
        try:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError as error:
                raise LabError(
                    f"Another run is grading into {self.top}.", "Wait for it."
                ) from error
            yield
        finally:
            os.close(lock)

    def results(self, lab: str | None = None) -> ClassResult | None:
        path = self.top / (lab or self._lab) / RESULTS
        return _load(path, lambda saved: ClassResult.from_json(json.loads(saved)))

    def record(self, result: ClassResult | None) -> Record:
        """Gives what earlier runs took in. Without their results, they are forgotten."""
        if result is None:
            return Record()
        saved = _load(self.path / RECORD, Record.decoded)
        return saved or past_runs.recovered(result, self._course.assignment(self._lab))

    def write(self, files: dict[str, bytes], stale: tuple[str, ...] = ()) -> None:
        """Also removes whatever else matches one of the patterns in `stale`."""
        for name, contents in files.items():
            replace_user_file(self.path / name, contents)
        for path in (path for pattern in stale for path in self.path.glob(pattern)):
            if str(path.relative_to(self.path)) not in files:
                path.unlink()

    def write_totals(self, results: dict[str, ClassResult], stale: list[str]) -> None:
        replace_user_file(
            self.top / TOTALS, totals.as_csv(self._course, results, stale), private=True
        )
