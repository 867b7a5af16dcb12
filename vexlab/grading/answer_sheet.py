"""The spreadsheet in which the staff mark written answers. Each run reads it and writes it back.

Nothing that the staff typed is ever dropped. A row is known by its key, a hash of the student, the
question and the answer, which no spreadsheet will turn into a date or round off.
"""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path

from vexlab.course.course import Assignment
from vexlab.errors import LabError
from vexlab.explain import printable
from vexlab.grading import file_names, sheets
from vexlab.grading.attempts import Attempt
from vexlab.grading.handins import Handin
from vexlab.grading.jobs import Store
from vexlab.grading.marks import AnswerMark
from vexlab.grading.sheets import Sheet
from vexlab.labs.answers import AnswerReader, Question
from vexlab.labs.workspace import ANSWERS_FILE
from vexlab.user_text import decoded

MAX_BYTES = 256 << 20
# A spreadsheet's cell holds 32,767.
MAX_ANSWER_CHARACTERS = 20_000
_HEADINGS = (
    *("question", "student", "name", "asked", "answer"),
    *("out_of", "mark", "comment", "note", "key"),
)
_REPLACED = "No longer counts: the answer has changed, or is not in the results."

_Row = dict[str, str]


def points_by_question(assignment: Assignment, reader: AnswerReader) -> dict[Question, float]:
    points, questions = assignment.answer_points, reader.questions
    if not isinstance(points, list):
        return dict.fromkeys(questions, points)
    if len(points) != len(questions):
        lab, numbers = assignment.lab.name, ", ".join(question.number for question in questions)
        raise LabError(
            f"The {lab} lab has {len(questions)} questions, and answer_points lists {len(points)}.",
            f"Under [labs.{lab}], give one number for all, or one for each of: {numbers}.",
        )
    return dict(zip(questions, points, strict=True))


def _headings_in(sheet: Sheet) -> dict[int, str]:
    ours = {sheet.column(heading): heading for heading in _HEADINGS}
    filled = sheet.unused_columns()
    columns = (n for n, heading in enumerate(sheet.headings) if heading or n in filled)
    names: dict[int, str] = {}
    for column in columns:
        name = ours.get(column, sheet.name_of(column))
        names[column] = f"{name} {column + 1}" if name in names.values() else name
    return names


def _entered(row: _Row) -> _Row:
    """Picks out what the staff typed: the mark, the comment and any column of their own."""
    ours = set(_HEADINGS) - {"mark", "comment"}
    return {name: cell for name, cell in row.items() if cell and name not in ours}


