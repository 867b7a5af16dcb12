"""The cases from both sides: wrong answers lose marks, and other right answers do not."""

import json

import pytest

from tests.labs.work import DESIGN, TASKS, edited
from vexlab.labs import catalog, mutants
from vexlab.labs.checking import check_task
from vexlab.labs.mutation import mutants_of

DEFENSES = [(lab, task) for lab, task in TASKS + DESIGN if mutants.applies_to(task)]
EACH_DEFENSE = pytest.mark.parametrize(
    "task", [pytest.param(t, id=f"{lab.name}-{t.name}") for lab, t in DEFENSES]
)

C = """int outside(int a) { return a < 1; }
/* task: check */
bool may(struct task_struct *task, int id)
{
	int limit = task->limit; /* a < b */

	if (id >= limit || !task)
		return false;
	barrier();
	return is_open(id);
}
/* end of task */
"""


def test_the_kinds_of_change():
    assert [mutant.name for mutant in mutants_of(C, ".c", [("is_open", "exists")])] == [
        "may: int limit = current->limit",
        "may: if (!task)",
        "may: if (false)",
        "may: if (true)",
        "may: if (id > limit || !task)",
        "may: if (id >= limit - 1 || !task)",
        "may: if (id >= limit)",
        "may: if (id >= limit || !current)",
        "may: return true",
        "may: no barrier()",
        "may: return exists(id)",
    ]


@EACH_DEFENSE
def test_the_variants_fit_the_solution(task):
    assert list(mutants.stale_entries(task)) == []
    assert len(set(mutants.right_answers(task).values()) - {task.reference.read_text()}) >= 2


@pytest.mark.full
@pytest.mark.parametrize(
    ("task", "mutant"),
    [
        pytest.param(task, mutant, id=f"{lab.name}-{task.name}-{number}")
        for lab, task in DEFENSES
        for number, mutant in enumerate(mutants.of(task))
    ],
)
def test_a_mutant_loses_marks_or_is_equivalent(task, mutant):
    finding = mutants.try_mutant(task, mutant)
    print(finding)
    assert finding.is_as_it_should_be


@pytest.mark.full
@pytest.mark.parametrize(
    ("task", "name"),
    [
        pytest.param(task, name, id=f"{lab.name}-{name}")
        for lab, task in DEFENSES
        for name in mutants.right_answers(task)
    ],
)
def test_another_right_answer_scores_full_marks(task, name):
    finding = mutants.try_right_answer(task, name, mutants.right_answers(task)[name])
    assert finding.fate == "scores full marks"


@pytest.fixture
def private_lab(cli, tmp_path):
    cli("lab", "new", tmp_path / "ours", "--like", "microcontroller")
    return tmp_path / "ours"


def test_verify_names_the_mutants_that_survive(cli, private_lab):
    cases = private_lab / "defense_cases.py"
    cases.write_text(cases.read_text().partition("@boundary\ndef revoke_several")[0])
    result = cli("lab", "verify", private_lab, "defense", "--mutants")
    assert result.returncode == 1
    faults = [line for line in result.out.splitlines() if line.startswith("[ ]")]
    assert any("held <= TOKENS + MCU_TOKENS" in line for line in faults)
    assert all("mcu_token_revoke" in line and "survives" in line for line in faults)
    assert '[x] defense: the right answer "searches" scores full marks' in result.out
    assert "is equivalent. No token begins at" in result.out


@pytest.mark.parametrize("statement", ["raise Mismatch", "raise Mismatch('')", "assert not rig"])
def test_a_case_fails_even_with_nothing_to_say(private_lab, statement):
    with (private_lab / "defense_cases.py").open("a") as cases:
        cases.write("from vexlab.base.errors import Mismatch\n")
        cases.write(f"@boundary\ndef silent(rig):\n    {statement}\n")
    task = catalog.load(private_lab / "lab.toml").task("defense")
    result = check_task(task, task.reference.read_text())
    assert [item.name for item in result.items if not item.passed] == ["silent"]
    assert result.score < task.points


def test_a_core_that_is_wrong_at_one_address_loses_marks_and_hears_so_first(cli, tmp_path):
    task = catalog.find("tampering").task("defense")
    hole = "(!isSecure(decision) && access.address =/= 0x41234568)"
    cli("lab", "start", "tampering", tmp_path)
    (tmp_path / task.file).write_text(edited(task, ("(!isSecure(decision))", hole)))
    result = cli("lab", "check", "defense", "--json", cwd=tmp_path)
    (checked,) = json.loads(result.out)["tasks"]
    (failed,) = (item for item in checked["items"] if not item["passed"])
    assert checked["score"] < task.points
    assert "the core wrongly allows" in failed["detail"]
    assert "at physical address 0x41234568" in failed["detail"]

    shown = [line for line in result.err.splitlines() if line.startswith("vexlab: [")]
    assert len(shown) == len(checked["items"])
    assert f"vexlab: [ ] boundary: {failed['description']}" in shown
    simulated = [line for line in shown if "[x]" in line]
    assert "Linux boots" in simulated[-1]


def test_a_class_that_the_student_deletes_is_not_taken_from_the_solution():
    result = check_task(catalog.find("tampering").task("defense"), "package vexlab\n")
    assert (result.score, result.items) == (0, [])
    assert "not found: type SecureRegionPlugin" in result.trouble


@pytest.mark.full
def test_a_core_that_calls_finish_fails_its_cases(cli, tmp_path):
    task = catalog.find("warmup").task("spinal")
    cli("lab", "start", "warmup", tmp_path)
    assertion = 'assert(!csr.isSupervisor(), "no kernel here", FAILURE)\n    // end of task'
    (tmp_path / task.file).write_text(edited(task, ("// end of task", assertion)))
    result = cli("lab", "check", "spinal", "--json", cwd=tmp_path)
    (checked,) = json.loads(result.out)["tasks"]
    assert (result.returncode, checked["score"]) == (0, 0)
    assert (
        "it called $finish, after it printed: FAILURE no kernel here"
        in checked["items"][0]["detail"]
    )
