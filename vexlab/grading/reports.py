"""What the staff read: the table of grades, the choices to make, and the class's summary."""

import hashlib
import math
import re
import statistics
import textwrap
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import jinja2

from vexlab.base import plots
from vexlab.base.tables import table
from vexlab.grading import overrides, sheets
from vexlab.grading.feedback import as_sentence, listed
from vexlab.grading.marks import ClassResult, Status
from vexlab.grading.similarity import Similarity
from vexlab.model.explain import printable

CONVERGENCE = (
    "Short correct answers converge, so a match is a reason to look and is no proof. The "
    "starter's code is left out, and scores stay as they are."
)
KINDS = {
    "identical": "identical",
    "similar": "similar",
    "public": "identical to our public solution",
    "like-public": "similar to our public solution",
}
# On the terminal. The summary's page has them all.
_MOST_ROWS = 40
_MOST_STUDENTS = 8
# On the page, for each set of students.
_MOST_PAIRS = 5
_MOST_LINES = 150


def file_name_of(student_id: str) -> str:
    if re.fullmatch(r"\w[\w.@-]{0,63}", student_id, re.ASCII):
        return student_id
    return f"student-{hashlib.sha256(student_id.encode()).hexdigest()[:12]}"


def _shown(score: float | None) -> str:
    return "none" if score is None else f"{score:g}"


def grades_csv(result: ClassResult) -> bytes:
    tasks = [mark.task for mark in result.students[0].tasks]
    headings = ["id", "name", "group", "status", "score", "points", *tasks]
    headings += ["days_late", "penalty_percent", "submitted", "sha256", "reason", "written"]
    rows = [
        [
            *(s.id, s.name, s.group, s.status, s.score, result.points),
            *(mark.score for mark in s.tasks),
            *(s.days_late, s.penalty_percent, s.submitted, s.sha256, s.reason, s.written_score),
        ]
        for s in result.students
    ]
    return sheets.as_csv([headings, *rows])


def choices_csv(result: ClassResult) -> bytes:
    """Lists every choice as rows of the overrides. The last columns are for the eye."""
    rows: list[list[object]] = [[*overrides.HEADINGS, "name", "choice", "would_score", "question"]]
    for student in result.students:
        for doubt in student.doubts:
            for choice in doubt.choices:
                about = [student.name, choice.reading, choice.score, doubt.question]
                rows += [[*map(row.get, overrides.HEADINGS), *about] for row in choice.overrides]
    return sheets.as_csv(rows)


def _pass_rates(result: ClassResult) -> dict[str, float]:
    tried: Counter[str] = Counter()
    passed: Counter[str] = Counter()
    for mark in (mark for student in result.students for mark in student.tasks):
        for item in mark.result.items if mark.result else []:
            tried[f"{mark.task}: {item.name}"] += 1
            passed[f"{mark.task}: {item.name}"] += item.passed
    return {name: 100 * passed[name] / count for name, count in tried.items()}


def summary_page(result: ClassResult, similarity: Similarity) -> str:
    scores = [student.score for student in result.students if student.score is not None]
    results = [mark.result for student in result.students for mark in student.tasks if mark.result]
    source = Path(__file__).with_name("summary.html").read_text()
    templates = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    templates.filters["shown"] = _shown
    return templates.from_string(source).render(
        result=result,
        names={student.id: student.label for student in result.students},
        side_by_side=similarity.side_by_side,
        kinds=KINDS,
        convergence=CONVERGENCE,
        most_pairs=_MOST_PAIRS,
        most_lines=_MOST_LINES,
        scores=scores,
        mean=statistics.fmean(scores or [0]),
        median=statistics.median(scores or [0]),
        mistakes=Counter(f"{r.task}: {name}" for r in results for name in r.mistakes).most_common(),
        histogram=plots.histogram(scores, math.ceil(result.points), "score", "students"),
        pass_rates=plots.bars(
            _pass_rates(result), "passed by, in percent of those whose work built"
        ),
    )


def _section(title: str, lines: list[str]) -> Iterator[str]:
    rest = [f"And {len(lines) - _MOST_ROWS} more, in summary.html."] * (len(lines) > _MOST_ROWS)
    items = (textwrap.indent(line, "  ") for line in (*lines[:_MOST_ROWS], *rest))
    yield from ["\n".join([title, *items])] * bool(lines)


def _choices(result: ClassResult) -> Iterator[str]:
    for student in result.students:
        for doubt in student.doubts:
            lines = [f"{student.label}: {doubt.question}"]
            for choice in doubt.choices:
                lines.append(f"  - {choice.reading} (score: {_shown(choice.score)})")
                lines.append(f"      {choice.as_text}")
            yield "\n".join(lines)


def _alike(result: ClassResult) -> Iterator[str]:
    for found in result.similar:
        students = listed(found.students, _MOST_STUDENTS)
        yield f"{found.file}, {KINDS[found.kind]}{' (short)' * found.is_short}: {students}"


def _without_a_score(result: ClassResult) -> Iterator[str]:
    """Those who only wait for a marker are counted, since at first that is the whole class."""
    rows = [(kind, who, why.partition("\n")[0]) for kind, who, why in result.needing_attention()]
    waiting = sum(kind == Status.UNMARKED for kind, _who, _why in rows)
    rows = [row for row in rows if row[0] != Status.UNMARKED]
    rows += [(Status.UNMARKED, f"{waiting} in all", "Their answers have no marks yet.")] * bool(
        waiting
    )
    yield from [table(("no score", "who or what", "why"), rows)] * bool(rows)


def as_text_summary(result: ClassResult) -> str:
    scored = sum(student.score is not None for student in result.students)
    parts = [f"{result.lab}: {scored} of {len(result.students)} students have a score."]
    parts += _without_a_score(result)
    title = "To settle each, add one choice to the overrides. choices.csv has the rows."
    parts += _section(title, list(_choices(result)))
    unused = [f"These columns of the roster are not used: {', '.join(result.unused_columns)}."]
    parts += _section("About this run:", [*result.notices, *unused * bool(result.unused_columns)])
    noted = (s for s in result.students if s.score is not None or s.status is Status.UNMARKED)
    notes = [f"{s.label}: {' '.join(map(as_sentence, s.notes))}" for s in noted if s.notes]
    parts += _section("About single students:", notes)
    parts += _section(f"Work that is alike. {CONVERGENCE}", list(_alike(result)))
    if result.changes:
        changes = [
            (c.student, c.task or "(lab)", _shown(c.before), _shown(c.after))
            for c in result.changes
        ]
        parts.append(table(("changed", "task", "before", "after"), changes))
    return printable("\n\n".join(parts))
