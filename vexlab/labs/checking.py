"""Checks the work in a lab. It takes the files' text, so it needs and trusts no workspace."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from vexlab.base.errors import MachineError
from vexlab.base.parallel import on_every_core
from vexlab.build import downloads, programs, web_parts
from vexlab.labs import attack_task, defense_task, kinds
from vexlab.labs.results import LabResult, OnCase, TaskResult, unshown
from vexlab.labs.starters import starter
from vexlab.model import editions
from vexlab.model.defenses import Defenses
from vexlab.model.lab import Lab
from vexlab.model.task import Task
from vexlab.systems.registry import system_of
from vexlab.systems.tasks import WorkError

PRACTICE_SEEDS = (1, 2)


def compile_work(task: Task, work: str, debug: bool = False) -> bytes:
    """Compiles the work. No other step runs any of it outside the simulator."""
    if task.designs and not editions.named_in(work):
        raise WorkError(
            f"{task.file} does not say whose edition it is for. Give it back the starter's first "
            f"line, which is `{editions.line_for('YOUR-ID').strip()}`."
        )
    return kinds.compile_text(task, work, debug)


def not_built(task: Task, trouble: str) -> TaskResult:
    result = TaskResult(task.name, task.points, trouble=trouble)
    result.look_at = "Mend the first error above."
    result.recognise_mistakes(task)
    return result


def judge_compiled(
    task: Task,
    compiled: bytes,
    seeds: Sequence[int],
    previews: bool = True,
    on_case: OnCase = unshown,
) -> TaskResult:
    """Marks compiled work. `previews` adds the runs that are shown and not scored."""
    try:
        if task.kind == "attack":
            result = attack_task.check(task, compiled, seeds, previews)
        else:
            result = defense_task.check(task, compiled, seeds, previews, on_case)
    except WorkError as error:
        return not_built(task, str(error))
    if not result.is_complete:
        result.recognise_mistakes(task)
    return result


def with_notes_on(task: Task, work: str, result: TaskResult) -> TaskResult:
    """Adds what the work's own text shows: a slip in its language, or that it is the starter."""
    if not (result.items and all(item.passed for item in result.items)):
        result.mistakes |= kinds.likely_causes(task, work, result.trouble)
    if task.designs:
        result.edition = task.student
    if work == starter(task):
        result.mistakes = {}
        handout = task.handout_file
        result.look_at = f"{task.file} is still the starter. {handout} says what to write there."
    return result


def check_task(
    task: Task, work: str, seeds: Sequence[int] = PRACTICE_SEEDS, on_case: OnCase = unshown
) -> TaskResult:
    task = task.as_in(work)
    try:
        result = judge_compiled(task, compile_work(task, work), seeds, on_case=on_case)
    except WorkError as error:
        result = not_built(task, str(error))
    return with_notes_on(task, work, result)


def _require_that_the_starter_builds(task: Task) -> None:
    """A lost header or a broken compiler looks like the student's error, until ours fails too."""
    # Scala takes too long to try, and `core.require_toolchain` has compiled some already.
    if programs.is_c_source(Path(task.file)):
        try:
            compile_work(task, starter(task))
        except WorkError as error:
            raise MachineError(
                f"Even the starter does not build here, so this is not your fault. {error}",
                "Run `vexlab doctor`, and restore any file of vexlab's that was changed or lost.",
            ) from error


def check(
    lab: Lab,
    work: Mapping[str, str],
    seeds: Sequence[int] = PRACTICE_SEEDS,
    on_case: OnCase = unshown,
) -> LabResult:
    """Checks several tasks. `work` has the text for each, by the task's name."""
    tasks = [check_task(lab.task(name), text, seeds, on_case) for name, text in work.items()]
    for result in tasks:
        if not result.items:
            _require_that_the_starter_builds(lab.task(result.task))
    return LabResult(lab.name, tuple(seeds), tasks)


def prepare(labs: Sequence[Lab]) -> None:
    """Builds all that checking these labs needs, so that it then works offline."""
    tasks = [task for lab in labs for task in lab.with_every_level().tasks]
    runs = [
        (task.judged_attack(), Defenses.parse(name))
        for task in tasks
        for name in (task.defenses, task.next_defenses)
        if name and task.has_attack and task.kind != "worksheet" and not task.flawed
    ]
    on_every_core(lambda run: system_of(run[0]).prepare(*run), runs)
    for task in tasks:
        compiled = compile_work(task, starter(task))
        if task.kind in kinds.OF_SYSTEMS:
            with suppress(WorkError), kinds.build(task, compiled):
                pass
    # Each form of the shadow stack has a C library of its own, which is built when first used.
    downloads.source_tree(downloads.MUSL)
    web_parts.folder()
