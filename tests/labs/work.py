"""Work to hand in: a task's solution, as it is or edited."""

import pytest

from vexlab.labs import catalog

TASKS = [(lab, task) for lab in catalog.all_labs().values() for task in lab.tasks]
_ALL = [(lab, task) for lab in catalog.all_labs().values() for task in lab.all_tasks]
FURTHER = [(lab, task) for lab, task in _ALL if task.designs]
DESIGN = [(lab, task) for lab, task in _ALL if task.level == "design"]


def edited(task, edit):
    """`edit` is text of the solution, then what replaces it."""
    old, new = edit
    solution = task.reference.read_text()
    assert solution.count(old) == 1, f"{task.source} no longer has exactly one {old!r}"
    return solution.replace(old, new)


def marks_for(task):
    """Each change to the core or the kernel costs a build and a boot."""
    return [pytest.mark.full] if task.kind in ("core", "kernel", "kernel-addition") else []
