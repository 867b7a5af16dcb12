"""The instructor's tables for one lab. They are read first, so that a wrong one fails fast."""

from collections.abc import Iterator
from pathlib import Path

from vexlab.course.course import Assignment, Course
from vexlab.grading import feedback, timing
from vexlab.grading import roster as rosters
from vexlab.grading.gradebook import Gradebook

_MOST_NAMED = 10


class Tables:
    def __init__(
        self,
        course: Course,
        assignment: Assignment,
        roster: Path,
        gradebook: Path | None = None,
        overrides: Path | None = None,
    ) -> None:
        self.course, self.assignment = course, assignment
        usual = course.folder / "overrides.csv"
        # It is read once the download has shown which groups there are.
        self.overrides = overrides or (usual if usual.exists() else None)
        self._sheet = rosters.read_sheet(roster, course)
        self._listed = rosters.students_in(self._sheet, course)
        self.roster = rosters.of_class(self._sheet, self._listed)
        book = rosters.read_sheet(gradebook, course) if gradebook else self._sheet
        self.gradebook = Gradebook(book, course, assignment)
        self.timings = timing.read(self._sheet, self._listed, course)

    @property
    def unused_columns(self) -> list[str]:
        return [self._sheet.name_of(column) for column in self._sheet.unused_columns()]

    def notices(self) -> Iterator[str]:
        name = self._sheet.path.name
        # Canvas puts rows of its own under the headings.
        rows = [str(row) for row in self._sheet.rows if row not in self._listed]
        if rows and not self.roster.is_from_canvas:
            yield f"These rows of {name} name no student: {feedback.listed(rows, _MOST_NAMED)}."
        for sheet in self._sheet.other_sheets:
            yield f"In {name}, the sheet '{sheet}' is not read."
