"""A course that release 52b178e exported is graded by this one, from that bundle."""

import sys

import pytest

from tests.grading import teaching
from vexlab.course import course as courses
from vexlab.labs import catalog

LAB = "microcontroller"


@pytest.mark.full
def test_its_bundle_gives_the_right_marks_and_stays_as_it_was(released, cli, tmp_path):
    path = teaching.new_course(tmp_path, f"[labs.{LAB}]") / "course.toml"
    export = (sys.executable, "-m", "vexlab", "export", "--course", path)
    assert teaching.run(*export, cwd=released).returncode == 0
    course = courses.load(path)
    bundle = course.bundle_file(LAB).read_bytes()
    assert b"-bundle/vexlab/ward_guest.py" in bundle

    handout = teaching.handout_in(course.bundle_file(LAB))
    tasks = catalog.load(released / "labs" / LAB / "lab.toml").tasks
    work = {f"in/1/{task.file}": teaching.solved(task, handout) for task in tasks}
    work |= {"in/2/attack.c": teaching.DOES_NOTHING, "roster.csv": "id,name\n1,One\n2,Two\n"}
    teaching.write(tmp_path, work)
    students = teaching.graded(course, LAB)
    assert [students[one].score for one in "12"] == [20, 0]

    assert cli("export", "--course", path).returncode == 0
    assert course.bundle_file(LAB).read_bytes() == bundle
