"""`vexlab lab new` and `vexlab lab verify`: private labs, in a folder of the instructor's own."""

import re
import shutil
import tomllib
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path

import tomli_w

from vexlab import progress
from vexlab.errors import LabError
from vexlab.labs import catalog, feedback, leftovers
from vexlab.labs.catalog import Lab, Mistake, Task
from vexlab.labs.checking import check_task
from vexlab.labs.results import TaskResult
from vexlab.labs.starters import starter
from vexlab.variation import Variation

_SOME_VARIATION = Variation(rotate=7, xor=0x1234_5679)


def new(options: Namespace) -> int:
    model, folder = catalog.find(options.like), options.folder.resolve()
    if not re.fullmatch(r"[a-z][a-z0-9-]*", folder.name) or folder.name in catalog.all_labs():
        raise LabError(
            f"'{folder.name}' cannot name a lab.",
            "Use small letters, digits and dashes, and not the name of a lab that exists.",
        )
    if folder.exists():
        raise LabError(f"{folder} exists already.", "Name a new folder.")
    try:
        shutil.copytree(model.folder, folder, ignore=shutil.ignore_patterns("__pycache__"))
    except OSError as error:
        raise LabError(f"Cannot make {folder}: {error.strerror}.", "Name another.") from error

    manifest = tomllib.loads((folder / "lab.toml").read_text())
    for task, described in zip(model.tasks, manifest["task"], strict=True):
        own = folder / f"{folder.name}-{task.name}"
        own.mkdir()
        described["solution"] = f"{own.name}/{task.file}"
        shutil.copyfile(task.reference, own / task.file)
        if task.kind == "attack":
            described.pop("attack", None)
            for name in ("attack.toml", "rules.py"):
                shutil.copyfile(task.judged_attack().folder / name, own / name)
        if task.reference.is_relative_to(model.folder):
            # A bundle would hand out this second copy.
            (folder / task.reference.relative_to(model.folder)).unlink()
    (folder / "lab.toml").write_text(tomli_w.dumps(manifest, multiline_strings=True))
    handout = folder / "handout.md"
    renamed = rf"(lab start |cd ){model.name}\b"
    handout.write_text(re.sub(renamed, rf"\g<1>{folder.name}", handout.read_text()))

    print(
        f"{folder} is a copy of the {model.name} lab, with solutions and judging rules of its own."
    )
    print(f"Change it, run `vexlab lab verify {options.folder}`, and add it to your course file.")
    return 0


def with_mistake(task: Task, mistake: Mistake) -> str:
    old, new_text = mistake.edit
    solution = task.reference.read_text()
    if solution.count(old) != 1:
        raise LabError(
            f"The mistake {mistake.name} edits {old!r}, which is not in {task.file} exactly once.",
            f"Mend its `edit` in {task.folder / 'lab.toml'}.",
        )
    return solution.replace(old, new_text)


def _claims(task: Task) -> Iterator[tuple[str, bool, TaskResult]]:
    result = check_task(task, starter(task))
    yield "the starter builds and scores nothing", bool(result.items) and not result.score, result
    solution = task.reference.read_text()
    result = check_task(task, solution)
    yield "the solution scores full marks", result.is_complete, result
    if task.kind == "attack":
        result = check_task(replace(task, variation=asdict(_SOME_VARIATION)), solution)
        yield "the unchanged solution fails a course's variation", not result.is_complete, result
    for mistake in task.mistakes:
        result = check_task(task, with_mistake(task, mistake))
        yield (
            f"the mistake {mistake.name} is recognised",
            [*result.mistakes] == [mistake.name],
            result,
        )


def _lab_at(name: str) -> Lab:
    manifest = Path(name).resolve() / "lab.toml"
    return catalog.load(manifest) if manifest.exists() else catalog.find(name)


def verify(options: Namespace) -> int:
    lab, failures = _lab_at(options.lab), 0
    for task in [lab.task(options.task)] if options.task else lab.tasks:
        for claim, holds, result in _claims(task):
            print(f"[{'x' if holds else ' '}] {task.name}: {claim}", flush=True)
            if not holds:
                failures += 1
                print(feedback.task_as_text(result), flush=True)
        for warning in leftovers.warnings(lab, task):
            progress.say(f"warning: {task.name}: {warning}")
    return int(failures > 0)
