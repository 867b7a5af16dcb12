"""Writes a student's row of the results.

If every reading of their work gives one grade, that is the grade. If not, the row is held, with
each choice and the override that makes it.
"""

from collections.abc import Iterator, Mapping
from datetime import timedelta

from vexlab.course.course import Assignment
from vexlab.grading import attempts, sheets
from vexlab.grading.attempts import Attempt
from vexlab.grading.handins import Handin
from vexlab.grading.jobs import GradingJob, Outcome
from vexlab.grading.lateness import Reading
from vexlab.grading.marking import Marking, Option
from vexlab.grading.marks import LAB_BY_HAND, AnswerMark, Status, StudentResult, TaskMark
from vexlab.grading.overrides import EXCUSED
from vexlab.labs.workspace import ANSWERS_FILE
from vexlab.model.lab import Lab

NO_TIME = "Nothing says when this came in, so no late penalty is applied."
_SETTLE_IT = "In the overrides, give their `file`, or a `score`, which may be 0 or absent."
_MOST_NAMED = 12
# A time so far from the deadline probably has a mistyped year or month.
_FAR = timedelta(days=90)


def _account_for_files(row: StudentResult, marking: Marking, attempt: Attempt) -> None:
    """Says where the graded files came from, and names every other."""
    files = attempt.likeliest()
    graded = [files[task.file] for task in marking.lab.tasks if task.file in files]
    if graded:
        row.submission, row.sha256 = graded[-1].upload, attempts.receipt(files)
    row.files = {file: version.path for file, version in files.items()}
    row.answers_sha256 = files[ANSWERS_FILE].sha256 if ANSWERS_FILE in files else ""
    used = {v.path for v in (*graded, *attempt.versions.get(ANSWERS_FILE, []))}
    row.unused = {
        version.path: f"it could be {file}, and would earn no more"
        for file, versions in attempt.versions.items()
        for version in versions
        if version.path not in used and not row.doubts
    }
    row.unused |= attempt.unused | attempt.unreadable
    for file, version in files.items():
        if file != ANSWERS_FILE and version.is_untouched:
            row.tell(f"{file} is as it was handed out, or empty.")
        elif not version.path.lower().endswith(file.lower()):
            row.notes.append(f"{version.path} is taken as {file}.")
    if names := list(row.unused):
        more = f", and {len(names) - _MOST_NAMED} more" * (len(names) > _MOST_NAMED)
        row.notes.append(f"Not graded: {', '.join(names[:_MOST_NAMED])}{more}.")


def _oddities(marking: Marking, picks: list[Option], reading: Reading) -> Iterator[str]:
    """Says what the staff should know about a lateness that is not in doubt."""
    timing, override = marking.handin.claims[0].timing, marking.handin.override
    if not reading.is_founded and any(p.version.is_late is None for p in picks if p.version):
        yield NO_TIME
    said = timing.says_late or "Canvas says late" * any(pick.is_late for pick in picks)
    is_explained = timing.is_extended or override.extension_days or override.submitted
    if said and reading.submitted and not reading.days and not is_explained:
        yield f"It is on time by the course's deadline and grace, though {said}."
    deadline = marking.assignment.deadline
    if reading.submitted and deadline and abs(reading.submitted.latest - deadline) > _FAR:
        yield f"Check its time, {reading.submitted}, which is months from the deadline."


def _apply_lateness(row: StudentResult, marking: Marking, picks: list[Option]) -> None:
    reading = marking.readings(marking.handin.claims[0], picks)[0]
    row.submitted = reading.submitted.latest.isoformat() if reading.submitted else ""
    row.days_late = reading.days
    row.penalty_percent = marking.assignment.late.penalty_percent(reading.days)
    if row.doubts or "" in marking.handin.override.scores:
        return
    if reading.explanation:
        row.tell(reading.explanation)
    if marking.assignment.penalises_lateness:
        row.notes += _oddities(marking, picks, reading)


def _mark_absent(row: StudentResult, handin: Handin) -> None:
    row.status = Status.ABSENT
    row.tell("Nothing was handed in.")
    timing, override = handin.claims[0].timing, handin.override
    signs = []
    if timing.submitted and not timing.may_not_count and not timing.says_nothing_came:
        signs.append(f"the roster says that work came in on {timing.submitted}")
    if override.sets_the_time:
        signs.append("the overrides say when work came in")
    if sheets.as_number(handin.gradebook_cell) != 0 and handin.gradebook_cell not in sheets.BLANK:
        signs.append(f"the gradebook has {handin.gradebook_cell}")
    if signs and not (override.standing or override.scores or handin.is_excused):
        row.absence_in_doubt = True
        row.notes.append(f"But {' and '.join(signs)}. {_SETTLE_IT}")


