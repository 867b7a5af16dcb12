"""What a student reads about their grade, and the archives that return it to a whole class."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from vexlab.course.archives import zipped
from vexlab.course.course import Assignment
from vexlab.grading.handins import Address, Handin
from vexlab.grading.marks import LAB_BY_HAND, ClassResult, Status, StudentResult, TaskMark
from vexlab.grading.uploads import Origin
from vexlab.labs.feedback import task_as_text
from vexlab.model.explain import printable

_NO_SCORE = {
    Status.ABSENT: "There is no score.",
    Status.EXCUSED: "You are excused from this lab.",
    Status.UNMARKED: "There is no score yet, since the written answers are still being marked.",
}
_MOST_UNUSED = 20
_WAITING = "There is no score yet. The staff have to look at what you handed in."


def listed(names: Sequence[str], most: int) -> str:
    return "; ".join(names[:most]) + f"; and {len(names) - most} more" * (len(names) > most)


def as_sentence(note: str) -> str:
    """The reason in an override seldom has a full stop."""
    return note if note.endswith((".", "!", "?")) else f"{note}."


def _days(count: int) -> str:
    return "1 day" if count == 1 else f"{count} days"


def _earned(row: StudentResult) -> float:
    return round(sum(mark.score or 0 for mark in row.tasks) + (row.written_score or 0), 2)


def _penalty(row: StudentResult, assignment: Assignment) -> str:
    late = assignment.late
    grace = f" The grace of {late.grace_minutes:g} minutes was over." * bool(late.grace_minutes)
    return (
        f"Late penalty: {_days(row.days_late)} late.{grace} Each day that has begun costs "
        f"{late.percent_per_day:g}% of the score, so {row.penalty_percent:g}% comes off the "
        f"{_earned(row):g} points that the work earned, which leaves {row.score:g}."
    )


def _loss(mark: TaskMark) -> str:
    """Says why a task lost points, by the cases' descriptions and not their names."""
    result = mark.result if mark.result and mark.result.score == mark.score else None
    missed = [item.description for item in result.items if not item.passed] if result else []
    why = f"Not passed: {listed(missed, 3)}." if missed else mark.reason
    return f"{mark.task}: {mark.score:g} of {mark.points} points. {why}"


def in_brief(row: StudentResult) -> str:
    """Gives a gradebook's comment. It is empty if there is nothing to explain."""
    lost = [_loss(m) for m in row.tasks if m.score is not None and m.score < m.points]
    earned, points = row.written_score or 0, sum(answer.points for answer in row.answers)
    lost += [f"Written answers: {earned:g} of {points:g} points."] * (earned < points)
    late = [f"{_days(row.days_late)} late, which costs {row.penalty_percent:g}%."]
    parts = [*lost, *late * bool(row.penalty_percent)] * (LAB_BY_HAND not in row.notes)
    parts += map(as_sentence, row.notes_for_student)
    return printable(" ".join(["From the grader:", *parts])) if parts else ""


def _work(row: StudentResult) -> Iterator[str]:
    """Gives the part that a group's members have in common."""
    if row.sha256:
        lines = [f"This is the work of the group {row.group}."] * bool(row.group)
        lines += [f"Graded as {file}: {path}" for file, path in row.files.items()]
        lines += [f"Not graded: {path} ({why})" for path, why in row.unused.items()][:_MOST_UNUSED]
        yield "\n".join([*lines, f"The receipt, a SHA-256 hash: {row.sha256}"])
    yield from (task_as_text(mark.result) for mark in row.tasks if mark.result)
    yield from (_loss(m) for m in row.tasks if not m.result and m.score is not None and m.reason)
    shown = ""
    for one in row.answers:
        if not (one.points or one.comment or one.answer not in ("", shown)):
            continue
        marked = f": {one.score:g} of {one.points:g} points" if one.score is not None else ""
        lines = [f"Question {one.question}{marked * bool(one.points)}"]
        answer = "(The text above.)" if one.answer and one.answer == shown else one.answer
        lines += [f"  | {line}" for line in answer.splitlines()] or ["  No answer was found."]
        yield "\n".join(lines + [f"  Comment: {one.comment}"] * bool(one.comment))
        shown = one.answer


def _grade(row: StudentResult, result: ClassResult, assignment: Assignment) -> str:
    if row.score is None or row.excused:
        standing = Status.EXCUSED if row.excused else row.status
        return "\n".join([_NO_SCORE.get(standing, _WAITING), *row.notes_for_student])
    lines = [f"Score: {row.score:g} of {result.points:g}", *row.notes_for_student]
    lines += [
        f"{_loss(mark)} That replaces the {mark.result.score:g} below."
        for mark in row.tasks
        if mark.result and mark.score is not None and mark.score != mark.result.score
    ]
    return "\n".join(lines + ([_penalty(row, assignment)] if row.penalty_percent else []))


def text(rows: Sequence[StudentResult], result: ClassResult, assignment: Assignment) -> bytes:
    """Writes the feedback of one student, or the one file that a group's members all get."""
    grades = {_grade(row, result, assignment) for row in rows}
    # One member's extension, and its reason, are not the others' business.
    grade = grades.pop() if len(grades) == 1 else "Each member's own score is in the gradebook."
    top = f"{result.course}: {result.lab}\n{', '.join(row.label for row in rows)}\n{grade}"
    return (printable("\n\n".join([top, *_work(rows[0])])) + "\n").encode()


def archives(
    handins: Iterable[Handin], result: ClassResult, assignment: Assignment
) -> tuple[dict[Origin, bytes], list[str]]:
    """Gives an archive for each course system, and the students with a score who are in none."""
    rows = {row.id: row for row in result.students if row.score is not None and not row.excused}
    by_address: dict[Address, list[StudentResult]] = defaultdict(list)
    left_out = []
    for handin in (handin for handin in handins if handin.student.id in rows):
        row = rows[handin.student.id]
        if handin.address:
            by_address[handin.address].append(row)
        elif not row.kept:
            left_out.append(row.label)
    files: dict[Origin, dict[str, bytes]] = defaultdict(dict)
    for address, members in by_address.items():
        files[address.origin][address.name] = text(members, result, assignment)
    return {origin: zipped(named) for origin, named in files.items()}, left_out if files else []
