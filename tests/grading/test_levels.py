"""A course chooses the levels and their weights, and grades each student on their own edition."""

import json

import pytest

from tests.grading import teaching
from tests.grading.teaching import run, unzip, write
from tests.grading.test_bundles import files_in
from vexlab.base.errors import LabError
from vexlab.course import course as courses
from vexlab.course.export import export, frozen_bundle
from vexlab.labs import catalog
from vexlab.labs.starters import solution

LAB = "microcontroller"
COURSE = f"""
name = "Levels"
groups.red = ["s4", "s5"]
labs.{LAB} = {{ levels = {{ unguided = 0.5, flawed = 2 }}, groups = true }}
"""
ROSTER = "id,email\n" + "".join(f"s{n},student{n}@example.edu\n" for n in range(1, 7))


def course_of(folder, text):
    return courses.load(teaching.new_course(folder, text) / "course.toml")


@pytest.fixture(scope="module")
def with_levels(tmp_path_factory):
    course = course_of(tmp_path_factory.mktemp("levels"), COURSE)
    export(course, course.assignment(LAB).lab)
    return course


def solved(student, lab=LAB):
    tasks = catalog.find(lab).with_levels({"unguided": 1, "flawed": 1}).for_student(student).tasks
    return {task.file: solution(task) for task in tasks}


@pytest.mark.parametrize(
    ("text", "lab", "points"),
    [
        ("labs.reuse = {}", "reuse", {"attack": 10, "defense": 10}),
        ("levels.unguided = 1.5\nlabs.reuse = {}", "reuse", {"unguided": 15}),
        (
            "levels.flawed = 1\nlabs.reuse.levels.guided = 0.25",
            "reuse",
            {"attack": 2.5, "defense": 2.5},
        ),
    ],
)
def test_the_course_file_chooses_the_points(tmp_path, text, lab, points):
    tasks = course_of(tmp_path, text).assignment(lab).lab.tasks
    assert {task.name: task.points for task in tasks} == points


def test_a_lab_counts_those_of_the_courses_levels_that_it_has(tmp_path):
    course = course_of(tmp_path, "levels = { guided = 1, flawed = 1 }\nlabs.warmup = {}")
    assert course.assignment("warmup").lab.tasks == catalog.find("warmup").tasks


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("labs.warmup.levels = { guided = 1, flawed = 1 }", "has no flawed level"),
        ("labs.warmup.levels = {}", "choose `levels` from: guided"),
        ("labs.warmup.levels = { unguidd = 1 }", "Choose from: guided, unguided"),
        ("labs.warmup.levels = ['guided']", "Write them as"),
        ("labs.warmup.levels.guided = -1", "levels"),
    ],
)
def test_wrong_levels_are_refused(tmp_path, text, said):
    with pytest.raises(LabError, match=said):
        _ = course_of(tmp_path, text).assignment("warmup").lab


def test_a_frozen_bundle_keeps_its_levels(cli, with_levels, tmp_path):
    changed = teaching.copy_of(with_levels, tmp_path / "course")
    changed.path.write_text(COURSE.replace("0.5", "1"))
    changed = courses.load(changed.path)
    with pytest.raises(LabError, match=r"unguided = 0\.5, flawed = 2, and .* has unguided = 1"):
        frozen_bundle(changed, changed.assignment(LAB).lab)
    write(changed.folder, {"in/s1/unguided.c": "", "roster.csv": ROSTER})
    assert "was made with the levels" in cli(*teaching.grade_command(changed, LAB)).err


def test_the_bundle_has_no_solution_and_no_other_level(with_levels, tmp_path):
    files = files_in(with_levels.bundle_file(LAB).read_bytes())
    assert not [name for name in files if name.endswith("notes.md") or "/solving/" in name]
    assert not [
        name for name, text in files.items() if b"OUR_BLOCK" in text or b"session_with_a" in text
    ]
    plain = course_of(tmp_path, f"labs.{LAB} = {{}}")
    files = files_in(frozen_bundle(plain, plain.assignment(LAB).lab).read_bytes())
    assert not [name for name in files if name.endswith("task.toml")]


