"""`vexlab export` and `vexlab grade`."""

import hashlib
import json
from argparse import Namespace
from pathlib import Path

from vexlab.base import progress
from vexlab.base.errors import LabError
from vexlab.base.tables import table
from vexlab.cli.options import Commands
from vexlab.course import course as courses
from vexlab.course.export import export
from vexlab.grading import reports, session
from vexlab.grading.marks import Status
from vexlab.labs import feedback
from vexlab.model.explain import printable


def _export(options: Namespace) -> int:
    course, rows = courses.load(options.course), []
    for name in options.labs or course.assignments:
        for path, audience in export(course, course.assignment(name).lab, options.refresh).items():
            digest = hashlib.sha256(path.read_bytes()).hexdigest()[:16]
            rows.append((str(path.relative_to(course.folder)), audience, digest))
    print(table(("file", "for", "SHA-256 begins"), rows))
    print(f"Back up {courses.SECRET_FILE} and export/. A bundle changes only with --refresh.")
    return 0


def _grade(options: Namespace) -> int:
    shared = {"course": options.course, "lab": options.lab, "results": options.results}
    if options.replay:
        again, is_same, report = session.replay(*options.replay, **shared)
        print(feedback.task_as_text(again))
        print(f"This {'is' if is_same else 'DIFFERS FROM'} the recorded result. Report: {report}")
        return int(not is_same)
    if not options.roster:
        raise LabError("Grading needs a roster.", "Give --roster, and the download or folder.")
    if options.jobs is not None and options.jobs < 1:
        raise LabError(f"{options.jobs} jobs would grade nothing.", "Give --jobs 1 or more.")

    result = session.grade(
        options.submissions,
        **{name: getattr(options, name) for name in ("roster", "overrides", "gradebook", "dask")},
        workers=options.jobs,
        fresh=options.fresh,
        **shared,
    )
    print(json.dumps(result.as_json()) if options.json else reports.as_text_summary(result))
    for notice in result.notices if options.json else ():
        progress.say(printable(notice))
    return int(any(student.status is Status.GRADER_FAULT for student in result.students))


def add_commands(commands: Commands) -> None:
    exporting = commands.add("export", _export)
    exporting.add_argument("labs", nargs="*", metavar="LAB", help="default: all of the course's")
    exporting.add_argument("--refresh", action="store_true", help="replace a frozen bundle")

    grading = commands.add("grade", _grade, "--json")
    grading.add_argument(
        "submissions",
        nargs="?",
        type=Path,
        metavar="FOLDER|DOWNLOAD.zip",
        help="without it, new marks and overrides are applied to the stored work",
    )
    grading.add_argument("--lab", metavar="LAB", help="needed if the course has several")
    for flag, metavar, summary in (
        ("--roster", "FILE", "the class; a Canvas or Moodle export will do"),
        ("--gradebook", "FILE", "the export to fill in (default: the roster)"),
        ("--overrides", "FILE", "default: overrides.csv beside the course file"),
        ("--results", "FOLDER", "default: results/ beside the course file"),
    ):
        grading.add_argument(flag, type=Path, metavar=metavar, help=summary)
    grading.add_argument("--fresh", action="store_true", help="forget what earlier runs took in")
    grading.add_argument("--jobs", type=int, metavar="N", help="at once (default: one a core)")
    grading.add_argument("--dask", metavar="ADDRESS", help="run the jobs on this Dask scheduler")
    grading.add_argument("--replay", nargs=2, metavar=("STUDENT", "TASK"), help="with a report")

    for command in (exporting, grading):
        command.add_argument(
            "--course",
            type=Path,
            default=Path("course.toml"),
            metavar="FILE",
            help="default: course.toml",
        )
