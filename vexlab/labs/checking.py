"""Checks the work in a lab. It takes the files' text, so it needs and trusts no workspace."""

import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from vexlab.labs import attack_task
from vexlab.labs.catalog import Lab, Task
from vexlab.labs.results import LabResult, TaskResult
from vexlab.labs.starters import starter

PRACTICE_SEEDS = (1, 2)


def check_task(task: Task, work: str, seeds: Sequence[int] = PRACTICE_SEEDS) -> TaskResult:
    # Importing this builds the SoC, which `vexlab lab list` should not wait for.
    from vexlab.labs import defense_task

    checker = attack_task.check if task.kind == "attack" else defense_task.check
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder) / task.file
        source.write_text(work)
        result = checker(task, source, seeds)
    result.trouble = result.trouble.replace(f"{folder}/", "")

    if work == starter(task):
        result.look_at = f"{task.file} is still the starter. README.md says what to write there."
    elif not result.is_complete:
        result.recognise_mistakes(task)
    return result


def check(lab: Lab, work: Mapping[str, str], seeds: Sequence[int] = PRACTICE_SEEDS) -> LabResult:
    """`work` has the text for each task that is to be checked, by the task's name."""
    tasks = [check_task(lab.task(name), text, seeds) for name, text in work.items()]
    return LabResult(lab.name, tuple(seeds), tasks)