@dataclass
class AnswerSheet:
    path: Path
    points: dict[Question, float]
    reader: AnswerReader
    store: Store
    _separator: str = ","
    _saved_headings: list[str] = field(default_factory=list)
    _saved: dict[str, tuple[int, _Row]] = field(default_factory=dict)
    _rows: dict[str, _Row] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for copy in map(self.path.with_suffix, sheets.WORKBOOKS):
            if copy.exists():
                raise LabError(
                    f"{copy} is not read, and may have marks that {self.path.name} lacks.",
                    f"Save it as CSV over {self.path.name}, and move it away.",
                )
        if self.path.exists():
            self._read()

    def _read(self) -> None:
        remedy = "Put it back. To start the marking afresh, move the file away."
        sheet = sheets.read_back(self.path, ("key", "mark", "comment"), MAX_BYTES, remedy)
        self._separator = sheet.separator
        names = _headings_in(sheet)
        self._saved_headings = list(names.values())
        for number, cells in sheet.rows.items():
            row = {name: sheets.as_typed(cells[column]) for column, name in names.items()}
            if not _entered(row):
                continue
            if not row["key"]:
                raise sheet.refuse(number, "it has no key.", "Use the row that vexlab wrote.")
            if row["mark"] and sheets.as_number(row["mark"]) is None:
                problem = f"the mark '{row['mark']}' is not plainly a number."
                raise sheet.refuse(number, problem, "Write it as 1 or 1.5, and words as a comment.")
            first, earlier = self._saved.setdefault(row["key"], (number, row))
            if _entered(earlier) != _entered(row):
                raise sheet.refuse(number, f"row {first} marks the same answer.", "Remove one.")

    def _answers_in(self, attempt: Attempt) -> dict[str, str]:
        """If several files could be the answers, the marker sees them all."""
        versions = attempt.likely(ANSWERS_FILE) or attempt.versions.get(ANSWERS_FILE, [])
        texts = {v: self.reader.by_question(decoded(self.store.read(v.sha256))) for v in versions}
        answers = {}
        for number in (question.number for question in self.points):
            given = {by_number[number]: v for v, by_number in texts.items() if by_number[number]}
            labelled = (
                f"[{v.path}]\n{text}" if len(given) > 1 else text for text, v in given.items()
            )
            answer = printable("\n\n".join(labelled))
            if len(answer) > MAX_ANSWER_CHARACTERS:
                answer = f"{answer[:MAX_ANSWER_CHARACTERS]} [The rest is in {versions[0].path}]"
            answers[number] = answer
        return answers

    def _score(self, key: str, points: float) -> float | None:
        number, row = self._saved.get(key, (0, {}))
        score = sheets.as_number(row.get("mark", ""))
        if score is not None and not 0 <= score <= points:
            raise LabError(
                f"{self.path}, row {number}: {score:g} is not from 0 to {points:g}.",
                "Give a mark in points. answer_points in the course file sets what each is worth.",
            )
        return score

    def marks_of(self, handin: Handin) -> list[AnswerMark]:
        """Gives a student's marks so far, and puts their answers on the sheet. A group has one."""
        attempt, student = handin.claims[0].attempt, handin.student
        if attempt is None or not attempt.versions:
            return []
        answers = self._answers_in(attempt)
        others = [v.path for v in attempt.versions.get(ANSWERS_FILE, [])[1:] if v.is_unlikely]
        others += [
            path for path in (*attempt.unused, *attempt.unreadable) if file_names.is_prose(path)
        ]
        if not any(answers.values()) and not others:
            return [
                AnswerMark(question.number, points, "", 0)
                for question, points in self.points.items()
            ]

        marks = []
        for question, points in self.points.items():
            answer = answers[question.number]
            # With no text here, the mark is for the documents.
            marked = " ".join(answer.split()) or " ".join(others)
            named = "\0".join((student.seed_name, question.number, marked))
            key = f"k{hashlib.sha256(named.encode()).hexdigest()[:15]}"
            row = self._rows.setdefault(key, {"student": "", "name": student.group or student.name})
            row |= {"question": f"Q{question.number}", "asked": question.text, "answer": answer}
            row |= {
                "out_of": f"{points:g}",
                "key": key,
                "student": f"{row['student']} {student.id}".strip(),
            }
            row["note"] = f"See also {', '.join(others[:5])}." * bool(others)
            row |= _entered(self._saved.get(key, (0, {}))[1])
            marks.append(
                AnswerMark(
                    question.number,
                    points,
                    answer,
                    self._score(key, points),
                    row.get("comment", ""),
                )
            )
        return marks

    @property
    def has_rows(self) -> bool:
        return bool(self._rows or self._saved_headings)

    def orphans(self) -> list[_Row]:
        """Lists the rows with marks or comments that belong to no present answer."""
        return [row for key, (_number, row) in self._saved.items() if key not in self._rows]

    def as_csv(self) -> bytes:
        """Puts all the answers to one question together, which is how they are marked evenly."""
        order = {f"Q{question.number}": place for place, question in enumerate(self.points)}
        rows = sorted(self._rows.values(), key=lambda row: order[row["question"]])
        rows += [row | {"note": _REPLACED} for row in self.orphans()]
        headings = list(dict.fromkeys([*self._saved_headings, *_HEADINGS]))
        table = [headings, *([row.get(name, "") for name in headings] for row in rows)]
        return sheets.as_csv(table, self._separator)
