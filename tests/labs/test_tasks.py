"""Each starter scores nothing, each solution scores full marks, and each mistake is recognised."""

import pytest

from tests.labs.work import TASKS, edited, marks_for
from vexlab.labs import catalog, feedback
from vexlab.labs.checking import check_task
from vexlab.labs.defense_task import cases_of
from vexlab.labs.starters import starter

EACH_TASK = [pytest.param(task, id=f"{lab.name}-{task.name}") for lab, task in TASKS]
MISTAKES = [(lab, task, mistake) for lab, task in TASKS for mistake in task.mistakes]


@pytest.mark.parametrize("task", EACH_TASK)
def test_the_starter_builds_and_scores_nothing(task):
    result = check_task(task, starter(task))
    assert result.items, feedback.task_as_text(result)
    assert result.score == 0, feedback.task_as_text(result)


@pytest.mark.parametrize("task", EACH_TASK)
def test_the_solution_scores_full_marks(task):
    result = check_task(task, task.reference.read_text())
    assert all(item.passed for item in result.items), feedback.task_as_text(result)
    assert (result.score, result.mistakes) == (task.points, {})
    assert all("blocked by" in remark for remark in result.remarks)


@pytest.mark.parametrize(
    ("task", "mistake"),
    [
        pytest.param(task, mistake, id=f"{lab.name}-{mistake.name}", marks=marks_for(task))
        for lab, task, mistake in MISTAKES
    ],
)
def test_the_mistake_is_recognised(task, mistake):
    result = check_task(task, edited(task, mistake.edit))
    assert list(result.mistakes) == [mistake.name], feedback.task_as_text(result)
    assert result.score < task.points


def test_every_mistake_can_still_be_made():
    assert all(edited(task, mistake.edit) for _lab, task, mistake in MISTAKES)


@pytest.mark.parametrize("lab", list(catalog.all_labs().values())[1:], ids=lambda lab: lab.name)
def test_the_lab_has_all_its_parts(lab):
    *attacks, defense = lab.tasks
    # Its challenges have only a goal, and its defense has a budget.
    is_capstone = lab.name == "capstone"
    for attack in (task.judged_attack() for task in attacks):
        assert attack.techniques if is_capstone else len(attack.steps) >= 3
    groups = {"allowed", "denied", "boundary", *["budget"] * is_capstone}
    assert {case.group for case in cases_of(defense).values()} == groups
    assert sum(len(task.mistakes) for task in lab.tasks) >= 5
    assert min(len(task.hints) for task in lab.tasks) >= 3
    assert all(catalog.find(name).number < lab.number for name in lab.prerequisites)
    assert (lab.folder / "notes.md").read_text().count("\n1. ") == len(lab.tasks)
