"""A starter is the reference source with its marked regions replaced, so the two cannot drift."""

import re
from collections.abc import Mapping
from pathlib import Path

from vexlab.base.errors import LabError
from vexlab.base.paths import SOURCES
from vexlab.model.lab import Task

REGION = re.compile(
    r"^[ \t]*(?://|/\*|#) task: ([\w-]+).*?^[ \t]*(?://|/\*|#) end of task[^\n]*\n",
    re.DOTALL | re.MULTILINE,
)


def starter(task: Task, sources: Path = SOURCES) -> str:
    """Gives a task's starter. `sources` is the tree that its lab was loaded from."""
    reference = (task.reference if task.solution else sources / task.source).read_text()
    if not task.starter:
        return reference  # A bundle has only the starter.
    return with_regions(task, reference, task.starter, task.folder / "lab.toml")


def with_regions(task: Task, solution: str, texts: Mapping[str, str], given_in: Path) -> str:
    """Replaces each marked region of a solution with its text, which the file `given_in` has."""
    regions = REGION.findall(solution)
    if sorted(regions) != sorted(texts):
        raise LabError(
            f"{task.source} marks regions {regions}, and its lab replaces {list(texts)}.",
            f"Make {given_in} agree with it.",
        )
    return REGION.sub(lambda region: texts[region[1]], solution)
