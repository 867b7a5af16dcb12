"""`vexlab lab ...`: the student's loop."""

import hashlib
import json
import shlex
import textwrap
import time
from argparse import Namespace
from pathlib import Path

from vexlab import progress
from vexlab.build.parallel import on_every_core
from vexlab.defenses import Defenses
from vexlab.errors import LabError
from vexlab.labs import answers, catalog, checking, feedback, submission
from vexlab.labs.catalog import Task
from vexlab.labs.starters import starter
from vexlab.labs.workspace import ANSWERS_FILE, MAX_FILE_BYTES, Workspace, as_text
from vexlab.tables import table
from vexlab.user_files import read_user_file, write_user_file
from vexlab.user_text import decoded

POLL_SECONDS = 0.5


def list_labs(options: Namespace) -> int:
    labs = [
        {
            "name": lab.name,
            "title": lab.title,
            "hours": lab.hours,
            "prerequisites": lab.prerequisites,
            "tasks": [
                {key: getattr(task, key) for key in ("name", "title", "kind", "file", "points")}
                for task in lab.tasks
            ],
        }
        for lab in catalog.all_labs().values()
    ]
    rows = [
        (lab.name, f"{lab.hours:g}", ", ".join(lab.prerequisites) or "-", lab.title)
        for lab in catalog.all_labs().values()
    ]
    print(json.dumps(labs) if options.json else table(("lab", "hours", "after", "title"), rows))
    return 0


def start(options: Namespace) -> int:
    lab = catalog.find(options.lab)
    folder = options.folder or Path(lab.name)
    print(table(("file", ""), list(Workspace.at(folder, lab).hand_out())))
    print(f"Next: cd {shlex.quote(str(folder))}, read README.md, and run `vexlab lab check`.")
    return 0


def _chosen(options: Namespace) -> tuple[Workspace, list[Task]]:
    workspace = Workspace.around(options.workspace)
    return workspace, [workspace.lab.task(options.task)] if options.task else workspace.lab.tasks


def check(options: Namespace) -> int:
    workspace, tasks = _chosen(options)
    result = checking.check(workspace.lab, {task.name: workspace.work_on(task) for task in tasks})
    print(json.dumps(result.as_json()) if options.json else feedback.as_text(result))
    return int(options.require_full_marks and result.score < result.points)


def watch(options: Namespace) -> int:
    """It compares contents: a shared folder may have neither change events nor exact times."""
    workspace, tasks = _chosen(options)
    # Checking a defense takes a minute, so nothing is checked before it is first saved.
    checked = {task.name: workspace.work_on(task) for task in tasks}
    progress.say(f"watching {', '.join(task.file for task in tasks)}. Leave with Ctrl-C.")
    while True:
        time.sleep(POLL_SECONDS)
        for task in tasks:
            try:
                work = workspace.work_on(task)
            except LabError:
                continue  # Some editors take a file away for a moment as they save it.
            if work and work != checked[task.name]:
                checked[task.name] = work
                print(feedback.task_as_text(checking.check_task(task, work)), flush=True)


def hint(options: Namespace) -> int:
    workspace = Workspace.around(options.workspace)
    if not options.task:
        names = ", ".join(task.name for task in workspace.lab.tasks)
        raise LabError("Hints are for one task.", f"Name one of these: {names}.")
    task = workspace.lab.task(options.task)
    shown = min(workspace.state.hints_shown.get(task.name, 0) + 1, len(task.hints))
    workspace.state.hints_shown[task.name] = shown
    workspace.save()
    for number, text in enumerate(task.hints[:shown], start=1):
        print(textwrap.fill(f"Hint {number} of {len(task.hints)}: {' '.join(text.split())}", 100))
    return 0


def submit(options: Namespace) -> int:
    workspace = Workspace.around(options.workspace)
    lab = workspace.lab
    files = {task.file: workspace.saved(task) for task in lab.tasks}
    if (workspace.folder / ANSWERS_FILE).exists():
        files[ANSWERS_FILE] = read_user_file(workspace.folder / ANSWERS_FILE, MAX_FILE_BYTES)
    archive = options.output or workspace.folder / f"{lab.name}.zip"
    if archive.suffix.lower() != ".zip":
        raise LabError(f"A submission is a zip archive, and {archive} is not.", "End it in .zip.")
    write_user_file(archive, submission.pack(submission.Submission(lab.name, files)))

    # What is checked is what is on the disk, as a grader will find it.
    packed = archive.read_bytes()
    handed_in = submission.unpack(packed).files
    result = checking.check(lab, {task.name: as_text(handed_in[task.file]) for task in lab.tasks})
    print(feedback.as_text(result))
    print(f"\nHand in {archive}. It holds:")
    for name, contents in handed_in.items():
        print(f"  {name} ({len(contents):,} bytes)")
    print(f"Score on the practice seeds: {result.score:g} of {result.points}")
    print(f"SHA-256: {hashlib.sha256(packed).hexdigest()}", flush=True)
    if warning := answers.warning(lab, decoded(handed_in.get(ANSWERS_FILE, b""))):
        progress.say(f"warning: {ANSWERS_FILE} {warning}. Write there, and submit again.")
    return 0


def prepare(_options: Namespace) -> int:
    runs = [
        (task.judged_attack(), Defenses.parse(name))
        for lab in catalog.all_labs().values()
        for task in lab.tasks
        for name in (task.defenses, task.next_defenses)
        if name and task.kind != "worksheet"
        if task.attack or task.kind == "attack"
    ]
    on_every_core(lambda run: run[0].system.prepare(*run), runs)
    for lab in catalog.all_labs().values():
        for task in lab.tasks:
            checking.compile_work(task, starter(task))
    progress.say("every lab now works offline")
    return 0
