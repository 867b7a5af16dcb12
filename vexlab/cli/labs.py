"""`vexlab lab ...`: the student's loop, and the commands for private labs."""

import hashlib
import json
import shlex
import time
from argparse import Namespace
from pathlib import Path

from vexlab.base import layout, progress
from vexlab.base.errors import LabError, MachineError
from vexlab.base.tables import table
from vexlab.base.user_files import write_user_file
from vexlab.base.user_text import decoded
from vexlab.cli.lab_checks import add_check_options, check_command, checked, chosen_tasks
from vexlab.cli.lab_plots import plot_command
from vexlab.cli.options import Commands
from vexlab.labs import (
    answers,
    authoring,
    catalog,
    checking,
    feedback,
    leftovers,
    mutants,
    own_work,
    submission,
)
from vexlab.labs.workspace import ALL_LEVELS, ANSWERS_FILE, Workspace, as_text
from vexlab.model.lab import Lab
from vexlab.model.levels import FIRST, LEVELS
from vexlab.model.task import Task

POLL_SECONDS = 0.5

_SUMMARIES = {
    "list": "name the labs, in order",
    "start": "make a lab's workspace, or bring it up to date",
    "check": "run the grader's steps on the practice seeds",
    "watch": "check each file whenever it is saved",
    "plot": "draw a histogram of the numbers that an attack prints",
    "hint": "show one more hint for a task",
    "submit": "write the archive to hand in, and check it",
    "prepare": "build everything that any lab needs",
    "new": "copy a lab, as the start of a private one",
    "verify": "try a lab's starters, solutions and mistakes",
}


def _described(task: Task) -> dict[str, object]:
    keys = ("name", "title", "kind", "file", "points", "level")
    return {key: getattr(task, key) for key in keys}


def _closed(lab: Lab) -> list[Task]:
    return [task for task in lab.all_tasks if task.level not in (FIRST, *lab.levels)]


def _list_labs(options: Namespace) -> int:
    labs = [
        {
            "name": lab.name,
            "title": lab.title,
            "hours": lab.hours,
            "prerequisites": lab.prerequisites,
            "tasks": [_described(task) for task in lab.tasks],
            "further_tasks": [_described(task) | {"hours": task.hours} for task in _closed(lab)],
        }
        for lab in catalog.all_labs().values()
    ]
    rows = [
        (lab.name, f"{lab.hours:g}", ", ".join(lab.prerequisites) or "-", lab.title)
        for lab in catalog.all_labs().values()
    ]
    print(json.dumps(labs) if options.json else table(("lab", "hours", "after", "title"), rows))
    return 0


def _start(options: Namespace) -> int:
    lab = catalog.find(options.lab)
    folder = options.folder or Path(lab.name)
    workspace = Workspace.at(folder, lab)
    was_open = workspace.lab.levels if options.level and workspace.state.handed_out else {}
    workspace.open([name for names in options.level for name in names], options.student)
    print(table(("file", ""), list(workspace.hand_out())))
    new = [task for task in workspace.lab.tasks if task.level not in was_open]
    handouts = dict.fromkeys(task.handout_file for task in new or workspace.lab.tasks)
    change = f"cd {shlex.quote(str(folder))}, " * (folder.resolve() != Path.cwd())
    print(f"Next: {change}read {' and '.join(handouts)}, and run `vexlab lab check`.")
    if closed := dict.fromkeys(task.level for task in _closed(workspace.lab)):
        progress.say(f"this lab has more levels, which --level opens: {', '.join(closed)}")
    return 0


def _watch(options: Namespace) -> int:
    """Checks each file whose contents change. A shared folder may have no exact times."""
    workspace, tasks = chosen_tasks(options)
    # Checking a defense takes a minute, so nothing is checked before it is first saved.
    seen = {task.name: workspace.work_on(task) for task in tasks}
    progress.say(f"watching {', '.join(task.file for task in tasks)}. Leave with Ctrl-C.")
    while True:
        time.sleep(POLL_SECONDS)
        for task in tasks:
            try:
                work = workspace.work_on(task)
            except MachineError:
                raise
            except LabError:
                continue  # Some editors take a file away for a moment as they save it.
            if work and work != seen[task.name]:
                seen[task.name] = work
                (result,) = checked(workspace, {task.name: work}).tasks
                print(feedback.task_as_text(result, layout.prose_columns()), flush=True)


def _hint(options: Namespace) -> int:
    workspace = Workspace.around(options.workspace)
    if not options.task:
        names = ", ".join(task.name for task in workspace.lab.tasks)
        raise LabError("Hints are for one task.", f"Name one of these: {names}.")
    task = workspace.lab.task(options.task)
    for number, text in enumerate(workspace.hints(task, one_more=True), start=1):
        hint = f"Hint {number} of {len(task.hints)}: {text}"
        print(layout.paragraph(hint, layout.prose_columns()))
    workspace.save()
    return 0


