"""Fills in the instructor's own export, so that Canvas or Moodle takes it back as it is.

What the export already holds is kept or reported: an excuse, a comment, an earlier grade.
"""

import html
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress

from vexlab.base.errors import LabError
from vexlab.course.course import Assignment, Course
from vexlab.grading import feedback, gradebook_columns, sheets, vocabulary
from vexlab.grading import roster as rosters
from vexlab.grading.marks import ClassResult, StudentResult
from vexlab.grading.roster import Roster
from vexlab.grading.sheets import BLANK, Sheet, folded

_EMPTY_PARAGRAPH = re.compile(r"<p( [^>]*)?>\s*</p>")
_MOST_NAMED = 20


def is_excuse(cell: str) -> bool:
    return folded(cell) in vocabulary.EXCUSED


def _with_comment(cell: str, comment: str, earlier: Iterable[str]) -> str:
    """Moodle takes this cell as HTML. Only the very words of our earlier comments are removed."""
    for old in sorted(earlier, key=len, reverse=True):
        for form in (html.escape(old), html.escape(old, quote=False), old):
            cell = _EMPTY_PARAGRAPH.sub("", cell.replace(form, "")) if form in cell else cell
    # The apostrophe that guards a formula would show in Moodle.
    theirs = f"<p>{cell}</p>" if sheets.is_formula(cell) else cell
    return theirs + f"<p>{html.escape(comment)}</p>" * bool(comment)


