"""Importing builds nothing, and what release 52b178e let people import is still there."""

import importlib
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from vexlab import old_names
from vexlab.labs import catalog
from vexlab.labs.checking import check_task
from vexlab.labs.defense_task import cases_of
from vexlab.model import attacks
from vexlab.systems import matrix

RELEASED_NAMES = tomllib.loads(Path(__file__).with_name("released_names.toml").read_text())
SLOW_LABS = ("tampering", "credentials", "transient")

IMPORT_EVERYTHING = """
import importlib, pkgutil, runpy, sys, vexlab
from vexlab.base.paths import SOURCES

for module in pkgutil.walk_packages(vexlab.__path__, "vexlab."):
    if module.name != "vexlab.__main__":
        importlib.import_module(module.name)
for name in vexlab.old_names.MOVED:
    importlib.import_module(f"vexlab.{name}")
for folder in ("defenses", "exploits", "labs"):
    for file in (SOURCES / folder).rglob("*.py"):
        runpy.run_path(str(file))
"""


def test_importing_builds_nothing(tmp_path):
    environment = os.environ | {"VEXLAB_CACHE": str(tmp_path / "cache")}
    subprocess.run([sys.executable, "-c", IMPORT_EVERYTHING], env=environment, check=True)
    assert not (tmp_path / "cache").exists()


@pytest.mark.parametrize("module", RELEASED_NAMES)
def test_a_released_module_has_its_names(module):
    found = importlib.import_module(f"vexlab.{module}")
    assert [name for name in RELEASED_NAMES[module].split() if not hasattr(found, name)] == []


def test_the_table_holds_only_released_modules():
    assert set(old_names.MOVED) <= set(RELEASED_NAMES)


def test_an_old_name_is_the_same_class():
    from vexlab.errors import LabError as Released

    from vexlab.api import LabError

    assert Released is LabError


def test_the_litex_target_runs_by_its_old_name(tmp_path):
    command = [sys.executable, "-m", "vexlab.litex_cpu", "--help"]
    assert "--sys-clk-freq" in subprocess.check_output(command, cwd=tmp_path, text=True)


def every_kind_of_rules():
    quick = {"pt-tamper", "pt-inject", "cred-swap", "pkey-unlock", "mcu-reuse", "bounds-bypass"}
    for name in attacks.names():
        yield pytest.param(name, marks=[] if name in quick else [pytest.mark.full])


@pytest.mark.parametrize("name", list(every_kind_of_rules()))
def test_released_rules_give_the_expected_verdict(released, run_attack, name):
    if not (released / "exploits" / name).exists():
        pytest.skip(f"{name} is newer than the release")
    attack = attacks.find(released / "exploits" / name)
    matchup = matrix.Matchup(attack, list(attack.expected)[-1])
    verdict = run_attack(attack.folder, matchup.against)
    assert (verdict.outcome, verdict.blocked_by) == matchup.expected


def test_released_labs_load_with_their_cases(released):
    labs = [catalog.load(manifest) for manifest in released.glob("labs/*/lab.toml")]
    tasks = [task for lab in labs for task in lab.tasks if task.kind != "attack"]
    assert len(labs) == 11
    assert [task.folder for task in tasks if not cases_of(task)] == []


@pytest.mark.parametrize(
    ("lab", "task"),
    [
        ("warmup", "walk"),
        ("microcontroller", "defense"),
        *(pytest.param(lab, "defense", marks=pytest.mark.full) for lab in SLOW_LABS),
    ],
)
def test_released_cases_give_our_solution_full_marks(released, lab, task):
    old = catalog.load(released / "labs" / lab / "lab.toml").task(task)
    assert check_task(old, old.reference.read_text()).is_complete


@pytest.mark.parametrize(
    ("arguments", "unneeded"),
    [
        (["--help"], ["vexlab.model", "vexlab.build", "vexlab.api"]),
        (["attack", "pt-tamper"], ["vexlab.grading", "vexlab.labs", "vexlab.bench", "jinja2"]),
    ],
)
def test_a_command_loads_only_what_it_uses(cli, arguments, unneeded):
    result = cli(*arguments, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    loaded = {line.rpartition("|")[2].strip() for line in result.err.splitlines()}
    assert result.returncode == 0 and "vexlab.cli" in loaded
    assert not loaded & set(unneeded)
