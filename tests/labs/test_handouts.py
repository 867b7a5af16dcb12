"""A handout's commands give the output that it shows.

They run in order, in one folder. `<!-- solved: TASK -->` puts that task's solution in place, and
`...` in the output stands for anything.
"""

import doctest
import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from vexlab.labs import catalog

PARTS = re.compile(r"<!-- solved: (\w+) -->|```console\n(.*?)```", re.DOTALL)
EACH_LAB = pytest.mark.parametrize("lab", catalog.all_labs().values(), ids=lambda lab: lab.name)


def by_cost(lab):
    """Each case of a kernel task is a run under Linux, and test_tasks.py has run them already."""
    is_slow = any(task.kind.startswith("kernel") for task in lab.tasks)
    return pytest.param(lab, id=lab.name, marks=[pytest.mark.full] * is_slow)


@pytest.mark.parametrize("lab", [by_cost(lab) for lab in catalog.all_labs().values()])
def test_commands(lab, tmp_path, pytestconfig):
    folder, checked = tmp_path, set()
    environment = os.environ | {"PYTHONPATH": str(pytestconfig.rootpath)}
    for solved, transcript in PARTS.findall((lab.folder / "handout.md").read_text()):
        if solved:
            shutil.copyfile(lab.task(solved).reference, folder / lab.task(solved).file)
        for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", transcript, re.MULTILINE):
            words = shlex.split(command)
            if words[0] == "cd":
                folder /= words[1]
                continue
            result = subprocess.run(
                [sys.executable, "-m", *words],
                cwd=folder,
                env=environment,
                capture_output=True,
                text=True,
                check=True,
            )
            is_as_shown = doctest.OutputChecker().check_output(
                shown, result.stdout, doctest.ELLIPSIS
            )
            assert is_as_shown, f"$ {command}\n{result.stdout}"
            checked.add(command)
    assert checked >= {f"vexlab lab check {task.name}" for task in lab.tasks}


@EACH_LAB
def test_each_task_has_its_section(lab):
    _start, *sections = re.split(r"^## Task ", (lab.folder / "handout.md").read_text(), flags=re.M)
    for task, section in zip(lab.tasks, sections, strict=True):
        assert f"`{task.file}`" in section
        assert "### Questions" in section
