"""What a gradebook holds already, and what the students get back."""

import zipfile

import pytest

from tests.grading.finished import both
from tests.grading.teaching import rows_of, write, zip_of
from vexlab.base.errors import LabError

CANVAS = """\
Student,ID,SIS User ID,{heading}
Points Possible,,,40.00
"One, Ann",1,s1,{cell}
"Two, Bob",2,s2,
"""
ON_CANVAS = {"oneann_LATE_1_901_lab.zip": zip_of(both(5))}
MOODLE = """\
Identifier,Full name,Email address,Grade,{maximum},Last modified (submission),Feedback comments
Participant 7,Ann One,ann@example.edu,,{of},2027-03-05 10:00,{comment}
"""
ON_MOODLE = {"Ann One_7_assignsubmission_file/lab.zip": zip_of(both(5))}


def canvas_row(term, heading="microcontroller (7)", cell=""):
    term.grade(ON_CANVAS, CANVAS.format(heading=heading, cell=cell))
    return list(rows_of(term.results / "gradebook.csv")[1].values())[3:]


def moodle_row(term, maximum="Maximum Grade", of="100", comment=""):
    term.grade(ON_MOODLE, MOODLE.format(maximum=maximum, of=of, comment=comment))
    return rows_of(term.results / "gradebook.csv")[0]


@pytest.mark.parametrize(
    ("cell", "after", "notice"),
    [("ex", "ex", ""), ("33.00", "27.00", "33.00 to 27.00"), ("see me", "see me", "hold words")],
)
def test_what_a_cell_holds_is_kept_or_reported(term, cell, after, notice):
    assert canvas_row(term, cell=cell) == [after]
    assert notice in term.notices
    assert term.result.students[0].score == (None if cell == "ex" else 13.5)


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("Lab 9: Micro-controllers (7)", ["27.00"]),
        ("Microcontroller quiz (7)", ["30", "13.50"]),
        ("Lab 9 (7)", ["30", "13.50"]),
    ],
)
def test_a_column_under_another_name_is_used_or_pointed_out(term, heading, cells):
    assert canvas_row(term, heading, "30") == cells
    assert heading in term.notices


def test_a_comment_stays_and_ours_is_not_repeated(term):
    comment = moodle_row(term, comment="- see me")["Feedback comments"]
    assert comment == (
        "<p>- see me</p><p>From the grader: attack: 5 of 10 points. Not passed: do it all.</p>"
    )
    assert moodle_row(term, comment=comment)["Feedback comments"] == comment
    edited = comment.replace("all.</p>", "all. Come on Friday.</p>")
    after = moodle_row(term, comment=edited)["Feedback comments"]
    assert ("Come on Friday." in after, after.count("From the grader")) == (True, 1)


@pytest.mark.parametrize(
    ("roster", "sign"),
    [
        ("Student,ID,SIS User ID,microcontroller\nAnn,1,s,12", "the gradebook has 12"),
        ("id,submitted\n1,2027-03-05 10:00", "work came in on 2027-03-05 10:00"),
    ],
)
def test_an_absence_with_signs_of_work_is_no_zero(term, roster, sign):
    term.configure("[totals]\nabsent = 'zero'")
    assert sign in term.grade({}, roster)["1"].reason
    assert rows_of(term.results.parent / "course.csv")[0]["weighted_percent"] == ""
    term.decide({"student": "1", "score": "absent"})
    term.grade({})
    assert rows_of(term.results.parent / "course.csv")[0]["weighted_percent"] == "0"


def test_a_scale(term):
    scale = {"maximum": "Scale", "of": '"Fail\nPass\nMerit"'}
    assert moodle_row(term, **scale)["Grade"] == ""
    assert "takes only Fail or Pass or Merit" in term.notices
    term.configure("scale = { Merit = 90, Pass = 75, Fail = 0 }")
    assert moodle_row(term, **scale)["Grade"] == "Pass"
    term.configure("scale = { Passed = 75, Fail = 0 }")
    with pytest.raises(LabError, match="no item 'Passed'"):
        moodle_row(term, **scale)


def filled_in(term, roster, export):
    path = write(term.folder, {"export.csv": export}) / "export.csv"
    term.grade({"71.zip": zip_of(both(5)), "72.zip": zip_of(both(1, 0))}, roster, gradebook=path)
    return (term.results / "gradebook.csv").read_text().splitlines()[2:]


def test_another_gradebook_keeps_its_separator_and_finds_students_by_any_id(term):
    export = "Student;ID;SIS User ID;microcontroller\nPoints Possible;;;10,00\nZoë Müller;72;71;\n"
    rows = filled_in(term, 'id,name\n0071,"Müller, Zoë"\n0072,José Plain', export)
    assert rows == ["Zoë Müller;72;71;7,50"]
    assert "no row in the gradebook: José Plain" in term.notices


def test_a_namesake_in_another_gradebook_gets_no_grade(term):
    export = "Student,ID,microcontroller\nPoints Possible,,20\nWei Li,71,\nWei Li,99,\n"
    assert filled_in(term, "id,name\n71,Wei Li", export) == ["Wei Li,71,15.00", "Wei Li,99,"]


def feedback_in(term, system):
    with zipfile.ZipFile(term.results / f"feedback-{system}.zip") as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def test_canvas_feedback_has_the_downloads_numbers_and_explains_the_penalty(term):
    canvas_row(term)
    ((name, text),) = feedback_in(term, "canvas").items()
    assert name == "oneann_LATE_1_901_feedback.txt"
    assert "10% comes off the 15 points that the work earned, which leaves 13.5." in text


def test_moodle_feedback_has_the_downloads_names(term):
    moodle_row(term)
    assert list(feedback_in(term, "moodle")) == ["Ann One_7_assignsubmission_file/feedback.txt"]


def test_a_groups_feedback_keeps_one_members_reason_from_the_other(term):
    term.configure("[groups]\nReds = [1, 2]")
    term.decide({"student": "1", "extension_days": 1, "reason": "Illness"})
    term.grade({"reds_LATE_2_901_lab.zip": zip_of(both())}, CANVAS.format(heading="x", cell=""))
    ((name, text),) = feedback_in(term, "canvas").items()
    assert (name, "Illness" in text) == ("reds_LATE_2_901_feedback.txt", False)
    assert "Illness" in (term.results / "feedback/1.txt").read_text()


def test_feedback_never_goes_to_the_number_of_another_student(term):
    term.decide({"student": "1", "file": "oneann_2_901_lab.zip"})
    files = {"oneann_2_901_lab.zip": zip_of(both()), "twobob_2_902_lab.zip": zip_of(both(1))}
    term.grade(files, CANVAS.format(heading="x", cell=""))
    assert list(feedback_in(term, "canvas")) == ["twobob_2_902_feedback.txt"]
    assert "cannot reach these, so send theirs: One, Ann" in term.notices
