"""What the instructor decides by hand. vexlab only reads this file, so it outlasts any regrade.

Every row takes effect or is an error. A column that is not ours is the staff's own.
"""

import difflib
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from vexlab.base.errors import LabError
from vexlab.course.course import Assignment, Course
from vexlab.grading import sheets, vocabulary
from vexlab.grading.roster import Roster, Student
from vexlab.grading.sheets import Sheet, folded, words_of
from vexlab.grading.times import When
from vexlab.grading.timing import MAX_EXTENSION_DAYS

HEADINGS = (
    *("student", "lab", "task", "score", "extension_days", "submitted", "file", "reason"),
    "days_late",
)
_EFFECTS = HEADINGS[3:]
_REMEDY = f"The headings are: {', '.join(HEADINGS)}."
ABSENT, EXCUSED = "absent", "excused"
# What a column would be called if it were meant as one of ours.
_SYNONYMS = {
    **dict.fromkeys(("mark", "grade", "points"), "score"),
    **dict.fromkeys(("extension", "days", "extradays", "daysextension"), "extension_days"),
    **dict.fromkeys(("late", "latedays"), "days_late"),
}


@dataclass(frozen=True)
class NamedFile:
    name: str
    # Empty unless it is one task's file.
    task: str
    # The file and row that name it, for messages.
    place: str = field(default="", compare=False)


@dataclass
class Override:
    # By task, with "" for the whole lab.
    scores: dict[str, float] = field(default_factory=dict)
    # ABSENT, EXCUSED or empty.
    standing: str = ""
    extension_days: float = 0
    submitted: When | None = None
    days_late: int | None = None
    files: list[NamedFile] = field(default_factory=list)
    reasons: list[str] = field(default_factory=list)
    # The name of the file that it was read from.
    source: str = field(default="", compare=False)

    @property
    def sets_the_time(self) -> bool:
        return bool(self.submitted) or self.days_late is not None


@dataclass
class Overrides:
    # Where a file that is not in the download is looked for.
    folders: list[Path]
    # By the student's ID.
    of: dict[str, Override] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)


def _refuse_misspelt_headings(sheet: Sheet, others: list[str]) -> None:
    """A heading that holds one of ours and more, such as `score before`, is meant as another."""
    missing = [name for name in HEADINGS if sheet.column(name) is None]
    for heading in others:
        close = difflib.get_close_matches("_".join(words_of(heading)), missing, 1, cutoff=0.8)
        meant = next(iter(close), _SYNONYMS.get(folded(heading)))
        if meant in missing and not set(words_of(meant)) < set(words_of(heading)):
            raise LabError(
                f"{sheet.path} has a column '{heading}', which would be ignored.",
                f"Call it '{meant}'. If it is the staff's own, add an empty column '{meant}'.",
            )


@dataclass(frozen=True)
class _Row:
    sheet: Sheet
    number: int

    def __getitem__(self, heading: str) -> str:
        return self.sheet.cell(self.number, heading)

    def refuse(self, problem: str, remedy: str) -> LabError:
        return self.sheet.refuse(self.number, problem, remedy)

    def set_once(self, override: Override, name: str, value: object) -> None:
        if getattr(override, name) not in (None, "", value):
            raise self.refuse(f"an earlier row gives another {name}.", "Remove one of them.")
        setattr(override, name, value)


def _task_in(row: _Row, assignment: Assignment) -> str:
    tasks = {name.lower(): t.name for t in assignment.lab.tasks for name in (t.file, t.name)}
    task = row["task"].lower()
    if task and task not in tasks:
        names = ", ".join(known.name for known in assignment.lab.tasks)
        raise row.refuse(f"there is no task '{task}'.", f"Choose from: {names}.")
    if task and not any(row[name] for name in ("score", "file", "reason")):
        remedy = "Give its score or its file. Times and extensions are the whole lab's."
        raise row.refuse(f"it names the task {task}, and decides nothing about it.", remedy)
    return tasks.get(task, "")


def _add_score(override: Override, row: _Row, task: str, points: float) -> None:
    word = folded(row["score"])
    if row["score"].startswith("+"):
        raise row.refuse(f"'{row['score']}' looks like a bonus.", "Give the whole new score.")
    if word == ABSENT or word in vocabulary.EXCUSED:
        if task:
            raise row.refuse(f"only a whole lab can be '{row['score']}'.", "Leave the task out.")
        row.set_once(override, "standing", ABSENT if word == ABSENT else EXCUSED)
    elif (score := row.sheet.number(row.number, "score")) is not None:
        if not 0 <= score <= points:
            raise row.refuse(f"{score:g} is not from 0 to {points:g}.", "Give a score in points.")
        if override.scores.setdefault(task, score) != score:
            raise row.refuse("an earlier row gives another score.", "Remove one of them.")
    if override.standing and override.scores:
        raise row.refuse(f"they are {override.standing}, and have a score.", "Remove one of them.")


