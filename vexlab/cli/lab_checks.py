"""`vexlab lab check`: all of a workspace, one task, or one case with ways to look into it."""

import json
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from functools import partial
from pathlib import Path

from vexlab import api
from vexlab.base import layout, progress
from vexlab.base.errors import LabError, unknown_name
from vexlab.base.user_files import require_writable
from vexlab.labs import checking, defense_task, feedback, one_case, own_work, standings
from vexlab.labs.one_case import Looks
from vexlab.labs.results import Item, LabResult, TaskResult
from vexlab.labs.workspace import Workspace
from vexlab.model.task import Task


def chosen_tasks(options: Namespace) -> tuple[Workspace, list[Task]]:
    workspace = Workspace.around(options.workspace)
    own_work.hide_solutions(workspace.folder)
    workspace.add_missing_cases()
    return workspace, [workspace.lab.task(options.task)] if options.task else workspace.lab.tasks


def checked(workspace: Workspace, work: dict[str, str]) -> LabResult:
    """Checks the work, and shows each case as it ends. The report then has them in order."""

    def show(case: Item) -> None:
        progress.say(feedback.case_as_text(case, layout.prose_columns()))

    result = checking.check(workspace.lab, work, on_case=show)
    # A check must also work in a folder that can only be read.
    with suppress(LabError):
        for one in result.tasks:
            standings.record(workspace.folder, work[one.task], one)
    return result


def _show(result: LabResult, options: Namespace) -> None:
    text = feedback.as_text(result, layout.prose_columns())
    print(json.dumps(result.as_json()) if options.json else text, flush=True)


def _case_names(task: Task) -> list[str]:
    """An attack's steps stand for its cases."""
    return list(
        task.judged_attack().steps if task.kind == "attack" else defense_task.cases_of(task)
    )


def _task_of(case: str | None, tasks: list[Task]) -> Task:
    having = [task for task in tasks if case is None or case in _case_names(task)]
    if any(case == task.name for task in tasks) and not having:
        raise LabError(f"{case} is a task, and no case.", f"Leave out --case: `lab check {case}`.")
    if case and not having:
        raise unknown_name("case", case, (name for task in tasks for name in _case_names(task)))
    if len(having) > 1:
        raise LabError(
            "--gdb, --waves and --report look into one run.",
            f"Name a case with --case, or one of these tasks: {', '.join(t.name for t in having)}.",
        )
    return having[0]


def _check_attack(workspace: Workspace, task: Task, looks: Looks, options: Namespace) -> TaskResult:
    """Looks into the first practice seed that the attack misses, or else the first."""
    whole = checked(workspace, {task.name: workspace.work_on(task)})
    _show(whole, options)
    verdicts = whole.tasks[0].verdicts
    if looks and verdicts:
        seed = min(verdicts, key=lambda verdict: verdict["outcome"] == "succeeded")["seed"]
        run = (task.varied_attack(), task.defenses, workspace.folder / task.file, seed)
        run_again = partial(
            api.run_attack, *run, workspace=workspace.folder if task.flawed else None
        )
        progress.say(f"this is about the run on seed {seed}")
        if looks.report or looks.waves:
            run_again(report=looks.report, waves=looks.waves)
        if looks.report:
            progress.say(f"wrote {looks.report}")
        if looks.gdb:
            run_again(gdb=True)
    return whole.tasks[0]


def _check_one(workspace: Workspace, tasks: list[Task], looks: Looks, options: Namespace) -> bool:
    """Tells whether the case passed."""
    case = options.case and options.case.removesuffix("()").lower()
    task = _task_of(case, tasks)
    for file in filter(None, (looks.waves, looks.report)):
        if file.resolve() in workspace.own_files or looks.waves == looks.report:
            raise LabError(f"{file} would be overwritten.", "Name a new file for each output.")
        require_writable(file)
    if task.kind == "attack":
        return _check_attack(workspace, task, looks, options).is_complete

    def show(result: TaskResult) -> None:
        _show(LabResult(workspace.lab.name, checking.PRACTICE_SEEDS, [result]), options)

    items = one_case.check(task, workspace.work_on(task), case, looks, show).items
    return bool(items) and items[0].passed


def check_command(options: Namespace) -> int:
    workspace, tasks = chosen_tasks(options)
    looks = Looks(options.gdb, options.waves, options.report)
    if options.case or looks:
        is_complete = _check_one(workspace, tasks, looks, options)
    else:
        result = checked(workspace, {task.name: workspace.work_on(task) for task in tasks})
        _show(result, options)
        is_complete = result.score >= result.points
    return int(options.require_full_marks and not is_complete)


def add_check_options(check: ArgumentParser) -> None:
    check.add_argument(
        "--require-full-marks", action="store_true", help="exit with status 1 for anything less"
    )
    check.add_argument("--case", metavar="NAME", help="run only this case")
    looks = check.add_argument_group("to look into that case, or else the first that fails")
    looks.add_argument("--gdb", action="store_true", help="wait for GDB at its start")
    looks.add_argument("--waves", type=Path, metavar="FILE.vcd", help="record its decisive cycles")
    looks.add_argument("--report", type=Path, metavar="FILE.html", help="write a page about it")
