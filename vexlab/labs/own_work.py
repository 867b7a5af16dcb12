"""A workspace's own system, to run and look into: with its kernel, its core or its runtime."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from vexlab.base import progress
from vexlab.base.errors import BootError, LabError
from vexlab.labs import arenas, catalog, checking, kinds
from vexlab.labs.starters import REGION, starter
from vexlab.labs.workspace import Workspace
from vexlab.model.attacks import Attack
from vexlab.model.defenses import Defenses
from vexlab.model.task import Task
from vexlab.sim import shown_sources
from vexlab.systems.tasks import Viewing, WorkBuild, WorkError


def _without_answers(solution: str, lab: str) -> str:
    """Empties the regions that a student writes. The other lines keep their numbers."""
    notice = f"/* The next lines are a task of the {lab} lab, so a workspace does not show them. */"
    return REGION.sub(lambda region: notice + "\n" * region[0].count("\n"), solution)


def hide_solutions(workspace: Path) -> None:
    """Keeps every lab's solutions out of this process's messages and debuggers."""
    texts = {
        task.source: _without_answers(task.reference.read_text(), lab.name)
        for lab in catalog.all_labs().values()
        for task in lab.all_tasks
        if task.reference.exists() and task.file == Path(task.source).name
    }
    shown_sources.enter_workspace(workspace, texts)


def defense_task(workspace: Workspace) -> Task:
    """Finds the task whose file goes into a system. Of several, it is the last that was begun."""
    tasks = [task for task in workspace.lab.tasks if task.kind not in ("attack", "worksheet")]
    begun = (task for task in tasks[:0:-1] if workspace.work_on(task) != starter(task))
    if tasks:
        return next(begun, tasks[0])
    raise LabError(
        f"The {workspace.lab.name} lab has no file that goes into a kernel, a core or a runtime.",
        "Leave out --workspace.",
    )


def _with_defenses(task: Task, defenses: Defenses) -> Task:
    if defenses.added:
        raise LabError(
            "A workspace's file cannot be built together with a defense's folder.",
            "Leave out --workspace, or name only defenses that come with vexlab.",
        )
    if off := [name for name in Defenses.parse(task.defenses).enabled if name not in defenses]:
        progress.say(f"{task.file} is checked with {off[-1]} on, and this list leaves it off")
    return msgspec.structs.replace(task, defenses=defenses.as_given)


@contextmanager
def built(
    workspace: Workspace,
    defenses: Defenses | None,
    waves: bool = False,
    attack: Attack | None = None,
) -> Iterator[WorkBuild]:
    """Builds the system. With no `defenses`, it has those that the task is checked with.

    The `attack` of a task that has a flawed defense gets that, and not the student's.
    """
    viewing = Viewing(debug_information=True, waves=waves)
    for task in workspace.lab.tasks:
        if task.flawed and attack and attack.folder == task.folder:
            with arenas.flawed_build(task, viewing) as build:
                yield build
            return
    task = defense_task(workspace)
    task = task if defenses is None else _with_defenses(task, defenses)
    work = workspace.work_on(task)
    progress.say(f"using your {task.file}, with defenses: {task.defenses}")
    try:
        compiled = checking.compile_work(task, work, debug=True)
        with kinds.build(task, compiled, viewing) as build:
            yield build
    except WorkError as error:
        causes = kinds.likely_causes(task, work, str(error)).values()
        remedy = "\n".join(f"Likely cause: {cause}" for cause in causes)
        raise LabError(str(error), remedy or "Mend the first error above.") from error
    except BootError as error:
        remedy = f"To follow that boot: vexlab lab check {task.name} --gdb"
        raise BootError(error.cause, remedy) from error
