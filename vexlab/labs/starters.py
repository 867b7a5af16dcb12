"""A starter is the reference source with its marked regions replaced, so the two cannot drift."""

import re
from pathlib import Path

from vexlab.base.errors import LabError
from vexlab.base.paths import SOURCES
from vexlab.model.lab import Task

_REGION = re.compile(
    r"^[ \t]*(?://|/\*|#) task: ([\w-]+).*?^[ \t]*(?://|/\*|#) end of task[^\n]*\n",
    re.DOTALL | re.MULTILINE,
)


def starter(task: Task, sources: Path = SOURCES) -> str:
    """Gives a task's starter. `sources` is the tree that its lab was loaded from."""
    reference = (task.reference if task.solution else sources / task.source).read_text()
    if not task.starter:
        return reference  # A bundle has only the starter.
    regions = _REGION.findall(reference)
    if sorted(regions) != sorted(task.starter):
        raise LabError(
            f"{task.source} marks regions {regions}, and its lab replaces {list(task.starter)}.",
            f"Make {task.folder / 'lab.toml'} agree with it.",
        )
    return _REGION.sub(lambda region: task.starter[region[1]], reference)