def _add_times(override: Override, row: _Row, course: Course, assignment: Assignment) -> None:
    days, late = (row.sheet.number(row.number, name) for name in ("extension_days", "days_late"))
    if (days or late) and assignment.deadline is None:
        remedy = f"Give [labs.{assignment.lab.name}] a deadline, or remove the days."
        raise row.refuse("it counts days from a deadline, and the lab has none.", remedy)
    if not 0 <= (days or 0) <= MAX_EXTENSION_DAYS:
        raise row.refuse(f"{days:g} days is no extension.", "Give at most a year.")
    override.extension_days += days or 0
    if late is not None:
        if not late.is_integer() or not 0 <= late <= MAX_EXTENSION_DAYS:
            raise row.refuse(f"{late:g} is no number of days late.", "Give 0 or a whole number.")
        row.set_once(override, "days_late", int(late))
    if override.extension_days and override.days_late is not None:
        remedy = "Keep one: days_late is what is left after any extension."
        raise row.refuse("they have both days_late and extension_days.", remedy)
    if "" in override.scores and override.days_late is not None:
        remedy = "Keep one, or give scores for the tasks, which the penalty does apply to."
        raise row.refuse("the lab's score is final, so days_late would have no effect.", remedy)
    if submitted := row.sheet.time(row.number, course.zone, "submitted"):
        row.set_once(override, "submitted", submitted)


def _add_file(override: Override, row: _Row, task: str) -> None:
    named = NamedFile(row["file"], task, f"{row.sheet.path}, row {row.number}")
    if task and any(other.task == task and other != named for other in override.files):
        raise row.refuse(f"an earlier row gives another file for {task}.", "Remove one of them.")
    override.files.append(named)


def _students_in(row: _Row, roster: Roster) -> list[Student]:
    who = row["student"]
    if who.startswith("#"):
        raise row.refuse("a row cannot be commented out.", "Remove the row, or the '#'.")
    is_one_student = roster.with_key(who) or roster.with_name(who)
    group = [] if is_one_student else roster.in_group(who) or roster.in_listed_group(who)
    return group or [roster.only(who, f"{row.sheet.path}, row {row.number},")]


def _is_for(row: _Row, course: Course, assignment: Assignment) -> bool:
    if not row["lab"] and len(course.assignments) > 1:
        raise row.refuse("it names no lab.", "The course has several, so fill that in.")
    if row["lab"] and row["lab"].lower() not in course.assignments:
        remedy = f"Choose from: {', '.join(course.assignments)}."
        raise row.refuse(f"the course has no lab '{row['lab']}'.", remedy)
    return course.assignment(row["lab"] or None).lab.name == assignment.lab.name


def usual_file(course: Course) -> Path | None:
    """Finds overrides.csv beside the course file, or a workbook that is named so."""
    names = (course.folder / f"overrides{suffix}" for suffix in (".csv", *sheets.WORKBOOKS))
    return next(filter(Path.exists, names), None)


def rows_for(path: Path, lab: str) -> list[list[str]]:
    """Gives the cells that bear on one lab, unchecked."""
    sheet = sheets.read(path, ["student"], _REMEDY)
    rows = (_Row(sheet, number) for number in sheet.rows)
    return [[row[name] for name in HEADINGS] for row in rows if row["lab"].lower() in ("", lab)]


def read(
    path: Path, course: Course, assignment: Assignment, roster: Roster, lab_points: float
) -> Overrides:
    sheet = sheets.read(path, ["student"], _REMEDY)
    for heading in HEADINGS:
        sheet.column(heading)
    others = [sheet.name_of(column) for column in sheet.unused_columns()]
    _refuse_misspelt_headings(sheet, others)

    decided: dict[str, Override] = defaultdict(lambda: Override(source=path.name))
    extensions: set[tuple[str, ...]] = set()
    for row in (_Row(sheet, number) for number in sheet.rows):
        if not any(row[name] for name in _EFFECTS):
            raise row.refuse("it decides nothing.", f"Fill in one of: {', '.join(_EFFECTS)}.")
        if not _is_for(row, course, assignment):
            continue
        task = _task_in(row, assignment)
        for student in _students_in(row, roster):
            # Extensions add up, so a row that was pasted twice would count twice.
            extension = (student.id, row["extension_days"], row["reason"])
            if sheet.number(row.number, "extension_days") and extension in extensions:
                raise row.refuse("it repeats an extension.", "Remove it, or give one row the sum.")
            extensions.add(extension)
            override = decided[student.id]
            _add_score(
                override, row, task, assignment.lab.task(task).points if task else lab_points
            )
            _add_times(override, row, course, assignment)
            if row["file"]:
                _add_file(override, row, task)
            override.reasons += filter(None, [row["reason"]])

    notices = [f"In {path.name}, these columns are the staff's own: {', '.join(others)}."] * bool(
        others
    )
    notices += [f"In {path.name}, the sheet '{name}' is not read." for name in sheet.other_sheets]
    twins = (path.with_suffix(suffix) for suffix in sheets.WORKBOOKS if suffix != path.suffix)
    notices += [
        f"{twin.name} is not read, since {path.name} is." for twin in twins if twin.exists()
    ]
    return Overrides([path.resolve().parent, course.folder], dict(decided), notices)
