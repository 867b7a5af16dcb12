"""The instructor's tables for one lab. They are read first, so that a wrong one fails fast."""

from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path

from vexlab.course.course import Assignment, Course
from vexlab.grading import feedback, timing
from vexlab.grading import roster as rosters
from vexlab.grading.gradebook import Gradebook
from vexlab.grading.overrides import usual_file
from vexlab.grading.sheets import folded

_MOST_NAMED = 10
_LONG_BEFORE = timedelta(days=14)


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
        # It is read once the download has shown which groups there are.
        self.overrides = overrides or usual_file(course)
        self._sheet = rosters.read_sheet(roster, course)
        self._listed = rosters.students_in(self._sheet, course)
        self.roster = rosters.of_class(self._sheet, self._listed)
        book = rosters.read_sheet(gradebook, course) if gradebook else self._sheet
        self.gradebook = Gradebook(book, course, assignment)
        self.timings = timing.read(self._sheet, self._listed, course)
        self.headings = frozenset(map(folded, self._sheet.headings))

    @property
    def unused_columns(self) -> list[str]:
        return [self._sheet.name_of(column) for column in self._sheet.unused_columns()]

    def notices(self) -> Iterator[str]:
        name = self._sheet.path.name
        # Canvas puts rows of its own under the headings.
        rows = [str(row) for row in self._sheet.rows if row not in self._listed]
        if rows and not self.roster.is_from_canvas:
            yield f"These rows of {name} name no student: {feedback.listed(rows, _MOST_NAMED)}."
        if unknown := sorted({one.unknown_status for one in self.timings.values()} - {""}):
            yield f"{name} has unknown statuses: {feedback.listed(unknown, _MOST_NAMED)}."
        times = [one.submitted.latest for one in self.timings.values() if one.submitted]
        if (
            times
            and self.assignment.deadline
            and max(times) < self.assignment.deadline - _LONG_BEFORE
        ):
            yield f"Every time in {name} is weeks before the deadline. Is it another assignment's?"
        for sheet in self._sheet.other_sheets:
            yield f"In {name}, the sheet '{sheet}' is not read."
