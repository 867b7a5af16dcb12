"""Who is in the class. A Canvas gradebook or a Moodle worksheet is a roster too."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from vexlab.base.errors import LabError
from vexlab.course.course import Assignment, Course
from vexlab.grading import sheets, vocabulary
from vexlab.grading.sheets import Sheet, folded, words_of

MAX_STUDENTS = 10_000
_IDENTITIES = (*vocabulary.ID, *vocabulary.LOGIN, *vocabulary.OTHER_IDENTITIES)
_NUMBERED = re.compile(r"(\D+?) ?(\d+)")


def key_of(text: str) -> str:
    """A spreadsheet drops a number's leading zeros, and may give it a decimal point."""
    number = re.fullmatch(r"'?0*(\d+?)([.,]0+)?", text.strip())
    return number[1] if number else folded(text)


def keys_of(identities: Iterable[str]) -> frozenset[str]:
    """Gives the keys of IDs, logins and addresses. An address also stands for its first part."""
    parts = (part for text in identities for part in (text, text.split("@")[0]))
    return frozenset(map(key_of, parts)) - {""}


@dataclass(frozen=True)
class Student:
    id: str
    name: str
    # Their ID, login and address, each as `key_of` gives it.
    keys: frozenset[str]
    # Moodle's number for them in one assignment, which is not their ID.
    participant: str = ""
    # Their number in a download, if the roster is Canvas's own export.
    canvas_id: str = ""
    group: str = ""
    # What the roster calls their group. It counts only if an entry is named after it.
    listed_group: str = ""

    @property
    def seed_name(self) -> str:
        return f"group {self.group}" if self.group else key_of(self.id)

    @property
    def label(self) -> str:
        return self.id if self.name == self.id else f"{self.name} ({self.id})"

    def resembles(self, name: str, closely: bool) -> bool:
        """Allows for a middle name or another spelling. With no name to go by, any will do."""
        words, text = words_of(self.name), folded(name)
        shared = [word for word in words if word in text]
        if self.name == self.id or any(key in text for key in self.keys if len(key) > 3):
            return True
        if len(shared) >= min(2, len(words)):
            return True
        return not closely and any(len(word) > 2 or not word.isascii() for word in shared)


def read_sheet(path: Path, course: Course) -> Sheet:
    remedy = "Name its column as `id` under [columns] in the course file."
    sheet = sheets.read(path, (course.columns.id, *_IDENTITIES), remedy)
    if len(sheet.rows) > MAX_STUDENTS:
        raise LabError(f"{path} has over {MAX_STUDENTS:,} rows.", "Grade it in sections.")
    return sheet


def is_points_row(sheet: Sheet, row: int) -> bool:
    return folded(sheet.rows[row][0]) == "pointspossible"


def is_canvas_export(sheet: Sheet) -> bool:
    present = set(map(folded, sheet.headings))
    has_its_marks = not present.isdisjoint({"sisuserid", "sisloginid"}) or any(
        is_points_row(sheet, row) for row in list(sheet.rows)[:3]
    )
    return has_its_marks and "id" in present


def _participant_cell(sheet: Sheet, row: int, course: Course) -> str:
    """Finds a cell such as `Participant 311`, which Moodle puts first whatever the language."""
    named = sheet.cell(row, "Identifier", course.columns.id)
    if re.fullmatch(r"\D{6,}?\d+", named):
        return named
    first = sheet.rows[row][0]
    is_one = _NUMBERED.fullmatch(first) and folded(first).startswith(vocabulary.PARTICIPANT)
    return first if is_one else ""


def _student_in(sheet: Sheet, row: int, course: Course, is_canvas: bool) -> Student | None:
    """Gives None for the rows that Canvas puts under its headings."""
    identities = [
        cell for name in (course.columns.id, *_IDENTITIES) if (cell := sheet.cell(row, name))
    ]
    halves = (sheet.cell(row, *vocabulary.GIVEN_NAME), sheet.cell(row, *vocabulary.FAMILY_NAME))
    name = sheet.cell(row, course.columns.name, *vocabulary.NAME) or " ".join(halves).strip()
    if is_points_row(sheet, row) or not (identities or name):
        return None
    if not identities or not key_of(identities[0]):
        raise sheet.refuse(
            row, f"'{name or identities[0]}' has no ID.", "Fill it in, or remove the row."
        )
    if re.fullmatch(r"\d[.,]\d+E\+\d+", identities[0], re.IGNORECASE):
        raise sheet.refuse(
            row,
            f"a spreadsheet has rounded the ID to {identities[0]}.",
            "Export the roster again, and do not save it from there with that column as numbers.",
        )

    participant = _participant_cell(sheet, row, course)
    # Moodle numbers its participants afresh in each assignment, so any other identity comes first.
    lasting = [text for text in identities if text != participant] or identities
    return Student(
        *(lasting[0], name or lasting[0], keys_of(identities)),
        participant=re.sub(r"^\D+", "", participant),
        canvas_id=key_of(sheet.cell(row, "ID")) if is_canvas else "",
        listed_group=sheet.cell(row, course.columns.group, *vocabulary.GROUP),
    )


