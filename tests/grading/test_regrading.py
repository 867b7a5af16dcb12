"""A term's worth of changes to one graded class."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.grading import teaching
from tests.grading.teaching import DOES_NOTHING, grade_command, graded, rows_of, write
from vexlab.base.errors import LabError
from vexlab.course import course as courses
from vexlab.grading import ClassResult, replay

GROUPS = 'groups.red = ["3", "4"]'
ROSTER = """\
id,name,submitted
1,Student One,2027-05-04 00:10
2,Student Two,
3,Student Three,2027-05-05 08:00
4,Student Four,
5,Student Five,
"""
SCORES = {"1": 10, "2": 0, "3": 8, "4": 8, "5": None}


def scores(rows):
    return {who: row.score for who, row in rows.items()}


@pytest.fixture(scope="module")
def graded_once(exported, solution, tmp_path_factory):
    course = teaching.copy_of(exported, tmp_path_factory.mktemp("term") / "course", GROUPS)
    work = {"in/1/attack.c": solution, "in/2/attack.c": DOES_NOTHING, "in/3/attack.c": solution}
    write(course.folder, work | {"roster.csv": ROSTER})
    return course, graded(course)


@pytest.fixture
def course(graded_once, tmp_path):
    return teaching.copy_of(graded_once[0], tmp_path / "course", GROUPS)


def test_groups_lateness_and_the_record(graded_once):
    course, rows = graded_once
    assert scores(rows) == SCORES
    assert [row.days_late for row in rows.values()] == [0, 0, 2, 2, 0]
    one, two, three, four = (rows[who].tasks[0] for who in "1234")
    assert len({*one.seeds, *two.seeds, *three.seeds}) == 6
    assert three == four
    assert [verdict["seed"] for verdict in one.result.verdicts] == one.seeds
    assert all(step["seen"]["pc"] for step in one.result.verdicts[0]["evidence"]["steps"])
    assert {name.split("-")[0] for name in one.images} >= {"simulator", "snapshot"}
    saved = json.loads((course.folder / "results/quick/results.json").read_text())
    assert (saved["format"], len(saved["bundle_sha256"]), bool(saved["vexlab"])) == (1, 64, True)


def test_only_what_changed_is_graded_again(cli, course, solution):
    assert "0 to grade, and 3 graded before" in cli(*grade_command(course)).err
    write(course.folder, {"in/2/attack.c": solution})
    result = cli(*grade_command(course))
    assert "1 to grade, and 2 graded before" in result.err
    changes = [line.split() for line in result.out.split("changed")[1].splitlines()[1:]]
    assert changes == [["2", "(lab)", "0", "10"], ["2", "attack", "0", "10"]]


def test_overrides_outlast_a_regrade(course):
    overrides = """\
