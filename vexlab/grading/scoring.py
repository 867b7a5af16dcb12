"""Turns what a student handed in, and what its jobs found, into that student's row.

Every reading is scored. If they all give one grade, that is the grade. If not, the row is held,
with each choice and the override that makes it.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from vexlab.course.course import Assignment
from vexlab.grading import attempts, lateness
from vexlab.grading.attempts import Attempt, Version
from vexlab.grading.handins import Claim, Handin
from vexlab.grading.jobs import Job, Outcome
from vexlab.grading.lateness import Reading
from vexlab.grading.marks import AnswerMark, Choice, Doubt, Status, StudentResult, TaskMark
from vexlab.grading.overrides import ABSENT, EXCUSED
from vexlab.labs.catalog import Lab, Task
from vexlab.labs.results import TaskResult
from vexlab.labs.workspace import ANSWERS_FILE

BY_HAND = "Marked by the instructor."
LAB_BY_HAND = "The instructor set the lab's score."
NO_TIME = "Nothing says when this came in, so no late penalty is applied."
_MOST_NAMED = 12


def job_of(mark: TaskMark) -> Job:
    return Job(mark.task, mark.sha256, tuple(mark.seeds))


def jobs_of(handin: Handin, lab: Lab) -> Iterator[Job]:
    for task in lab.tasks:
        for version in handin.versions(task.file):
            yield Job(task.name, version.sha256, tuple(handin.seeds[task.name]))


def _reason(result: TaskResult) -> str:
    """Gives one line. The feedback has the rest."""
    lines = result.trouble.splitlines()
    if failed := [item.name for item in result.items if not item.passed]:
        return " ".join([f"Not passed: {', '.join(failed)}.", *lines[:1]])
    errors = [line.strip() for line in lines[1:] if "error" in line]
    return " ".join([*lines[:1], *errors[:1]])


@dataclass(frozen=True)
class _Option:
    """One way to mark a task. With no version, its file is missing."""

    version: Version | None
    mark: TaskMark

    @property
    def score(self) -> float:
        return self.mark.score or 0

    @property
    def is_late(self) -> bool:
        return bool(self.version and self.version.is_late)


@dataclass
class _Marking:
    handin: Handin
    assignment: Assignment
    lab: Lab
    outcomes: Mapping[Job, Outcome]
    answers: list[AnswerMark]

    def _option(self, task: Task, version: Version | None) -> _Option:
        mark = TaskMark(task.name, task.points, 0, f"{task.file} is missing.")
        if version:
            mark.sha256, mark.seeds = version.sha256, self.handin.seeds[task.name]
            outcome = self.outcomes[job_of(mark)]
            if isinstance(outcome, TaskResult):
                mark.score, mark.result, mark.reason = outcome.score, outcome, _reason(outcome)
            else:
                mark.score, mark.reason = None, f"The grader failed. {outcome}"
        if task.name in self.handin.override.scores:
            mark.score, mark.reason = self.handin.override.scores[task.name], BY_HAND
        return _Option(version, mark)

    def options(self, attempt: Attempt, task: Task) -> list[_Option]:
        """Gives the likeliest first, and then each other that could change the grade."""
        likely = [self._option(task, version) for version in attempt.likely(task.file)]
        first, *rivals = likely or [self._option(task, None)]
        unlikely = (v for v in attempt.versions.get(task.file, []) if v.is_unlikely)
        others = [self._option(task, version) for version in unlikely]
        rivals += [one for one in others if one.score > first.score or one.mark.score is None]
        costs = self.assignment.penalises_lateness and first.mark.reason != BY_HAND
        differs = any(
            rival.mark.score != first.mark.score or (costs and rival.is_late != first.is_late)
            for rival in rivals
        )
        return [first, *rivals] if differs else [first]

    def picks(self, attempt: Attempt) -> list[_Option]:
        return [self.options(attempt, task)[0] for task in self.lab.tasks]

    def readings(self, claim: Claim, picks: Sequence[_Option]) -> list[Reading]:
        is_flagged = any(pick.is_late for pick in picks)
        if claim.attempt and self.assignment.answer_points:
            is_flagged |= any(one.is_late for one in claim.attempt.likely(ANSWERS_FILE)[:1])
        return lateness.readings(claim.timing, self.handin.override, self.assignment, is_flagged)

    def total(self, picks: Sequence[_Option], days: int) -> float:
        earned = sum(pick.score for pick in picks) + sum(one.score or 0 for one in self.answers)
        return round(earned * (1 - self.assignment.late.penalty_percent(days) / 100), 2)

    def likeliest_total(self, claim: Claim, picks: Sequence[_Option]) -> float:
        return self.total(picks, self.readings(claim, picks)[0].days)

    def choice(self, reading: str, score: float | None, *rows: dict[str, str]) -> Choice:
        who = {"student": self.handin.student.id, "lab": self.lab.name}
        return Choice(reading, score, [who | row for row in rows])

    def _signature(self, claim: Claim) -> object:
        """Two claims with the same signature give the same grade, however all else is settled."""
        if claim.attempt is None or not claim.attempt.has_work:
            return claim.attempt is None
        options = [self.options(claim.attempt, task) for task in self.lab.tasks]
        days = {reading.days for reading in self.readings(claim, [one[0] for one in options])}
        answers = claim.attempt.likely(ANSWERS_FILE) if self.assignment.answer_points else []
        return (
            [{option.mark.score for option in one} for one in options],
            {self.assignment.late.penalty_percent(count) for count in days},
            {version.sha256 for version in answers},
            set(claim.attempt.unreadable),
        )

    def whose(self) -> Iterator[Doubt]:
        first, *others = self.handin.claims
        if all(self._signature(other) == self._signature(first) for other in others):
            return
        choices = []
        for claim in self.handin.claims:
            work = claim.attempt if claim.attempt and claim.attempt.has_work else None
            score = self.likeliest_total(claim, self.picks(work)) if work else None
            rows = [{"file": entry} for entry in claim.entries] or [{"score": ABSENT}]
            choices.append(self.choice(claim.description, score, *rows))
        yield Doubt(self.handin.question, choices)

    def _task_choice(self, claim: Claim, picks: list[_Option], option: _Option) -> Choice:
        name = option.mark.task
        score = self.likeliest_total(claim, [option if p.mark.task == name else p for p in picks])
        if option.version is None:
            return self.choice("none of them", score, {"task": name, "score": "0"})
        return self.choice(option.version.path, score, {"task": name, "file": option.version.path})

    def which(self, claim: Claim, attempt: Attempt) -> Iterator[tuple[str, Doubt]]:
        """Gives each doubt about a task's file, with that task's name."""
        picks = self.picks(attempt)
        for task, pick in zip(self.lab.tasks, picks, strict=True):
            options = self.options(attempt, task)
            is_settled = pick.mark.reason == BY_HAND or (pick.version and pick.version.is_chosen)
            if len(options) > 1:
                paths = " or ".join(option.version.path for option in options if option.version)
                choices = [self._task_choice(claim, picks, option) for option in options]
                yield task.name, Doubt(f"{paths} could be {task.file}.", choices)
            elif attempt.unreadable and pick.score < task.points and not is_settled:
                question = f"{next(iter(attempt.unreadable.values()))} It may hold {task.file}."
                as_it_is = replace(self._task_choice(claim, picks, pick), reading="it does not")
                mended = self.choice(
                    "it does", None, {"task": task.name, "file": "A-READABLE-COPY"}
                )
                yield task.name, Doubt(question, [as_it_is, mended])

    def when(self, claim: Claim, picks: list[_Option], may_earn: bool) -> Iterator[Doubt]:
        """`may_earn` is false if the work earns nothing in any case, so that no penalty shows."""
        override, penalty = self.handin.override, self.assignment.late.penalty_percent
        by_penalty: dict[float, Reading] = {}
        for reading in self.readings(claim, picks):
            by_penalty.setdefault(penalty(reading.days) * may_earn, reading)
        choices = [
            self.choice(one.description, self.total(picks, one.days), {"days_late": str(one.days)})
            for one in by_penalty.values()
        ]
        is_accepted = override.submitted or override.days_late is not None
        is_accepted = is_accepted or any(not named.task for named in override.files)
        if claim.timing.may_not_count and not is_accepted:
            choices.append(self.choice("it was not handed in", None, {"score": ABSENT}))
            yield Doubt(f"It may be only a draft: {claim.timing.may_not_count}.", choices)
        elif len(choices) > 1:
            yield Doubt(f"It is not certain how late it is.{_column_hint(claim)}", choices)


def _column_hint(claim: Claim) -> str:
    has_unknown_column = any("column" in source for source in claim.timing.other_times)
    hint = " To settle it for all, name the column under [columns], as `submitted` or in `ignore`."
    return hint * has_unknown_column


def _account_for_files(row: StudentResult, marking: _Marking, attempt: Attempt) -> None:
    """Says where the graded files came from, and names every other."""
    files = attempt.likeliest()
    graded = [files[task.file] for task in marking.lab.tasks if task.file in files]
    if graded:
        row.submission, row.sha256 = graded[-1].upload, attempts.receipt(files)
    row.answers_sha256 = files[ANSWERS_FILE].sha256 if ANSWERS_FILE in files else ""
    used = {v.path for v in (*graded, *attempt.versions.get(ANSWERS_FILE, []))}
    row.unused = {
        version.path: f"it could be {file}, and another reading was taken"
        for file, versions in attempt.versions.items()
        for version in versions
        if version.path not in used and not row.doubts
    }
    row.unused |= attempt.unused | attempt.unreadable
    for file, version in files.items():
        if file != ANSWERS_FILE and version.is_untouched:
            row.tell(f"{file} is as it was handed out, or empty.")
        elif not version.path.lower().endswith(file.lower()):
            row.tell(f"{version.path} is taken as {file}.")
    if names := list(row.unused):
        more = f", and {len(names) - _MOST_NAMED} more" * (len(names) > _MOST_NAMED)
        note = row.notes.append if row.group else row.tell
        note(f"Not graded: {', '.join(names[:_MOST_NAMED])}{more}.")


def _apply_lateness(row: StudentResult, marking: _Marking, picks: list[_Option]) -> None:
    claim, override = marking.handin.claims[0], marking.handin.override
    reading = marking.readings(claim, picks)[0]
    row.submitted = reading.submitted.latest.isoformat() if reading.submitted else ""
    row.days_late = reading.days
    row.penalty_percent = marking.assignment.late.penalty_percent(reading.days)
    if reading.explanation and not row.doubts:
        row.tell(reading.explanation)
    if not marking.assignment.penalises_lateness:
        return
    has_canvas_word = all(p.version.is_late is not None for p in picks if p.version)
    if not reading.is_founded and not has_canvas_word:
        row.notes.append(NO_TIME)
    said = claim.timing.says_late or "Canvas says late" * any(pick.is_late for pick in picks)
    is_excused = claim.timing.is_extended or override.extension_days or override.submitted
    if said and reading.submitted and not reading.days and not is_excused:
        row.notes.append(f"It is on time by the course's deadline and grace, though {said}.")


def _mark_work(row: StudentResult, marking: _Marking, attempt: Attempt) -> None:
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
    elif unmarked and row.status is Status.GRADED:
        row.status = Status.UNMARKED
        row.notes.append(f"These answers are not marked yet: {', '.join(unmarked)}.")
    elif row.status is Status.GRADED:
        row.score = marking.total(picks, row.days_late)


def _mark(row: StudentResult, marking: _Marking) -> None:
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
        row.status = Status.ABSENT
        row.tell("Nothing was handed in.")
    else:
        row.status, files = Status.REFUSED, ", ".join(task.file for task in marking.lab.tasks)
        row.unused = attempt.unused | attempt.unreadable
        row.notes += attempt.unreadable.values() or [f"It has none of: {files}."]
        row.notes += [f"{path}: {why}." for path, why in attempt.unused.items()][:_MOST_NAMED]


def _apply_standing(row: StudentResult, handin: Handin) -> None:
    override = handin.override
    row.excused = handin.is_excused or override.standing == EXCUSED
    if "" in override.scores:
        row.status, row.score, row.penalty_percent = Status.GRADED, override.scores[""], 0
        row.notes = [note for note in row.notes if not note.startswith("These answers are not")]
        row.tell(LAB_BY_HAND)
        if len(override.scores) > 1 or override.extension_days or override.days_late:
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
    outcomes: Mapping[Job, Outcome],
    answers: list[AnswerMark],
) -> StudentResult:
    """`lab` is the lab as its bundle has it."""
    student, marks = handin.student, [TaskMark(task.name, task.points) for task in lab.tasks]
    row = StudentResult(student.id, student.name, student.group, marks)
    _mark(row, _Marking(handin, assignment, lab, outcomes, answers))
    _apply_standing(row, handin)
    row.notes = [*(doubt.question for doubt in row.doubts), *row.notes, *handin.remarks]
    for reason in handin.override.reasons:
        row.tell(reason)
    return row