def students_in(sheet: Sheet, course: Course) -> dict[int, Student]:
    """Gives the student of each row that has one."""
    is_canvas = is_canvas_export(sheet)
    found = ((row, _student_in(sheet, row, course, is_canvas)) for row in sheet.rows)
    return {row: student for row, student in found if student}


class Roster:
    def __init__(self, students: Iterable[Student]) -> None:
        self.students = list(students)
        self._index: dict[tuple[str, str], list[Student]] = defaultdict(list)
        for student in self.students:
            # The family name may come first or last.
            words = words_of(student.name)
            spellings = {"".join(words[turn:] + words[:turn]) for turn in range(len(words))}
            handles = {("key", key) for key in student.keys} | {("name", s) for s in spellings}
            handles |= {("participant", student.participant), ("canvas", student.canvas_id)}
            handles |= {("group", folded(student.group)), ("listed", folded(student.listed_group))}
            for handle in (handle for handle in handles if handle[1]):
                self._index[handle].append(student)
        self.is_from_canvas = any(student.canvas_id for student in self.students)
        self.is_from_moodle = any(student.participant for student in self.students)

    def with_key(self, text: str) -> list[Student]:
        found = self._index.get(("key", key_of(text)), [])
        return [student for student in found if key_of(student.id) == key_of(text)] or found

    def with_name(self, text: str) -> list[Student]:
        return self._index.get(("name", folded(text)), [])

    def with_participant(self, number: str) -> list[Student]:
        return self._index.get(("participant", number), [])

    def with_canvas_number(self, number: str) -> list[Student]:
        kind = "canvas" if self.is_from_canvas else "key"
        return self._index.get((kind, key_of(number)), [])

    def in_group(self, text: str) -> list[Student]:
        return self._index.get(("group", folded(text)), [])

    def in_listed_group(self, text: str) -> list[Student]:
        return self._index.get(("listed", folded(text)), [])

    def team_of(self, student: Student) -> list[Student]:
        return self.in_group(student.group) or [student]

    def only(self, text: str, where: str) -> Student:
        found = self.with_key(text) or self.with_name(text)
        if len(found) != 1:
            raise LabError(
                f"{where} names '{text}', who is {len(found)} students of the roster."
                if found
                else f"{where} names '{text}', who is not in the roster.",
                "Give the ID that the roster has.",
            )
        return found[0]

    def _by_key(self, listed: Student) -> set[Student]:
        return {student for key in listed.keys for student in self._index.get(("key", key), [])}

    def matches(self, others: Mapping[int, Student]) -> dict[int, Student]:
        """Finds our student for each row of another table, which may know them by other IDs.

        Two systems may give one number to different people, and two people may have one name. So
        a number alone counts if the tables are seen to share numbers, and a name alone if not.
        """
        agreeing = {
            row: self._by_key(listed).intersection(self.with_name(listed.name))
            for row, listed in others.items()
        }
        share_keys, found = any(agreeing.values()), {}
        taken = set().union(*agreeing.values())
        for row, listed in others.items():
            by_key, by_name = self._by_key(listed), set(self.with_name(listed.name))
            alike = {
                student
                for student in by_key
                if listed.name == listed.id or student.resembles(listed.name, not share_keys)
            }
            guessed = alike if by_key and not by_name else set() if share_keys else by_name
            candidates = agreeing[row] or guessed - taken
            candidates = candidates.intersection(self.with_key(listed.id)) or candidates
            if len(candidates) == 1:
                (found[row],) = candidates
        rows_of = Counter(found.values())
        return {row: one for row, one in found.items() if rows_of[one] == 1 or agreeing[row]}


def of_class(sheet: Sheet, listed: Mapping[int, Student]) -> Roster:
    students: dict[str, Student] = {}
    for row, student in listed.items():
        if students.setdefault(key_of(student.id), student) != student:
            raise sheet.refuse(
                row, f"another student has the ID {student.id}.", "Remove one of them."
            )
    if not students:
        raise LabError(f"{sheet.path} lists no students.", "Give each a row under the headings.")
    return Roster(students.values())


def in_groups(roster: Roster, assignment: Assignment, course: Course) -> Roster:
    groups: dict[Student, str] = {}
    for group, members in assignment.groups.items():
        for member in members:
            if groups.setdefault(roster.only(member, f"The group {group}"), group) != group:
                raise LabError(f"{member} is in two groups.", f"Mend the groups in {course.path}.")
    return Roster(replace(student, group=groups.get(student, "")) for student in roster.students)
