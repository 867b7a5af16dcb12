"""Keyrings that only look split. tests/labs has the starter, the solution and the mistakes."""

import pytest

from tests.labs.work import edited
from vexlab.labs import catalog, feedback, kinds
from vexlab.labs.checking import check_task, compile_work
from vexlab.labs.starters import starter
from vexlab.model.verdict import Outcome

TASK = catalog.find("transient").task("defense")


def test_the_unsplit_keyring_leaks_even_under_ward():
    with kinds.build(TASK, compile_work(TASK, starter(TASK))) as build:
        assert kinds.reference_trial(build, seed=1).outcome is Outcome.SUCCEEDED


@pytest.mark.full
def test_a_keyring_that_always_leaves_q_scores_nothing():
    result = check_task(TASK, starter(TASK).replace("static __public", "static"))
    assert result.score == 0, feedback.task_as_text(result)
    assert result.remarks == ["A check that lets nothing through earns nothing."]


@pytest.mark.full
def test_hiding_only_the_reference_attacks_key_scores_nothing():
    only_key_0 = "static __public struct key_secret rest[KEY_SLOTS];\n"
    only_key_0 += "key->secret = id ? &rest[id] : &secrets[id];"
    work = edited(TASK, ("key->secret = &secrets[id];", only_key_0))
    work = work.replace("static uint8_t incoming", "static __public uint8_t incoming")
    result = check_task(TASK, work)
    assert result.score == 0, feedback.task_as_text(result)
    assert result.remarks == ["A check that refuses nothing earns nothing."]
    with kinds.build(TASK, compile_work(TASK, work)) as build:
        assert kinds.reference_trial(build, seed=1).blocked_by == "ward"


def test_a_keyring_that_does_not_link_is_the_students_fault():
    result = check_task(TASK, "int nothing;\n")
    assert (result.score, result.items) == (0, [])
    assert "undefined reference" in result.trouble
