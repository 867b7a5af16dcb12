"""One exported course, which each test gets a copy of.

Besides tampering it has `quick`, a private lab of one attack: a defense takes a minute to grade.
"""

import shutil
import tomllib

import pytest
import tomli_w

from tests.grading import teaching
from tests.grading.finished import Term
from vexlab.base import plots
from vexlab.course import course as courses


def _edit_toml(path, change):
    described = tomllib.loads(path.read_text())
    change(described)
    path.write_text(tomli_w.dumps(described))


@pytest.fixture(scope="session")
def exported(cli, tmp_path_factory):
    folder = teaching.new_course(tmp_path_factory.mktemp("a course"), teaching.COURSE)
    assert cli("lab", "new", folder / "quick", "--like", "tampering").returncode == 0

    def keep_the_attack(lab):
        del lab["task"][1:], lab["task"][0]["next_defenses"], lab["task"][0]["mistake"][1:]

    _edit_toml(folder / "quick/lab.toml", keep_the_attack)
    _edit_toml(
        folder / "quick/quick-attack/attack.toml", lambda rules: rules.update(cycle_limit=2_000_000)
    )
    shutil.rmtree(folder / "quick/quick-defense")
    result = cli("export", "--course", folder / "course.toml")
    assert result.returncode == 0, result.err
    return courses.load(folder / "course.toml")


@pytest.fixture
def course(exported, tmp_path):
    return teaching.copy_of(exported, tmp_path / "course")


@pytest.fixture(scope="session")
def solution(exported):
    """Of the quick lab, adapted to the course."""
    task = exported.assignment("quick").lab.task("attack")
    return teaching.solved(task, teaching.handout_in(exported.bundle_file("quick")))


@pytest.fixture
def term(tmp_path, monkeypatch):
    # Drawing would take most of these tests' time. Those that run the command do draw.
    for plot in ("histogram", "bars"):
        monkeypatch.setattr(plots, plot, lambda *_arguments: "")
    return Term(tmp_path / "term")
