"""Whose each entry of a download is."""

import pytest

from tests.grading.finished import both
from tests.grading.teaching import zip_of

GOOD, POOR = zip_of(both()), zip_of(both(3, 3))
PLAIN = "id,name\n101,Zoë First\n102,Wei Li\n103,Wei Li\n104,Red Leader\n105,Red Second\n"
CANVAS = """\
Student,ID,SIS User ID,microcontroller (7)
Points Possible,,,20
"First, Zoë",101,7001,
"Li, Wei",102,7002,
"Leader, Red",104,7004,
"Second, Red",105,7005,
"""
MOODLE = """\
Identifier,Full name,ID number,Group,Grade,Maximum Grade
Participant 31,Zoë First,101,Blues,,20
Participant 34,Red Leader,104,Reds,,20
Participant 35,Red Second,105,Reds,,20
"""
REDS = "Reds = [104, 105]\n"


def standings(term, files, roster):
    """Gives the score or the status of all who are not absent."""
    term.result = term.assess(files, roster)[1]
    rows = (row for row in term.result.students if row.status != "absent")
    return {row.id: row.status if row.score is None else row.score for row in rows}


@pytest.mark.parametrize(
    ("roster", "name", "candidates"),
    [
        (PLAIN, "Wei Li.zip", ["102", "103"]),
        (PLAIN, "104 Zoe First.zip", ["101", "104"]),
        (PLAIN, "Zoe First 999.zip", ["101"]),
        (PLAIN, "firstzoe_104_1_a.zip", ["101", "104"]),
        (CANVAS, "firstzoe_104_1_a.zip", ["101", "104"]),
        (CANVAS, "teamblue_101_1_a.zip", ["101"]),
        (MOODLE, "Zoë First_34_assignsubmission_file_a.zip", ["101", "104"]),
        (MOODLE, "Zoë First_77_assignsubmission_file_a.zip", ["101"]),
        (MOODLE, "Greens_31_assignsubmission_file_a.zip", ["101"]),
    ],
)
def test_signs_that_disagree_hold_all_whom_they_point_to(term, roster, name, candidates):
    assert standings(term, {name: GOOD}, roster) == dict.fromkeys(candidates, "ambiguous")
    assert term.result.ambiguous == {name: candidates}
    term.decide({"student": candidates[-1], "file": name})
    assert standings(term, {name: GOOD}, roster) == {candidates[-1]: 20}
    assert term.result.ambiguous == {}


@pytest.mark.parametrize("roster", [CANVAS, "id,name\n102,Wei Li\n"])
def test_a_namesake_from_outside_the_roster_is_unmatched(term, roster):
    files = {"liwei_102_1_a.zip": GOOD, "liwei_LATE_103_2_a.zip": POOR, "anon_x7_1_a.zip": POOR}
    assert standings(term, files, roster) == {"102": 20}
    assert term.result.unmatched == ["anon_x7_1_a.zip", "liwei_LATE_103_2_a.zip"]


def test_two_numbers_under_one_name_are_two_people(term):
    files = {"firstzoe_901_1_a.zip": GOOD, "firstzoe_902_2_a.zip": POOR}
    assert standings(term, files, PLAIN) == {"101": "ambiguous"}


def test_a_doubt_that_changes_no_grade_holds_no_one(term):
    files = {"102.zip": GOOD, "103.zip": POOR, "Wei Li.zip": GOOD}
    assert standings(term, files, PLAIN) == {"102": 20, "103": "ambiguous"}


@pytest.mark.parametrize("groups", ["", f"[groups]\n{REDS}"], ids=["worksheet", "course"])
def test_a_moodle_groups_number_is_no_participants(term, groups):
    term.configure(groups)
    files = {
        "Reds_31_assignsubmission_file/a.zip": GOOD,
        "Default group_assignsubmission_file/a.zip": POOR,
    }
    assert standings(term, files, MOODLE) == {"104": 20, "105": 20}
    assert term.result.students[1].tasks == term.result.students[2].tasks
    assert term.result.unmatched == ["Default group_assignsubmission_file"]


def test_a_member_whom_only_the_course_file_lists_is_in_doubt(term):
    term.configure("[groups]\nReds = [101, 104, 105]")
    found = standings(term, {"Reds_9_assignsubmission_file/a.zip": GOOD}, MOODLE)
    assert found["101"] == "ambiguous"


@pytest.mark.parametrize(
    ("settings", "wanted"),
    [
        (f"[groups]\n{REDS}", {"104": "held", "105": "held"}),
        (f"groups = false\n[groups]\n{REDS}", {"104": 6, "105": 20}),
        (f"groups = true\n[groups]\n{REDS}", {"104": 20, "105": 20}),
        (f"[labs.microcontroller.groups]\n{REDS}", {"104": 20, "105": 20}),
    ],
)
def test_groups_may_hold_for_some_labs_only(term, settings, wanted):
    term.configure(settings)
    files = {"leaderred_104_1_a.zip": POOR, "secondred_105_2_a.zip": GOOD}
    assert standings(term, files, CANVAS) == wanted
    is_pointed_out = "in place of their own leaderred_104_1_a.zip" in term.result.students[2].reason
    assert is_pointed_out == (wanted["104"] == 20)


def test_an_entry_given_to_another_is_pointed_out_to_its_owner(term):
    term.decide({"student": "104", "file": "101.zip"})
    assert standings(term, {"101.zip": GOOD}, PLAIN) == {"104": 20}
    assert "give 101.zip to Red Leader" in term.result.students[0].reason
    term.decide({"student": "101", "file": "101.zip"})
    assert standings(term, {"101.zip": GOOD}, PLAIN) == {"101": 20, "104": 20}
