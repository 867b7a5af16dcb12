"""A manifest or a course file that is wrong is refused, with the file and the key."""

import shutil

import pytest

from vexlab.base.errors import LabError
from vexlab.course import course
from vexlab.labs import catalog
from vexlab.model import attacks
from vexlab.systems.registry import system_of


def edited(original, folder, old, new):
    text = original.read_text()
    assert old in text
    (folder / original.name).write_text(text.replace(old, new, 1))
    return folder / original.name


def refusal(read, path):
    with pytest.raises(LabError) as raised:
        read(path)
    assert str(path) in raised.value.cause
    return str(raised.value)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("victim = true", 'victim = "false"', "`victim`: Expected true or false, got text in"),
        ("victim = true", "victum = true", "no key 'victum'.\nDid you mean victim?"),
        ("victim = true", "cycle_limit = 0", "`cycle_limit`: Expected a whole number >= 1"),
        ("victim = true", "cycle_limit = 1e6", "`cycle_limit`: Expected a whole number"),
        ("victim = true", 'target = "linix"', "`target`: There is no system named 'linix'"),
        ("victim = true", 'host = "servr"', "`host`: There is no host named 'servr'"),
        ("victim = true", 'victim = true\ntarget = "mcu"', "`victim`: The mcu system has no use"),
        ("victim = true", 'headline = "xmp_cred"', "`headline`: There is no defense"),
        ("victim = true", 'references.token = "a.c"', "`references.token`"),
        ("victim = true", 'folder = "/"', "no key 'folder'"),
        ("victim = true", "format = 2", "is for a newer vexlab"),
        ("victim = true", "victim = ", "line 4"),
        ('title = "Swapping credentials"', "", "lacks the key `title`"),
        ("[stops]", "[stop]", "Did you mean stops?"),
        ('xmp-cred = "the', 'xmp-creds = "the', "`stops.xmp-creds`: There is no defense named"),
        ('redirect = "point', 'redirect = 2 # "', "`steps.redirect`: Expected text in quotes"),
        ('ptrand = "succeeded"', 'pt-rand = "succeeded"', "`expected.pt-rand`"),
        ('ptrand = "succeeded"', 'ptrand = "succeded"', "Did you mean succeeded?"),
    ],
)
def test_a_wrong_attack(tmp_path, old, new, message):
    path = edited(attacks.EXPLOITS / "cred-swap/attack.toml", tmp_path, old, new)
    assert message in refusal(lambda path: system_of(attacks.load(path)), path)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("points = 10", 'points = "10"', "`task[1].points`: Expected a number, got text in quotes"),
        ("points = 10", "points = -1", "`task[1].points`"),
        ("points = 10", "points = nan", "`task[1].points`"),
        ('kind = "core"', 'kind = "cor"', "`task[2].kind`: There is no kind of task named 'cor'"),
        ('attack = "pt-tamper"', 'attack = "pt-tampr"', "`task[1].attack`"),
        ('next_defenses = "', 'next_defenses = "x', "`task[1].next_defenses`"),
        ("[[task.mistake]]", "[[task.mistakes]]", "Did you mean mistake?"),
        ("says = ", 'says = "(" # ', "`says` is not a regular expression"),
        ("prerequisites = [", "prerequisites = [1, ", "`prerequisites[1]`"),
    ],
)
def test_a_wrong_lab(tmp_path, old, new, message):
    path = edited(catalog.LABS / "tampering/lab.toml", tmp_path, old, new)
    assert message in refusal(catalog.load, path)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("weight = 2", 'weight = "2"', "`labs.tampering.weight`: Expected a number"),
        ("late.percent_per_day = 20", "late.percent = 20", "`labs.injection.late`: There is no"),
        ("2027-05-03T23:59:00", '"3 May"', "`labs.tampering`: Write the `deadline` with no quotes"),
        ("Europe/Berlin", "Europe", "`timezone`: There is no time zone"),
        ('absent = "zero"', 'absent = "none"', "`totals.absent`: It cannot be 'none'"),
        ("[labs.warmup]", "[labs.warm-up]", "`labs.warm-up`: There is no lab named"),
        ("answer_points = 1", "answer_points = [1, true]", "`labs.tampering.answer_points[2]`"),
        ('# red = ["1001", "1002"]', "red = 1001", "`groups.red`: Expected a list"),
    ],
)
def test_a_wrong_course(tmp_path, pytestconfig, old, new, message):
    path = edited(pytestconfig.rootpath / "examples/course.toml", tmp_path, old, new)
    assert message in refusal(course.load, path)


def test_a_manifest_as_windows_saves_it(tmp_path):
    original = attacks.find("cred-swap")
    folder = shutil.copytree(original.folder, tmp_path / "cred-swap")
    text = (folder / "attack.toml").read_text()
    (folder / "attack.toml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert attacks.find(folder).steps == original.steps
    (folder / "attack.toml").write_text(text, encoding="utf-16")
    assert "Save it as UTF-8" in refusal(attacks.load, folder / "attack.toml")


def test_half_points_stay_as_they_were_written(tmp_path):
    path = edited(catalog.LABS / "tampering/lab.toml", tmp_path, "points = 10", "points = 7.5")
    assert [repr(task.points) for task in catalog.load(path).tasks] == ["7.5", "10"]


def test_the_command_names_the_key(cli, tmp_path):
    folder = shutil.copytree(attacks.find("cred-swap").folder, tmp_path / "mine")
    edited(folder / "attack.toml", folder, 'xmp-cred = "the', 'xmp_cred = "the')
    result = cli("attack", folder, "--defenses", "xmp-cred")
    assert (result.returncode, result.out) == (2, "")
    assert "At `stops.xmp_cred`" in result.err
    assert "Did you mean xmp-cred?" in result.err