def _submit(options: Namespace) -> int:
    workspace = Workspace.around(options.workspace)
    own_work.hide_solutions(workspace.folder)
    workspace.add_missing_cases()
    lab, files = workspace.lab, workspace.files_to_hand_in()
    archive = options.output or workspace.folder / f"{lab.name}.zip"
    if archive.suffix.lower() != ".zip":
        raise LabError(f"A submission is a zip archive, and {archive} is not.", "End it in .zip.")
    hints = workspace.state.hints_shown
    write_user_file(archive, submission.pack(submission.Submission(lab.name, files, hints)))
    progress.say(f"wrote {archive}, which you can hand in whatever its check now says")

    # What is checked is what is on the disk, as a grader will find it.
    packed = archive.read_bytes()
    handed_in = submission.unpack(packed).files
    result = checked(workspace, {task.name: as_text(handed_in[task.file]) for task in lab.tasks})
    print(feedback.as_text(result, layout.prose_columns()))
    print(f"\nHand in {archive}. It holds:")
    for name, contents in handed_in.items():
        print(f"  {name} ({len(contents):,} bytes)")
    if shown := ", ".join(f"{count} for {task}" for task, count in hints.items() if count):
        print(f"  and how many hints you were shown: {shown}")
    print(f"Score on the practice seeds: {result.score:g} of {result.points}")
    print(f"SHA-256: {hashlib.sha256(packed).hexdigest()}", flush=True)
    if warning := answers.warning(lab, decoded(handed_in.get(ANSWERS_FILE, b""))):
        progress.say(f"warning: {ANSWERS_FILE} {warning}. Write there, and submit again.")
    return 0


def _prepare(_options: Namespace) -> int:
    checking.prepare(list(catalog.all_labs().values()))
    progress.say("every lab now works offline")
    return 0


def _new(options: Namespace) -> int:
    model = catalog.find(options.like)
    authoring.copy_lab(model, options.folder)
    print(
        f"{options.folder.resolve()} is a copy of the {model.name} lab, with solutions and judging "
        "rules of its own."
    )
    print(f"Change it, run `vexlab lab verify {options.folder}`, and add it to your course file.")
    return 0


def _verify_mutants(task: Task) -> int:
    """Prints what becomes of each variant of a task, and counts those that are a fault."""
    failures = 0
    for kind, finding in mutants.findings(task):
        box = "x" if finding.is_as_it_should_be else " "
        print(f'[{box}] {task.name}: the {kind} "{finding.name}" {finding.fate}', flush=True)
        failures += not finding.is_as_it_should_be
    return failures


def _verify(options: Namespace) -> int:
    lab, failures = authoring.lab_at(options.lab).with_every_level(), 0
    for task in [lab.task(options.task)] if options.task else lab.tasks:
        for claim, holds, result in authoring.claims(task):
            print(f"[{'x' if holds else ' '}] {task.name}: {claim}", flush=True)
            if not holds:
                failures += 1
                print(feedback.task_as_text(result, layout.prose_columns()), flush=True)
        if options.mutants and mutants.applies_to(task):
            failures += _verify_mutants(task)
        for warning in leftovers.warnings(lab, task):
            progress.say(f"warning: {task.name}: {warning}")
    print(f"Faults found: {failures}." if failures else "No faults were found.")
    return int(failures > 0)


def add_commands(commands: Commands) -> None:
    add = commands.group("lab", _SUMMARIES).add
    add("list", _list_labs, "--json", builds=False)
    start = add("start", _start)
    start.add_argument("lab", metavar="LAB")
    start.add_argument("folder", nargs="?", type=Path, metavar="FOLDER", help="default: ./LAB")
    start.add_argument(
        "--level",
        action="append",
        default=[],
        type=lambda names: names.lower().replace(",", " ").split(),
        help=f"also open this level: {', '.join(LEVELS[1:])} or {ALL_LEVELS}",
    )
    start.add_argument(
        "--student", metavar="ID", help="your ID in the course, which chooses your editions"
    )
    check = add("check", check_command, "--json")
    add_check_options(check)
    watch = add("watch", _watch)
    plot = add("plot", plot_command)
    plot.add_argument("--output", type=Path, metavar="FILE.svg", help="also draw it in this file")
    hint = add("hint", _hint)
    submit = add("submit", _submit)
    submit.add_argument("--output", type=Path, metavar="FILE.zip", help="default: LAB.zip there")
    add("prepare", _prepare)

    new = add("new", _new)
    new.add_argument("folder", type=Path, metavar="FOLDER", help="its last part names the lab")
    new.add_argument("--like", default="tampering", metavar="LAB", help="default: tampering")
    verify = add("verify", _verify)
    verify.add_argument("lab", metavar="FOLDER|LAB")
    verify.add_argument(
        "--mutants",
        action="store_true",
        help="also try each defense's other right answers, and small wrong changes to its solution",
    )

    for command in (check, watch, plot, hint, verify):
        command.add_argument("task", nargs="?", metavar="TASK")
    for command in (check, watch, plot, hint, submit):
        command.add_argument(
            "--workspace", type=Path, default=Path(), metavar="FOLDER", help="default: this one"
        )
