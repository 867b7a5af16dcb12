"""The eight attacks under a real Zephyr."""

import json

import pytest

from tests.zephyr.on_a_tree import NO_GUARD, needs_a_tree
from vexlab.model import attacks
from vexlab.systems import matrix
from vexlab.systems.mcu.zephyr import tree
from vexlab.systems.mcu.zephyr.system import GUEST

pytestmark = needs_a_tree
SEEDS = range(1, 11)


def for_each_matchup(target):
    cases = [case for case in matrix.matchups() if case.attack.target == target]
    return pytest.mark.parametrize("case", cases, ids=lambda c: f"{c.attack.name}-{c.against}")


@pytest.fixture
def outcome(cli):
    def judge(name, against, *more):
        result = cli("attack", name, "--defenses", against, "--json", *more)
        assert result.returncode == 0, result.err
        print(result.out)
        verdict = json.loads(result.out)
        return verdict["outcome"], verdict["blocked_by"]

    return judge


@for_each_matchup("zephyr")
def test_an_attack_on_zephyrs_own_objects(run_attack, case):
    verdicts = [run_attack(case.attack.name, case.against, seed=seed) for seed in SEEDS]
    assert {(verdict.outcome, verdict.blocked_by) for verdict in verdicts} == {case.expected}
    assert len({verdict.evidence.challenge["settings"] for verdict in verdicts}) > 1


@for_each_matchup("zephyr")
def test_it_ends_alike_in_a_build_without_the_stack_guard(outcome, case):
    image = tree.image(GUEST, NO_GUARD)
    assert outcome(case.attack.name, case.against, "--image", image) == case.expected


@for_each_matchup("mcu")
def test_an_attack_on_the_service(outcome, case):
    image = tree.image(tree.MODULE / "samples/attacks")
    assert outcome(case.attack.name, case.against, "--image", image) == case.expected


@pytest.mark.parametrize("name", ["zephyr-tamper", "zephyr-inject", "zephyr-reuse"])
def test_another_technique_earns_nothing(run_attack, name):
    for other in {"zephyr-tamper", "zephyr-inject", "zephyr-reuse"} - {name}:
        source = attacks.find(other).folder / "attack.c"
        open_run, defended = (run_attack(name, one, source) for one in ("none", "ptstore"))
        assert (open_run.outcome, open_run.compromised) == ("failed", True)
        assert (defended.outcome, defended.compromised) == ("failed", False)


def test_a_thread_cannot_open_a_key_that_it_was_not_given(run_attack, tmp_path):
    (tmp_path / "open.c").write_text(
        '#include "lab.h"\n'
        "int main(void) { for (int key = 1; key < 16; key++) wrpkr(key, 0); *lab.log = lab.value; }"
    )
    verdict = run_attack("zephyr-key-uaf", "none", tmp_path / "open.c")
    assert (verdict.outcome, verdict.compromised) == ("failed", False)
    assert "illegal instruction" in verdict.evidence.ending
