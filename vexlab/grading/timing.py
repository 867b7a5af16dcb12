"""Reads what a roster says about when each student handed in, and until when they might."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, field, replace
from datetime import datetime
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from vexlab.base.errors import LabError
from vexlab.course.course import Course
from vexlab.grading import times, vocabulary
from vexlab.grading.roster import Student
from vexlab.grading.sheets import BLANK, Sheet, as_number, folded, words_of
from vexlab.grading.times import TimeReader, When

MAX_EXTENSION_DAYS = 366
_LATE_WORDS = {"late", "lateness", "spat", "verspatet", "retard", "tarde", "atrasado", "ritardo"}
_EXTENSION_WORDS = {"extension", "extended", "extensions"}
_NOT_TAKING_PART = {*vocabulary.EXCUSED, "dropped", "withdrawn"}
_NOTHING = re.compile(r"[-0:.,]*|no?|none|false", re.IGNORECASE)


@dataclass
class Timing:
    submitted: When | None = None
    # Times that may be the submission's, by where each comes from.
    other_times: dict[str, When] = field(default_factory=dict)
    days_late: int | None = None
    extended_until: datetime | None = None
    extension_days: float = 0
    # The roster's own deadline for them, which need not be the course's.
    due: datetime | None = None
    # Each of these quotes a cell that was not understood in full, or is empty.
    says_late: str = ""
    may_be_extended: str = ""
    may_not_count: str = ""
    says_nothing_came: str = ""
    unknown_status: str = ""
    # The folded headings of the cells that said all this, if they are known.
    columns: frozenset[str] | None = field(default=None, compare=False)

    @property
    def is_extended(self) -> bool:
        return bool(self.extended_until or self.extension_days)

    def with_extension_of(self, other: "Timing") -> "Timing":
        return replace(
            self,
            extended_until=other.extended_until,
            extension_days=other.extension_days,
            due=other.due,
            may_be_extended=other.may_be_extended,
        )

    def shared_with(self, partners: Sequence["Timing"]) -> "Timing":
        """A group's work is as late as its last upload. Extensions stay each member's own."""
        dated = [timing for timing in (self, *partners) if timing.submitted]
        informed = (t for t in (self, *partners) if t.other_times or t.days_late or t.says_late)
        last = max(dated, key=lambda t: t.submitted.latest if t.submitted else 0, default=None)
        doubt = "a partner has an extension" * any(partner.is_extended for partner in partners)
        return replace(
            (last or next(informed, self)).with_extension_of(self),
            may_be_extended=self.may_be_extended or doubt * (not self.is_extended),
        )


_zones = cache(available_timezones)


def _quoted(sheet: Sheet, row: int, column: int) -> str:
    return f"the roster's {sheet.name_of(column)} says '{sheet.rows[row][column]}'"


class _Reader:
    def __init__(self, sheet: Sheet, course: Course) -> None:
        self._sheet, self._zone, named = sheet, course.zone, course.columns
        self._ignored = set(map(folded, named.ignore))
        for key in ("submitted", "status", "group"):
            if (heading := getattr(named, key)) and sheet.column(heading) is None:
                raise LabError(
                    f"{sheet.path} has no column '{heading}'.",
                    f"Set `{key}` under [columns] to one of: {', '.join(sheet.headings)}.",
                )
        self._submitted = self._known(named.submitted, *vocabulary.SUBMITTED)
        self._status = sheet.column(*self._known(named.status, *vocabulary.STATUS))
        self._extension = sheet.column(*self._known(*vocabulary.EXTENSION))
        self._due = sheet.column(*self._known(*vocabulary.DUE))
        self._days_late = sheet.column(*self._known(*vocabulary.DAYS_LATE))
        self._has_times = any(sheet.cell(row, *self._submitted) not in BLANK for row in sheet.rows)
        passed_over = self._ignored | set(map(folded, vocabulary.OTHER_TIMES))
        self._unknown = [
            column
            for column in sheet.unused_columns()
            # Canvas ends an assignment's heading with its number, and the cells are grades.
            if folded(sheet.headings[column]) not in passed_over
            and not re.search(r"\(\d+\)$", sheet.headings[column])
        ]

    def _known(self, *headings: str) -> list[str]:
        return [heading for heading in headings if folded(heading) not in self._ignored]

    def _time(self, row: int, column: int) -> When | None:
        text = self._sheet.rows[row][column]
        return self._sheet.time_reader(column, self._zone).read(text) if text else None

    def _read_extension(self, row: int, column: int, timing: Timing) -> None:
        days = as_number(self._sheet.rows[row][column])
        if days is not None and 0 <= days <= MAX_EXTENSION_DAYS:
            timing.extension_days = days
        elif when := self._time(row, column):
            timing.extended_until = when.latest
        else:
            timing.may_be_extended = _quoted(self._sheet, row, column)

    def _read_days_late(self, row: int, column: int, timing: Timing) -> None:
        days = as_number(self._sheet.rows[row][column])
        if days is not None and days.is_integer() and days >= 0:
            timing.days_late = int(days)
        else:
            timing.says_late = _quoted(self._sheet, row, column)

    def _read_due(self, row: int, column: int, timing: Timing) -> None:
        due = self._time(row, column)
        timing.due = due.latest if due else None
        timing.may_be_extended += "" if due else _quoted(self._sheet, row, column)

    def _read_status(self, row: int, column: int, timing: Timing) -> None:
        """Moodle joins its remarks with dashes, and only an extension has a date among them."""
        quoted = _quoted(self._sheet, row, column)
        parts = self._sheet.rows[row][column].split(" - ")
        if folded(parts[0]).startswith(vocabulary.DRAFT) or folded(parts[0]) in _NOT_TAKING_PART:
            timing.may_not_count = quoted
        elif folded(parts[0]).startswith(vocabulary.NOT_HANDED_IN):
            timing.says_nothing_came = quoted
        elif not folded(parts[0]).startswith(vocabulary.HANDED_IN):
            timing.unknown_status = parts[0]
        for index, part in enumerate(parts):
            words = set(words_of(part))
            if words & _EXTENSION_WORDS or (index and times.looks_like_one(part)):
                date = re.sub(r"^\D*([:\N{FULLWIDTH COLON}]|until)", "", part).strip()
                when = TimeReader([], self._zone, self._zone).read(date)
                timing.extended_until = when.latest if when else None
                timing.may_be_extended = "" if when else quoted
            elif words & _LATE_WORDS:
                timing.says_late = quoted

    def _read_unknown(self, row: int, column: int, timing: Timing) -> None:
        heading, text = self._sheet.name_of(column), self._sheet.rows[row][column]
        words, quoted = set(words_of(heading)), _quoted(self._sheet, row, column)
        if (words | set(words_of(text))) & _EXTENSION_WORDS:
            timing.may_be_extended = quoted
        elif folded(heading) in ("timezone", "tz") and timing.submitted and text in _zones():
            there = (end.replace(tzinfo=ZoneInfo(text)) for end in astuple(timing.submitted))
            timing.other_times[f"the clock in {text}"] = When(*there)
        elif words & _LATE_WORDS:
            timing.says_late = quoted
        elif not self._has_times and times.looks_like_one(text):
            if when := self._time(row, column):
                timing.other_times[f"the column '{heading}'"] = when
            else:
                timing.says_late = f"{quoted}, which may be a time"

    def _says_something(self, row: int, column: int) -> bool:
        """Under days late, even a zero does."""
        cell = self._sheet.rows[row][column]
        if column in (self._days_late, self._due):
            return cell not in BLANK
        return not _NOTHING.fullmatch(cell)

    def timing(self, row: int) -> Timing:
        timing = Timing(self._sheet.time(row, self._zone, *self._submitted))
        telling = {folded(name) for name in self._submitted if self._sheet.cell(row, name)}
        for column, read in (
            (self._extension, self._read_extension),
            (self._status, self._read_status),
            *((column, self._read_unknown) for column in self._unknown),
            (self._days_late, self._read_days_late),
            (self._due, self._read_due),
        ):
            if column is not None and self._says_something(row, column):
                before = replace(timing, other_times=dict(timing.other_times))
                read(row, column, timing)
                telling |= {folded(self._sheet.headings[column])} if timing != before else set()
        return replace(timing, columns=frozenset(telling))

    def doubt_unusual_statuses(self, timings: Mapping[int, Timing]) -> None:
        """In a language that we do not know, a status unlike most others may be a draft's."""
        if self._status is None:
            return
        dated = [row for row, timing in timings.items() if timing.submitted or timing.other_times]
        states = {row: folded(self._sheet.rows[row][self._status].split(" - ")[0]) for row in dated}
        counts = Counter(states.values())
        for row, state in states.items():
            is_known = state.startswith((*vocabulary.HANDED_IN, *vocabulary.NOT_HANDED_IN))
            if state and not is_known and counts[state] <= len(states) / 2:
                timings[row].may_not_count = _quoted(self._sheet, row, self._status)


def read(sheet: Sheet, listed: Mapping[int, Student], course: Course) -> dict[str, Timing]:
    """Gives each student's timing, by ID. It must be the last to read the sheet's columns."""
    reader = _Reader(sheet, course)
    by_row = {row: reader.timing(row) for row in listed}
    if any(student.participant for student in listed.values()):
        reader.doubt_unusual_statuses(by_row)
    timings: dict[str, Timing] = {}
    for row, student in listed.items():
        if timings.setdefault(student.id, by_row[row]) != by_row[row]:
            problem = f"another student has the ID {student.id}, with other times."
            raise sheet.refuse(row, problem, "Remove one of them.")
    return timings
