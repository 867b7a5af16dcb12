"""Takes one lab from the instructor's files to the files of results. The caller runs its jobs."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path

from vexlab.grading import feedback, marking, reports, scoring, staleness
from vexlab.grading.answer_sheet import AnswerSheet, points_by_question
from vexlab.grading.class_intake import ClassIntake
from vexlab.grading.handed_out import HandedOut
from vexlab.grading.jobs import GradingJob, Outcome
from vexlab.grading.marks import ClassResult, Status, StudentResult
from vexlab.grading.past_runs import Record
from vexlab.grading.results_folder import ANSWERS, RECORD, RESULTS, ResultsFolder
from vexlab.grading.similarity import Similarity
from vexlab.grading.tables import Tables
from vexlab.grading.uploads import Origin, Upload

_MOST_NAMED = 10


def _names(rows: list[StudentResult]) -> str:
    return feedback.listed([row.label for row in rows], _MOST_NAMED)


def _place_of(source: Path) -> str:
    return bytes(source.resolve()).decode(errors="replace") + "/" * source.is_dir()


class Assessment:
    """Making one takes the class in. Then run its `jobs`, and pass their outcomes to `mark`."""

    def __init__(
        self,
        tables: Tables,
        uploads: list[Upload],
        source: Path | None,
        handed_out: HandedOut,
        folder: ResultsFolder,
        is_fresh: bool = False,
    ) -> None:
        self._tables, self._handed_out, self._folder = tables, handed_out, folder
        self._question_points = points_by_question(tables.assignment, handed_out.answers)
        task_points = [task.points for task in handed_out.lab.tasks]
        self._points = sum([*task_points, *self._question_points.values()])
        self.earlier = folder.results()
        past = folder.record(self.earlier)
        place = _place_of(source) if source else ""
        self._class = ClassIntake(
            *(tables, uploads, place, Record() if is_fresh else past),
            *(handed_out, folder.store, self._points),
        )
        self._class.record.comments, self._has_download = past.comments, source is not None
        self.handins = self._class.handins
        self.jobs = {job for h in self.handins for job in marking.jobs_of(h, handed_out.lab)}
        # A slip in the marks should not wait for the jobs to show.
        self._sheet = self._read_answer_sheet()
        for handin in self.handins:
            self._sheet.marks_of(handin)

    def _read_answer_sheet(self) -> AnswerSheet:
        reader, store = self._handed_out.answers, self._folder.store
        return AnswerSheet(self._folder.path / ANSWERS, self._question_points, reader, store)

    def kept_outcomes(self, bundle_sha256: str) -> dict[GradingJob, Outcome]:
        """Gives the results of those who are carried over, which only a new bundle changes."""
        earlier = self.earlier
        rows = earlier.students if earlier and earlier.bundle_sha256 == bundle_sha256 else []
        marks = (mark for row in rows if row.id in self._class.kept for mark in row.tasks)
        return {marking.job_of(mark): mark.result for mark in marks if mark.result}

    def _list_entries(self, result: ClassResult) -> None:
        for found in self._class.owned:
            for label in found.entry.labels if found.possible or not found.sure else ():
                if found.possible:
                    result.ambiguous[label] = sorted(student.id for student in found.possible)
                else:
                    result.unmatched.append(label)
                result.entry_remarks |= {label: found.remark} if found.remark else {}
        result.unmatched = sorted(set(result.unmatched))

    def _lateness_notices(self, rows: list[StudentResult]) -> Iterator[str]:
        assignment, lab = self._tables.assignment, self._handed_out.lab.name
        if assignment.deadline is None and assignment.late.percent_per_day:
            yield f"[labs.{lab}] has no deadline, so the late policy is not applied."
        undated = [row for row in rows if row.sha256 and not row.submitted and not row.doubts]
        if not assignment.penalises_lateness:
            return
        if unknown := [row for row in undated if scoring.NO_TIME in row.notes]:
            yield (
                f"The late policy is NOT applied to {len(unknown)} whose work has no time: "
                f"{_names(unknown)}. Give times in the overrides, or in a column of the roster "
                "that is headed 'Submitted' or is named as `submitted` under [columns]."
            )
        if any(scoring.NO_TIME not in row.notes for row in undated):
            yield (
                "Where the roster gives no time, the late policy rests on Canvas's word LATE, "
                "which counts as one day. Give `submitted` in the overrides for anyone later."
            )

    def _notices(self, result: ClassResult) -> Iterator[str]:
        yield from self._tables.notices()
        yield from self._class.overrides.notices
        yield from self._class.notices
        yield from self._lateness_notices(result.students)
        if self._has_download and (kept := [row for row in result.students if row.kept]):
            yield (
                f"This download has no new work of {_names(kept)}. They keep that of an earlier "
                "run, unless you give --fresh."
            )
        if result.unmatched and not any(found.concerned for found in self._class.owned):
            yield (
                "No entry matches anyone. If this is the right roster, name its columns as `id` "
                "and `name` under [columns]."
            )
        if by_name := sum(
            found.is_by_name_alone and bool(found.sure) for found in self._class.owned
        ):
            yield f"The roster lacks the download's numbers, so {by_name} are matched by name."
        if any(row.status is Status.UNMARKED for row in result.students):
            yield f"Enter marks in {self._sheet.path}, and run this again."
        if orphans := self._sheet.orphans():
            yield f"The last {len(orphans)} rows of {ANSWERS} mark answers that no longer count."

    def mark(
        self, outcomes: Mapping[GradingJob, Outcome], version: str, bundle_sha256: str
    ) -> ClassResult:
        lab, rows = self._handed_out.lab, []
        # The staff may have gone on marking while the jobs ran.
        self._sheet = self._read_answer_sheet()
        for handin in self.handins:
            answers = self._sheet.marks_of(handin)
            row = scoring.row_of(handin, self._tables.assignment, lab, outcomes, answers)
            row.kept = row.id in self._class.kept
            row.feedback_file = f"feedback/{reports.file_name_of(row.id)}.txt"
            rows.append(row)
        if self._sheet.has_rows:
            self._folder.write({ANSWERS: self._sheet.as_csv()})
        course = self._tables.course
        result = ClassResult(course.name, lab.name, self._points, version, bundle_sha256, rows)
        self._list_entries(result)
        result.changes = result.changes_since(self.earlier) if self.earlier else []
        result.unused_columns = self._tables.unused_columns
        result.notices = list(self._notices(result))
        return result

    def gradebook(self, result: ClassResult) -> bytes:
        """Fills in the gradebook, and adds what there is to say about it to the notices."""
        filled, notices = self._tables.gradebook.filled_in(
            result, self._class.roster, self._class.record.comments
        )
        result.notices += notices
        return filled

    def _feedback_archives(self, result: ClassResult) -> dict[str, bytes]:
        archives, left_out = feedback.archives(self.handins, result, self._tables.assignment)
        if left_out:
            names = feedback.listed(left_out, _MOST_NAMED)
            result.notices.append(
                f"The archive of feedback cannot reach these, so send theirs: {names}."
            )
        groups = [
            f.entry for f in self._class.owned if f.is_groups and f.entry.origin is Origin.MOODLE
        ]
        if clashing := [e.who for e in groups if self._class.roster.with_participant(e.number)]:
            result.notices.append(
                f"The number of {feedback.listed(clashing, _MOST_NAMED)} is a participant's too. "
                "An older Moodle would give that participant the feedback, so check its preview."
            )
        return {f"feedback-{origin}.zip": packed for origin, packed in archives.items()}

    def _out_of_date(self, results: Mapping[str, ClassResult]) -> Iterator[str]:
        """Names the labs whose overrides, marks, policy or excuses changed after their grading."""
        course, roster = self._tables.course, self._class.roster
        for lab, saved in results.items():
            excused = self._tables.gradebook.excused_from(course.assignment(lab), roster)
            is_newly_excused = any(row.id in excused and not row.excused for row in saved.students)
            if is_newly_excused or staleness.is_stale(saved, course, self._folder.top):
                yield lab

    def write(self, result: ClassResult) -> None:
        """Compares the class's work, and writes every file. results.json comes last."""
        similarity = Similarity(self._handed_out, self._folder.store)
        result.similar = similarity.find(self.handins)
        files = {"gradebook.csv": self.gradebook(result), **self._feedback_archives(result)}
        course = self._tables.course
        staleness.stamp(result, course, self._tables.overrides, self._folder.top)
        saved = (
            (n, result if n == result.lab else self._folder.results(n)) for n in course.assignments
        )
        results = {lab: found for lab, found in saved if found}
        stale = list(self._out_of_date(results))
        result.notices += [
            f"The overrides, marks, excuses or policy of {lab} have changed, so the totals are out "
            f"of date. Grade it again, which needs no download: --lab {lab}."
            for lab in stale
        ]
        for row in result.students:
            files[row.feedback_file] = feedback.text([row], result, self._tables.assignment)
        files["grades.csv"] = reports.grades_csv(result)
        if any(row.doubts for row in result.students):
            files["choices.csv"] = reports.choices_csv(result)
        files["summary.html"] = reports.summary_page(result, similarity).encode()
        files[RECORD] = self._class.record.encoded()
        files[RESULTS] = json.dumps(result.as_json(), indent=1).encode()
        self._folder.write(files, stale=("feedback/*.txt", "feedback-*.zip", "choices.csv"))
        self._folder.write_totals(results, stale)
