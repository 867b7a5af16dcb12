"""The Python API: one run of the grader, or one replay of a stored file."""

from contextlib import nullcontext
from pathlib import Path

from vexlab.base import progress
from vexlab.base.errors import LabError, unknown_name
from vexlab.base.user_files import replace_user_file
from vexlab.course import course as courses
from vexlab.course.course import SECRET_FILE, Course
from vexlab.course.export import require_the_same_levels
from vexlab.grading import downloads, jobs, marking, reports, served
from vexlab.grading.assessment import Assessment
from vexlab.grading.grader import Grader, GraderFault
from vexlab.grading.marks import ClassResult
from vexlab.grading.results_folder import ResultsFolder
from vexlab.grading.roster import key_of
from vexlab.grading.tables import Tables
from vexlab.labs.results import TaskResult
from vexlab.model.lab import Lab

_IMAGES = ("simulator-", "snapshot-", "musl-", "mcu-", "ward-")


def grader_for(course: Course, lab: Lab, *private: Path, serves: bool = False) -> Grader:
    exported = course.bundle_file(lab.name)
    if not exported.exists():
        raise LabError(
            f"There is no {exported}, and work is graded against the bundle that students had.",
            f"Restore it from your backup, or run `vexlab export {lab.name}`.",
        )
    require_the_same_levels(exported, course, lab)
    own_labs = [assignment.folder for assignment in course.assignments.values()]
    staffs = (course.folder / name for name in (SECRET_FILE, "export", served.FOLDER))
    hidden = [path.resolve() for path in (*staffs, *own_labs, *private)]
    grader = Grader(exported.read_bytes(), course.limits, hidden, serves)
    if not serves:
        progress.say(f"submissions are isolated by {grader.isolation.name}")
    return grader


def _name_images(result: ClassResult, grader: Grader) -> None:
    marks = [mark for row in result.students for mark in row.tasks if mark.sha256]
    used = {task: grader.needs(task)["judge"] for task in {mark.task for mark in marks}}
    for mark in marks:
        mark.images = [name for name in used[mark.task] if name.startswith(_IMAGES)]


def grade(
    submissions: Path | None,
    *,
    course: Path,
    roster: Path,
    lab: str | None = None,
    results: Path | None = None,
    overrides: Path | None = None,
    gradebook: Path | None = None,
    workers: int | None = None,
    dask: str | None = None,
    fresh: bool = False,
) -> ClassResult:
    """Does what `vexlab grade` does, and raises LabError where that would print one."""
    settings = courses.load(course)
    assignment = settings.assignment(lab)
    tables = Tables(settings, assignment, roster, gradebook, overrides)
    folder = ResultsFolder(settings, assignment.lab.name, results)
    if submissions is None and (fresh or folder.results() is None):
        raise LabError("There is no stored work to grade again.", "Give the download or folder.")

    personal = filter(None, (submissions, roster, gradebook, tables.overrides))
    grader = grader_for(settings, assignment.lab, *folder.private, *personal)
    taking = (
        nullcontext(served.uploads_in(submissions, tables))
        if submissions and served.is_a_servers(submissions)
        else downloads.files_of(submissions, folder.private)
    )
    with taking as uploads, folder.opened():
        assessment = Assessment(tables, uploads, submissions, grader.handed_out, folder, fresh)
        kept = assessment.kept_outcomes(grader.sha256)
        outcomes = jobs.run(grader, folder.store, assessment.jobs - kept.keys(), workers, dask)
        result = assessment.mark(kept | outcomes, grader.index["vexlab"], grader.sha256)
        _name_images(result, grader)
        assessment.write(result)
    progress.say(f"the results are in {folder.path}")
    return result


def _evidence(result: TaskResult | None) -> object:
    """A compiler's messages are left out, since they may name temporary files."""
    return result and (result.score, result.items, result.verdicts)


def replay(
    student: str, task: str, *, course: Path, lab: str | None = None, results: Path | None = None
) -> tuple[TaskResult, bool, Path]:
    """Grades a stored file again: the result, whether it is the recorded one, and its report."""
    settings = courses.load(course)
    chosen = settings.assignment(lab).lab
    folder = ResultsFolder(settings, chosen.name, results)
    store, saved = folder.store, folder.results()
    if saved is None:
        raise LabError(f"{store.folder} holds no results.", "Grade the lab first.")
    rows = [row for row in saved.students if key_of(student) in (key_of(row.id), key_of(row.name))]
    if len(rows) != 1:
        raise unknown_name("student ID", student, [row.id for row in saved.students])
    name = chosen.task(task).name
    mark = next(mark for mark in rows[0].tasks if mark.task == name)
    if not mark.sha256:
        raise LabError(f"{student} handed in nothing for {name} that was graded.", rows[0].reason)

    work = store.work(marking.job_of(mark), with_report=True)
    try:
        graded = grader_for(settings, chosen, *folder.private).grade(work)
    except GraderFault as fault:
        raise LabError(f"The grader failed. {fault}", "Run `vexlab doctor`.") from fault
    report = store.folder / "replays" / f"{reports.file_name_of(rows[0].id)}-{name}.html"
    replace_user_file(report, graded.report.encode())
    return graded.result, _evidence(graded.result) == _evidence(mark.result), report
