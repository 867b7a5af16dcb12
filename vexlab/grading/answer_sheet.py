"""The spreadsheet in which the staff mark written answers. Each run reads it and writes it back.

Nothing that the staff typed is ever dropped. A row is known by its key, a hash of the student, the
question and the answer, which no spreadsheet will turn into a date or round off.
"""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path

from vexlab.base.errors import LabError
from vexlab.base.user_text import decoded
from vexlab.course.course import Assignment
from vexlab.grading import file_names, sheets
from vexlab.grading.attempts import FOR_THE_STAFF, NOT_THE_LABS, Attempt
from vexlab.grading.handins import Handin
from vexlab.grading.jobs import Store
from vexlab.grading.marks import AnswerMark
from vexlab.grading.roster import Student
from vexlab.grading.sheets import Sheet
from vexlab.labs.answers import AnswerReader, Question
from vexlab.labs.workspace import ANSWERS_FILE
from vexlab.model.explain import printable

MAX_BYTES = 256 << 20
# A spreadsheet's cell holds 32,767.
MAX_ANSWER_CHARACTERS = 20_000
_HEADINGS = (
    *("question", "student", "name", "asked", "answer"),
    *("from_vexlab", "out_of", "mark", "comment", "key"),
)
_BLANK = "No answers were found. This counts as 0 unless you give a mark."
_NOT_KEPT = "Any document was not kept. Grade the download again to see if they handed one in."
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


def _documents_in(attempt: Attempt) -> list[str]:
    """Lists the other files that may hold answers."""
    versions = attempt.versions.get(ANSWERS_FILE, [])[1:]
    unused = [path for path, why in attempt.unused.items() if why in (NOT_THE_LABS, FOR_THE_STAFF)]
    others = filter(file_names.is_prose, (*unused, *attempt.unreadable))
    return [*(version.path for version in versions if version.is_unlikely), *others]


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
        if score is not None and (before := sheets.as_number(row.get("out_of", ""))) not in (
            None,
            0,
            points,
        ):
            raise LabError(
                f"{self.path}, row {number}: it was out of {before:g}, and is now of {points:g}.",
                "Rescale the marks for that question, and put the new number in out_of.",
            )
        if score is not None and not 0 <= score <= points:
            raise LabError(
                f"{self.path}, row {number}: {score:g} is not from 0 to {points:g}.",
                "Give a mark in points. answer_points in the course file sets what each is worth.",
            )
        return score

    def _row(self, student: Student, question: Question, marked: str) -> _Row:
        """Finds or adds the row for an answer. A group's members share it."""
        named = "\0".join((student.seed_name, question.number, " ".join(marked.split())))
        key = f"k{hashlib.sha256(named.encode()).hexdigest()[:15]}"
        row = self._rows.setdefault(key, {"key": key, "name": student.group or student.name})
        row["student"] = f"{row.get('student', '')} {student.id}".strip()
        row |= {"question": f"Q{question.number}", "asked": question.text}
        return row

    def marks_of(self, handin: Handin) -> list[AnswerMark]:
        """Gives a student's marks so far, and puts their answers on the sheet."""
        attempt = handin.claims[0].attempt
        if attempt is None or not attempt.versions:
            return []
        answers, documents = self._answers_in(attempt), _documents_in(attempt)
        is_blank = not any(answers.values()) and not documents
        if is_blank and not any(self.points.values()):
            return []
        remark = _BLANK if is_blank else f"See also {', '.join(documents[:5])}." * bool(documents)
        if is_blank and handin.is_recovered:
            is_blank, remark = False, _NOT_KEPT
        # A mark is for the documents too, so it lapses if one of them changes.
        marks, hashes = [], sorted({attempt.prose.get(path, path) for path in documents})
        for question, points in self.points.items():
            answer = answers[question.number]
            row = self._row(handin.student, question, " ".join([answer, *hashes]))
            row |= {"answer": answer, "out_of": f"{points:g}", "from_vexlab": remark}
            row |= _entered(self._saved.get(row["key"], (0, {}))[1])
            score = self._score(row["key"], points)
            score = 0 if score is None and is_blank else score
            marks.append(AnswerMark(question.number, points, answer, score, row.get("comment", "")))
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
        rows += [row | {"from_vexlab": _REPLACED} for row in self.orphans()]
        headings = list(dict.fromkeys([*self._saved_headings, *_HEADINGS]))
        table = [headings, *([row.get(name, "") for name in headings] for row in rows)]
        return sheets.as_csv(table, self._separator)