def test_a_class_is_graded_on_its_editions(cli, with_levels, tmp_path):
    course = teaching.copy_of(with_levels, tmp_path / "course")
    course.path.write_text(COURSE)
    home = unzip(course.bundle_file(LAB), tmp_path / "home")
    vexlab = ("sh", home / f"{LAB}-bundle/vexlab.sh", "lab")
    assert "--student YOUR-ID" in (home / f"{LAB}-bundle/README.md").read_text()
    assert "needs your ID" in run(*vexlab, "start", LAB, cwd=home).stderr
    assert run(*vexlab, "start", LAB, "--student", "S1", cwd=home).returncode == 0
    assert "## Task" not in (home / LAB / "README.md").read_text()
    untouched = (home / LAB / "bypass.c").read_text().replace("s1", "s6")
    write(home / LAB, solved("s1"))
    assert "practice seeds: 25 of 25" in run(*vexlab, "submit", cwd=home / LAB).stdout

    work = {
        "s2": solved("student2@example.edu"),
        "s3": solved("s1"),
        "s4": solved("s5"),
        "s6": {"unguided.c": solved("s6")["unguided.c"], "bypass.c": untouched},
    }
    handed_in = {
        f"in/{who}/{name}": text for who, files in work.items() for name, text in files.items()
    }
    handed_in["in/s1.zip"] = (home / LAB / f"{LAB}.zip").read_bytes()
    write(course.folder, handed_in | {"roster.csv": ROSTER})

    def rows():
        result = cli(*teaching.grade_command(course, LAB), "--json")
        return {row["id"]: row for row in json.loads(result.out)["students"]}

    graded = rows()
    assert [graded[f"s{n}"]["score"] for n in range(1, 7)] == [25, 25, None, 25, 25, 5]
    assert graded["s3"]["status"] == "held"
    assert "solves the edition of s1" in graded["s3"]["notes"][0]
    write(course.folder, {"overrides.csv": "student,task,score\ns3,unguided,0\ns3,bypass,20\n"})
    assert rows()["s3"]["score"] == 20


def test_gradescope_wants_the_submitters_own_edition(with_levels, tmp_path):
    files = solved("one@example.edu") | {"bypass.c": solved("two@example.edu")["bypass.c"]}
    entry = teaching.gradescope_container(tmp_path, with_levels, LAB, files)
    result = run(entry, AUTOGRADER=str(tmp_path))
    assert result.returncode == 0, result.stderr
    unguided, bypass = json.loads((tmp_path / "results/results.json").read_text())["tests"]
    assert (unguided["score"], bypass["score"], bypass["max_score"]) == (5, 0, 20)
    assert "--student one@example.edu" in bypass["output"]


@pytest.mark.parametrize(
    "lab",
    [
        pytest.param(lab.name, marks=[pytest.mark.full] * (lab.name != "credentials"))
        for lab in catalog.all_labs().values()
        if "flawed" in lab.offered_levels
    ],
)
def test_the_sandbox_builds_what_each_lab_needs(tmp_path, lab):
    course = course_of(
        tmp_path, f"name = 'Levels'\nlabs.{lab}.levels = {{ unguided = 1, flawed = 1 }}"
    )
    work = {f"in/ann/{name}": text for name, text in solved("ann", lab).items()}
    write(tmp_path, work | {"roster.csv": "id\nann\n"})
    frozen_bundle(course, course.assignment(lab).lab)
    row = teaching.graded(course, lab)["ann"]
    assert row.score == 20, row.notes + [mark.reason for mark in row.tasks]


@pytest.mark.parametrize(
    ("lab", "level", "telling"),
    [
        ("transient", "design", b"TO_Q_STACK"),
        pytest.param(LAB, "design", b"grants_before", marks=pytest.mark.full),
        pytest.param("reuse", "design", b" link_to(", marks=pytest.mark.full),
        pytest.param("sealing", "design", b"key_named_by", marks=pytest.mark.full),
        pytest.param("capstone", "guided", b"grant_for", marks=pytest.mark.full),
        pytest.param("side-channel", "guided", b"half_byte_at", marks=pytest.mark.full),
    ],
)
def test_a_bundle_hides_a_design_and_grades_it(tmp_path, lab, level, telling):
    course = course_of(tmp_path, f"name = 'Levels'\nlabs.{lab}.levels = {{ {level} = 1 }}")
    chosen = course.assignment(lab).lab
    files = files_in(frozen_bundle(course, chosen).read_bytes())
    sources = {name: text for name, text in files.items() if "prebuilt/" not in name}
    assert [name for name, text in sources.items() if telling in text] == []
    task = chosen.tasks[-1]
    write(tmp_path, {f"in/ann/{task.file}": solution(task), "roster.csv": "id\nann\n"})
    row = teaching.graded(course, lab)["ann"]
    assert row.score == task.points, row.notes + [mark.reason for mark in row.tasks]