class Gradebook:
    """It is read before any grading, so that a wrong file is refused at once."""

    def __init__(self, sheet: Sheet, course: Course, assignment: Assignment) -> None:
        self._sheet, self._course, self._assignment = sheet, course, assignment
        self._listed = rosters.students_in(sheet, course)
        self._is_moodles = any(student.participant for student in self._listed.values())
        found = gradebook_columns.find(sheet, course, assignment, self._is_moodles)
        self._column, self._notice = found.column, found.notice
        self._points_row = next((r for r in sheet.rows if rosters.is_points_row(sheet, r)), None)
        self._comments = sheet.column(course.columns.feedback, *vocabulary.FEEDBACK)
        self._scale = sheet.column(*vocabulary.SCALE)
        self._maxima = {row: self._maximum(row) for row in self._listed}
        self._locked = {
            row
            for row in self._listed
            if folded(sheet.cell(row, *vocabulary.CAN_BE_CHANGED)) in vocabulary.NO
        }
        for row in self._listed:
            self._check_scale(row)

    def _maximum(self, row: int) -> tuple[float | None, str]:
        """Gives what the lab is out of, and that cell's decimal sign."""
        sheet, headings = self._sheet, [self._course.columns.maximum, *vocabulary.MAXIMUM]
        if self._points_row is not None and self._column is not None:
            row, headings = self._points_row, [sheet.headings[self._column]]
        return sheet.number(row, *headings), "," if "," in sheet.cell(row, *headings) else "."

    def _items(self, row: int) -> list[str]:
        """Moodle puts each item of a scale on a line of its own."""
        cell = "" if self._scale is None else self._sheet.rows[row][self._scale]
        return [item.strip() for item in cell.split("\n" if "\n" in cell else ",") if item.strip()]

    def _check_scale(self, row: int) -> None:
        items = self._items(row)
        if items and (unknown := [item for item in self._assignment.scale if item not in items]):
            raise LabError(
                f"The scale of {self._sheet.path} has no item '{unknown[0]}'.",
                f"In `scale` under [labs.{self._assignment.lab.name}], use: {', '.join(items)}.",
            )

    def _cells_in(self, column: int | None, roster: Roster) -> dict[str, str]:
        if column is None:
            return {}
        matched = roster.matches(self._listed).items()
        return {student.id: self._sheet.rows[row][column] for row, student in matched}

    def cells(self, roster: Roster) -> dict[str, str]:
        """Gives what the lab's column holds for each student whom it lists, by ID."""
        return self._cells_in(self._column, roster)

    def excused_from(self, other: Assignment, roster: Roster) -> set[str]:
        """Canvas's export has every lab's column, so it may excuse someone from an earlier lab."""
        with suppress(LabError):
            unmarked = Sheet(self._sheet.path, self._sheet.headings, {}, "")
            column = gradebook_columns.find(unmarked, self._course, other, False).column
            cells = self._cells_in(column, roster) if column != self._column else {}
            return {student for student, cell in cells.items() if is_excuse(cell)}
        return set()

    def _grade(self, row: int, score: float, points: float) -> str | None:
        """Gives None if the gradebook wants an item of a scale, and the course names none."""
        if scale := self._assignment.scale:
            earned = (
                item for item, least in scale.items() if round(100 * score / points, 6) >= least
            )
            return max(earned, key=scale.__getitem__)
        if self._items(row):
            return None
        maximum, decimal = self._maxima[row]
        return f"{score * (maximum or points) / points:.2f}".replace(".", decimal)

    def _fill(
        self, row: int, cells: list[str], graded: StudentResult, points: float
    ) -> Iterator[tuple[str, str]]:
        """Fills in one student's cells, and gives each thing to report about them."""
        column = len(cells) - 1 if self._column is None else self._column
        before, who = cells[column], graded.label
        is_grade = sheets.as_number(before) is not None or before in (
            *self._items(row),
            *self._assignment.scale,
        )
        if graded.excused:
            cells[column] = before if is_excuse(before) or self._is_moodles else "EX"
            if not is_excuse(cells[column]):
                yield "Moodle cannot import an excuse, so exclude these grades there", who
            elif before not in (*BLANK, cells[column]):
                yield "These grades replace others in the gradebook", f"{who}: {before} to EX"
        elif graded.score is None:
            if before not in BLANK:
                yield (
                    "These have no score, and keep the grade that their cell held",
                    f"{who}: {before}",
                )
        elif before not in BLANK and not is_grade:
            yield "These cells hold words, which are kept in place of the score", f"{who}: {before}"
        elif (grade := self._grade(row, graded.score, points)) is None:
            items = " or ".join(self._items(row))
            setting = f"`scale` under [labs.{self._assignment.lab.name}]"
            yield (
                f"The gradebook takes only {items}. Until you set {setting}, it has no grade for",
                who,
            )
        else:
            cells[column] = grade
            if before not in (*BLANK, grade) and sheets.as_number(before) != (
                sheets.as_number(grade) or 0
            ):
                yield "These grades replace others in the gradebook", f"{who}: {before} to {grade}"
            if row in self._locked:
                yield "Moodle will not import these grades, which are locked", who

    def _comment(
        self, cells: list[str], graded: StudentResult, written: dict[str, list[str]]
    ) -> None:
        if self._comments is not None and graded.score is not None:
            comment, earlier = feedback.in_brief(graded), written.setdefault(graded.id, [])
            earlier += [comment] * bool(comment and comment not in earlier)
            cells[self._comments] = _with_comment(cells[self._comments], comment, earlier)

    def _general_notices(self, points: float) -> Iterator[str]:
        yield from filter(None, [self._notice])
        has_maximum = any(maximum for maximum, _decimal in self._maxima.values())
        has_scale = self._assignment.scale or any(map(self._items, self._listed))
        if self._column is not None and not has_maximum and not has_scale:
            yield (
                f"The gradebook gives no maximum, so its grades are out of {points:g}. If it has "
                "one, name its column as `maximum` under [columns]."
            )
        if self._column is None and self._is_moodles:
            yield "Moodle imports only its own grade column. Name it as `grade` under [columns]."

    def filled_in(
        self, result: ClassResult, roster: Roster, comments: dict[str, list[str]]
    ) -> tuple[bytes, list[str]]:
        """Gives the file and the notices about it. A student with no score keeps their cell.

        `comments` has those that we have written for each student, and gains this run's.
        """
        sheet = self._sheet
        headings = list(sheet.headings)
        rows = {number: row[: len(headings)] for number, row in sheet.rows.items()}
        if self._column is None:
            headings.append(self._assignment.lab.name)
            for number, cells in rows.items():
                cells.append(f"{result.points:g}" if number == self._points_row else "")

        by_id, matched = {row.id: row for row in result.students}, roster.matches(self._listed)
        reports: dict[str, list[str]] = defaultdict(list)
        for number, listed in self._listed.items():
            if number not in matched:
                reports["These rows of the gradebook are no one's in the roster"].append(
                    listed.label
                )
                continue
            graded = by_id[matched[number].id]
            self._comment(rows[number], graded, comments)
            for what, who in self._fill(number, rows[number], graded, result.points):
                reports[what].append(who)
        placed = {student.id for student in matched.values()}
        for row in result.students:
            if row.score is not None and row.id not in placed and not row.kept:
                reports["These have a score and no row in the gradebook"].append(row.label)

        notices = list(self._general_notices(result.points))
        notices += [
            f"{what}: {feedback.listed(names, _MOST_NAMED)}." for what, names in reports.items()
        ]
        return sheets.as_csv([headings, *rows.values()], sheet.separator), notices