def _mark_work(row: StudentResult, marking: Marking, attempt: Attempt) -> None:
    claim, picks = marking.handin.claims[0], marking.picks(attempt)
    options = [option for task in marking.lab.tasks for option in marking.options(attempt, task)]
    row.tasks, row.answers = [pick.mark for pick in picks], marking.answers
    if faults := [option.mark for option in options if option.mark.score is None]:
        row.status = Status.GRADER_FAULT
        row.tasks = [next((f for f in faults if f.task == m.task), m) for m in row.tasks]
    elif "" not in marking.handin.override.scores:
        in_doubt = dict(marking.which(claim, attempt))
        may_earn = bool(in_doubt or any(p.score for p in picks) or marking.assignment.answer_points)
        row.doubts = [*in_doubt.values(), *marking.when(claim, picks, may_earn)]
        row.tasks = [TaskMark(m.task, m.points) if m.task in in_doubt else m for m in row.tasks]
    _account_for_files(row, marking, attempt)
    _apply_lateness(row, marking, picks)
    unmarked = [one.question for one in marking.answers if one.points and one.score is None]
    if row.doubts:
        row.status = Status.HELD
    elif unmarked and row.status is Status.GRADED and "" not in marking.handin.override.scores:
        row.status = Status.UNMARKED
        row.notes.append(f"These answers are not marked yet: {', '.join(unmarked)}.")
    elif row.status is Status.GRADED:
        row.score = marking.total(picks, row.days_late)


def _mark(row: StudentResult, marking: Marking) -> None:
    handin = marking.handin
    attempt, has_lab_score = handin.claims[0].attempt, "" in handin.override.scores
    row.doubts = [] if has_lab_score else list(marking.whose())
    if row.doubts:
        row.status = Status.AMBIGUOUS if handin.is_ambiguous else Status.HELD
        row.unused = attempt.unused | attempt.unreadable if attempt else {}
        return
    if handin.question and not has_lab_score:
        row.notes.append(f"{handin.question} The grade is the same either way.")
    is_marked_by_hand = bool(handin.override.scores.keys() - {""})
    has_answers = attempt and marking.assignment.answer_points and attempt.likely(ANSWERS_FILE)
    if is_marked_by_hand or (attempt and (attempt.has_work or has_answers)):
        _mark_work(row, marking, attempt or Attempt())
    elif attempt is None:
        _mark_absent(row, handin)
    else:
        row.status, files = Status.REFUSED, ", ".join(task.file for task in marking.lab.tasks)
        row.unused = attempt.unused | attempt.unreadable
        row.notes += [f"It has none of: {files}.", *attempt.unreadable.values()]
        row.notes += [f"{path}: {why}." for path, why in attempt.unused.items()][:_MOST_NAMED]
        row.notes += [_SETTLE_IT] * (not has_lab_score)


def _apply_standing(row: StudentResult, handin: Handin) -> None:
    override = handin.override
    row.excused = handin.is_excused or override.standing == EXCUSED
    if "" in override.scores:
        row.status, row.score, row.penalty_percent = Status.GRADED, override.scores[""], 0
        row.tell(LAB_BY_HAND)
        if len(override.scores) > 1 or override.extension_days:
            row.notes.append("That score is final, so their other overrides do not change it.")
    if row.excused and override.scores:
        row.notes.append("The gradebook excuses them, so this score counts only if you clear that.")
    elif row.excused or override.standing:
        row.status = Status.EXCUSED if row.excused else Status.ABSENT
        row.score, row.doubts = None, []
        row.notes.append("They are excused." if row.excused else "The overrides say absent.")


def row_of(
    handin: Handin,
    assignment: Assignment,
    lab: Lab,
    outcomes: Mapping[GradingJob, Outcome],
    answers: list[AnswerMark],
) -> StudentResult:
    """`lab` is the lab as its bundle has it."""
    student, marks = handin.student, [TaskMark(task.name, task.points) for task in lab.tasks]
    row = StudentResult(student.id, student.name, student.group, marks)
    _mark(row, Marking(handin, assignment, lab, outcomes, answers))
    _apply_standing(row, handin)
    row.notes = [*(doubt.question for doubt in row.doubts), *row.notes, *handin.remarks]
    for reason in handin.override.reasons:
        row.tell(reason)
    return row
