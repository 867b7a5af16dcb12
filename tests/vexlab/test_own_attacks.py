"""`vexlab new attack`, `vexlab attack FOLDER` and `--expect`."""

import json

import pytest


@pytest.fixture
def mine(cli, tmp_path):
    folder = tmp_path / "a project/first-try"
    assert cli("new", "attack", folder).returncode == 0
    return folder


def test_the_skeleton_succeeds(cli, mine):
    result = cli("attack", ".", "--expect", "succeeded", "--json", cwd=mine)
    verdict = json.loads(result.out)
    assert (result.returncode, verdict["attack"]) == (0, "first-try")
    assert [step["reached"] for step in verdict["evidence"]["steps"]] == [True, True]


def test_another_outcome_than_the_expected_one_is_status_1(cli):
    result = cli("attack", "mcu-reuse", "--expect", "blocked")
    assert result.returncode == 1
    assert result.out.startswith("mcu-reuse against none (seed 1): succeeded")
    assert "blocked was expected" in result.err
    assert cli("attack", "mcu-reuse", "--expect", "compiled").returncode == 2


@pytest.mark.parametrize(
    ("model", "defense"), [("mcu-inject", "ptstore"), ("transient-read", "ward")]
)
def test_a_copy_runs_on_its_own_system(cli, tmp_path, model, defense):
    assert cli("new", "attack", "copy", "--like", model, cwd=tmp_path).returncode == 0
    result = cli("attack", "copy", "--defenses", defense, "--expect", "blocked", cwd=tmp_path)
    assert result.returncode == 0, result.out + result.err


def test_a_stop_that_the_manifest_lacks_is_pointed_out(cli, tmp_path):
    cli("new", "attack", "copy", "--like", "mcu-reuse", cwd=tmp_path)
    manifest = tmp_path / "copy/attack.toml"
    manifest.write_text(manifest.read_text().replace('ptstore = "the token', '# "the token'))
    result = cli("attack", "copy", "--defenses", "ptstore", "--expect", "failed", cwd=tmp_path)
    assert result.returncode == 0
    assert "a stop by ptstore, which does not count, since [stops]" in result.out


def test_the_api_takes_back_a_verdicts_own_list_of_defenses(run_attack):
    first = run_attack("mcu-reuse")
    assert run_attack("mcu-reuse", first.defenses) == first


def test_the_folders_header_is_read_afresh(run_attack, mine):
    source = (mine / "attack.c").read_text().replace("lab.challenge.answer", "PLACE")
    (mine / "attack.c").write_text(f'#include "more/place.h"\n{source}')
    (mine / "more").mkdir()
    outcomes = []
    for place in ("lab.challenge.answer", "lab.scratch", "undeclared"):
        (mine / "more/place.h").write_text(f"#define PLACE {place}\n")
        outcomes.append(run_attack(mine).outcome)
    assert outcomes == ["succeeded", "failed", "failed"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('reached("read"', 'reached("reed"', "rules.py, line 12: There is no step of first-try"),
        ("challenge.target", "challenge.targt", "rules.py, line 20: AttributeError"),
        ("def watch(", "def watch((", "rules.py, line 7: "),
        ("def watch(", "def wach(", "has no function watch(scene)"),
        ("vexlab.sim.events", "vexlab.event", "rules.py, line 3: ModuleNotFoundError"),
    ],
)
def test_a_fault_in_the_rules_is_told_with_its_line(cli, mine, old, new, message):
    (mine / "rules.py").write_text((mine / "rules.py").read_text().replace(old, new))
    result = cli("attack", mine)
    assert (result.returncode, result.out) == (2, "")
    assert message in result.err
    assert "Traceback" not in result.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("attack ./nowhere", "nowhere is not a folder"),
        ("attack ..", "has no attack.toml"),
        ("attack attack.c", "vexlab attack NAME --source attack.c"),
        ("new attack .", "attack.c exists already"),
        ("new attack pt-tamper", "has an attack named pt-tamper already"),
        ("new attack My_Attack", "small letters, digits and dashes"),
        ("new defense tokens", "has a defense named tokens already"),
    ],
)
def test_a_mistake_is_explained(cli, mine, arguments, message):
    result = cli(*arguments.split(), cwd=mine)
    assert result.returncode == 2
    assert message in result.err
