"""The design level and the capstone's defense: their handouts, and how a budget is marked."""

import doctest
import json
import re

import pytest

from tests.labs.work import DESIGN, edited, marks_for
from vexlab.labs import authoring, catalog, feedback, one_case
from vexlab.labs.checking import check_task
from vexlab.labs.one_case import Looks
from vexlab.labs.starters import solution, starter

GRANTS = catalog.find("microcontroller").with_every_level().task("design")
GUARD = catalog.find("capstone").task("defense")
ONE_WORD = ("covers(grant, address, 2 * size)", "covers(grant, address, 2 * size) && false")


def test_four_labs_have_a_design_task():
    assert len({lab.name for lab, _task in DESIGN}) >= 4


@pytest.mark.parametrize("task", [pytest.param(task, id=lab.name) for lab, task in DESIGN])
def test_the_solution_gives_the_handouts_output(task):
    result = check_task(task, solution(task))
    shown = re.search(r"\$ vexlab lab check design\n(.*?)\n```", task.handout, re.DOTALL)[1]
    text = feedback.task_as_text(result)
    assert doctest.OutputChecker().check_output(shown, text, doctest.ELLIPSIS), text
    assert result.is_complete
    assert sum(item.group == "budget" for item in result.items) >= 2


@pytest.mark.parametrize(
    "task", [pytest.param(task, id=lab.name, marks=marks_for(task)) for lab, task in DESIGN]
)
def test_all_that_lab_verify_claims(task):
    assert [claim for claim, holds, _result in authoring.claims(task) if not holds] == []


def test_a_right_and_slow_design_loses_only_the_budget(cli, tmp_path):
    cli("lab", "start", "microcontroller", tmp_path, "--level", "design")
    assert "grant_refill" in (tmp_path / "design.md").read_text()
    assert (tmp_path / "reading/design_cases.c").exists()
    (tmp_path / "grants.c").write_text(edited(GRANTS, ONE_WORD))
    (checked,) = json.loads(cli("lab", "check", "design", "--json", cwd=tmp_path).out)["tasks"]
    failed = [item for item in checked["items"] if not item["passed"]]
    assert {item["group"] for item in failed} == {"budget"}
    assert "which is over the budget of" in failed[0]["detail"]
    assert checked["score"] == round(10 - 4 * len(failed) / 3, 2)


def test_a_fast_and_wrong_design_earns_none_of_the_budget():
    result = check_task(GRANTS, edited(GRANTS, GRANTS.mistakes[0].edit))
    assert all(item.passed for item in result.items if item.group == "budget")
    assert 0 < result.score < 6
    assert result.remarks == ["The budget earns nothing until every other case passes."]


def test_each_of_the_capstones_attacks_works_with_no_guard():
    attacks = [
        i for i in check_task(GUARD, starter(GUARD)).items if i.group in ("denied", "boundary")
    ]
    assert len(attacks) == 8
    assert all("ran with root's user or group ID" in item.detail for item in attacks)


def test_a_hook_that_would_never_run_is_refused():
    result = check_task(GUARD, starter(GUARD).replace("cap_bprm_creds_from_file", "bprm_fill_uid"))
    assert "__wrap_bprm_fill_uid() would never be called" in result.trouble


def test_a_record_in_ordinary_memory_is_undone_whoever_clears_it():
    """memcpy() is none of the student's code, and its stores count as theirs."""
    unprotected = edited(GUARD, GUARD.mistakes[0].edit)
    by_library = "volatile size_t size = 16; memcpy(place, &value, size);"
    result = one_case.check(
        GUARD, unprotected.replace("*place = value;", by_library), "undo_a_chmod", Looks(), print
    )
    assert "ran with root's" in result.items[0].detail


def test_the_workspaces_system_has_the_design_once_that_is_begun(cli, tmp_path):
    started = cli("lab", "start", "transient", tmp_path, "--level", "design")
    assert "read README.md and design.md" in started.out
    attack = ("attack", "transient-read", "--workspace", tmp_path)
    assert "using your keyring.c" in cli(*attack).err
    task = catalog.find("transient").with_every_level().task("design")
    (tmp_path / task.file).write_text(solution(task))
    assert "using your world_switch.c" in cli(*attack, "--expect", "blocked").err