student,lab,task,score,extension_days,reason
Student Two,quick,attack,4.5,,Right idea
3,quick,,,1,Illness
5,quick,,7,,Oral examination
1,tampering,,0,,Another lab
"""
    write(course.folder, {"overrides.csv": overrides})
    wanted = SCORES | {"2": 4.5, "3": 9, "5": 7}
    assert scores(graded(course)) == wanted
    write(course.folder, {"in/2/attack.c": "no longer C"})
    assert scores(graded(course)) == wanted
    assert "Right idea" in (course.folder / "results/quick/feedback/2.txt").read_text()


def test_labs_are_weighted(course):
    graded(course)
    write(course.folder, {"overrides.csv": "student,lab,score\n1,tampering,10\n"})
    for path in course.folder.glob("in/*/attack.c"):
        path.unlink()
    graded(course, "tampering")
    means = [row["weighted_percent"] for row in rows_of(course.folder / "results/course.csv")]
    assert means == ["62.5", "", "", "", ""]


@pytest.mark.parametrize(
    ("files", "message"),
    [({}, "correct `folder` under [labs.next]"), ({"next/lab.toml": "title ="}, "not a valid")],
    ids=["missing", "half-written"],
)
def test_an_unfinished_private_lab_holds_up_no_other(cli, course, files, message):
    course = teaching.with_settings(course, GROUPS + '\nlabs.next.folder = "next"')
    write(course.folder, files)
    result = cli(*grade_command(course), "--json")
    assert {row["id"]: row["score"] for row in json.loads(result.out)["students"]} == SCORES
    for command in (grade_command(course, "next"), ("export", "--course", course.path, "next")):
        result = cli(*command)
        assert (result.returncode, message in result.err) == (2, True)


def test_replay(cli, course):
    (course.folder / "in/1/attack.c").unlink()
    result = cli("grade", "--course", course.path, "--lab", "quick", "--replay", "1", "attack")
    assert (result.returncode, "This is the recorded result" in result.out) == (0, True)
    page = (course.folder / "results/quick/replays/1-attack.html").read_text()
    assert all(text in page for text in ("attack: 10 of 10 points", "Before the attack"))
    with pytest.raises(LabError, match="handed in nothing"):
        replay("5", "attack", course=course.path, lab="quick")


def test_replay_notices_another_result(course):
    saved = course.folder / "results/quick/results.json"
    saved.write_text(saved.read_text().replace('"cycles": ', '"cycles": 1'))
    assert replay("Student Two", "attack", course=course.path, lab="quick")[1] is False


def forget_jobs(course, count):
    for job in sorted(course.folder.glob("results/quick/jobs/*"))[:count]:
        job.unlink()


def test_a_killed_run_resumes(cli, course, tmp_path):
    forget_jobs(course, 2)
    command = [sys.executable, "-m", "vexlab", *grade_command(course), "--jobs", "1"]
    env = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, cwd=teaching.ROOT, env=env, stderr=subprocess.PIPE) as first:
        assert any(b"graded 1 of 2" in line for line in first.stderr)
        first.kill()
    result = cli(*grade_command(course), "--json")
    assert "1 to grade, and 2 graded before" in result.err
    assert {row["id"]: row["score"] for row in json.loads(result.out)["students"]} == SCORES


def test_a_dask_cluster_gives_the_same_results(cli, graded_once, course, scheduler):
    from distributed import Client

    forget_jobs(course, 2)
    result = cli(*grade_command(course), "--dask", scheduler, "--json")
    assert result.returncode == 0, result.err
    assert ClassResult.from_json(json.loads(result.out)).students == list(graded_once[1].values())
    # This client comes only now, so that it cannot stand in for one that the grader lacks.
    with Client(scheduler, set_as_default=False) as client:
        (executed,) = client.run(lambda dask_worker: dask_worker.state.executed_count).values()
    assert executed >= 2


def test_results_may_go_to_a_folder_that_holds_other_things(cli, course, tmp_path):
    home = write(tmp_path / "home", {".gitignore": "*.o\n", ".lock": "mine"})
    shutil.copytree(course.folder / "results/quick/jobs", home / "quick/jobs")
    home.chmod(0o755)
    assert cli(*grade_command(course), "--results", home).returncode == 0
    assert [(home / name).read_text() for name in (".gitignore", ".lock")] == ["*.o\n", "mine"]
    modes = [path.stat().st_mode & 0o777 for path in (home, home / "quick", home / "course.csv")]
    assert modes == [0o755, 0o700, 0o600]

    write(home, {"course.csv": "my own"})
    assert "is not vexlab's" in cli(*grade_command(course), "--results", home).err
    assert "other than results" in cli(*grade_command(course), "--results", course.folder).err


def test_a_straggler_a_held_row_and_its_choice(cli, course, solution, tmp_path):
    late = write(tmp_path / "late", {"2/attack.c": DOES_NOTHING, "2/attack (1).c": solution})
    os.utime(late / "2/attack (1).c", ns=((late / "2/attack.c").stat().st_mtime_ns,) * 2)
    _grade, _class, *options = grade_command(course)
    shown = cli("grade", late, *options).out
    assert "student=2, lab=quick, task=attack, file=2/attack (1).c" in shown

    heading, *choices = (course.folder / "results/quick/choices.csv").read_text().splitlines()
    chosen = next(row for row in choices if ",attack,,,,2/attack (1).c," in row)
    write(course.folder, {"overrides.csv": f"{heading}\n{chosen}\n"})
    result = json.loads(cli("grade", *options, "--json").out)
    assert {row["id"]: row["score"] for row in result["students"]} == SCORES | {"2": 10}
    assert result["similar"][0]["students"] == ["1", "2", "3", "4"]


def test_the_example_script(course):
    places = (course.path, "quick", course.folder / "roster.csv", course.folder / "in")
    script = ("examples/grade_lab.py", *places)
    result = teaching.run(sys.executable, *script, PYTHONPATH=str(teaching.ROOT))
    assert result.stdout.splitlines()[:2] == [
        "absent: Student Five (5): Nothing was handed in.",
        "1 missed: read the entry that maps the target",
    ]


def test_a_secret_that_another_export_has_just_made_is_kept(tmp_path, monkeypatch):
    teaching.write(tmp_path, {"course.toml": "[labs.tampering]"})

    def lose_the_race(size):
        (tmp_path / "course.secret").write_text(teaching.SECRET)
        return "00" * size

    monkeypatch.setattr("secrets.token_hex", lose_the_race)
    courses.load(tmp_path / "course.toml").key("tampering")
    assert (tmp_path / "course.secret").read_text() == teaching.SECRET


def test_there_is_no_grading_without_the_bundle_or_the_secret(course):
    (course.folder / "course.secret").unlink()
    with pytest.raises(LabError, match="Restore it from your backup"):
        graded(course)
    course.bundle_file("quick").unlink()
    with pytest.raises(LabError, match="vexlab export quick"):
        graded(course)
