"""A lab's own files as its bundle has them: with the course's levels, and with no answers."""

import tomllib
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path, PurePath
from typing import Any

import tomli_w

from vexlab.course.course import LabKey
from vexlab.labs.starters import flawed_text, without_solution
from vexlab.model.lab import MANIFEST, TASK_MANIFEST, Lab
from vexlab.model.levels import FIRST, ONLY_THE_FIRST
from vexlab.model.task import HANDOUT, Task
from vexlab.model.variants import SUFFIX

WHERE_THE_VARIATION_IS = "The end of this handout says how."
_Files = dict[str, bytes]


def _read(files: _Files, name: str) -> dict[str, Any]:
    return tomllib.loads(files[name].decode("utf-8-sig"))


def _write(files: _Files, name: str, manifest: dict[str, Any]) -> None:
    files[name] = tomli_w.dumps(manifest, multiline_strings=True).encode()


def _withhold(files: _Files, lab: Lab, task: Task, described: dict[str, Any]) -> None:
    """Takes a task's solution out of the files, and its mistakes' edits out of its table."""
    if task.reference.is_relative_to(lab.folder):
        text = without_solution(task, task.reference.read_text())
        files[str(task.reference.relative_to(lab.folder))] = text.encode()
    described["starter"] = {}
    for mistake in described.get("mistake", []):
        mistake["edit"] = []


def _vary(files: _Files, task: Task, described: dict[str, Any], key: LabKey) -> None:
    variation = key.variation(task.name)
    described["variation"] = asdict(variation)
    instructions = variation.instructions(task.judged_attack().goal_has_value)
    files[HANDOUT] += f"\n## This course's variation of `{task.file}`\n\n{instructions}".encode()


def _first_level(files: _Files, lab: Lab, key: LabKey) -> None:
    manifest = _read(files, MANIFEST)
    tasks = [task for task in lab.all_tasks if task.level == FIRST]
    for task, described in zip(tasks, manifest["task"], strict=True):
        _withhold(files, lab, task, described)
        if task.kind == "attack":
            _vary(files, task, described, key)
    if FIRST in lab.levels and any(task.kind == "attack" for task in tasks):
        title, _newline, rest = files[HANDOUT].partition(b"\n")
        pointer = f"\n\n**This course varies the attack.** {WHERE_THE_VARIATION_IS}\n".encode()
        files[HANDOUT] = title + pointer + rest
    if lab.levels != ONLY_THE_FIRST:
        manifest["levels"] = lab.levels
    _write(files, MANIFEST, manifest)


def files_of(lab: Lab, sources: Mapping[str, Path], key: LabKey) -> _Files:
    """`sources` are the files in the lab's folder. It gives them by their names in the bundle."""
    left_out = {t.name for t in lab.all_tasks if t.level not in (FIRST, *lab.levels)}
    files = {
        name: path.read_bytes()
        for name, path in sources.items()
        if PurePath(name).parts[0] not in left_out
        and path.name != "notes.md"
        and not name.endswith(SUFFIX)
    }
    _first_level(files, lab, key)
    for task in (task for task in lab.tasks if task.level != FIRST):
        described = _read(files, name := f"{task.name}/{TASK_MANIFEST}")
        _withhold(files, lab, task, described)
        _write(files, name, described)
        # The bundle's own sources have no marked regions to put these in.
        for defense in filter(None, (one.flawed_defense for one in task.one_of_each_design())):
            files[f"{task.name}/{defense.file}"] = flawed_text(defense).encode()
    return {f"labs/{lab.name}/{name}": contents for name, contents in files.items()}
