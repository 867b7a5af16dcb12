"""When work came in. The deadline is 2027-03-05 23:59, and a day costs 2 of the 20 points."""

import pytest

from tests.grading.finished import Term, as_csv, both
from tests.grading.teaching import zip_of
from vexlab.base.errors import LabError

WORK = {"1.zip": zip_of(both())}
MONDAY = "Monday, 8 March 2027, 10:02 AM"


def row_for(term, cells, files=WORK):
    term.result = term.assess(files, as_csv([["id", *cells], ["1", *cells.values()]]))[1]
    return term.result.students[0]


@pytest.mark.parametrize(
    ("cells", "score"),
    [
        ({"Submitted": MONDAY}, 14),
        ({"Submitted": "2027-03-06T05:10:00Z"}, 20),
        ({"Submitted": "2027-03-05"}, 20),
        ({"Submitted": "2027-03-07"}, 16),
        ({"Zuletzt geändert (Abgabe)": "Montag, 8. März 2027, 10:02"}, 14),
        ({"Dernière modification (travail remis)": "lundi 8 mars 2027, 10:02"}, 14),
        ({"Submitted": "2027年03月08日 星期一 10:02"}, 14),
        ({"Submitted": MONDAY, "Extension": "2"}, 18),
        ({"Submitted": MONDAY, "Extension": "2027-03-08"}, 20),
        ({"Submitted": MONDAY, "Status": f"Submitted - Extension granted until: {MONDAY}"}, 20),
        ({"Submitted": MONDAY, "Status": "Abgegeben - Verlängert bis: 7. März 2027, 12:00"}, 18),
        ({"Days late": "2"}, 16),
        ({"Received": "2027-03-01 10:00"}, 20),
    ],
)
def test_the_penalty(term, cells, score):
    assert row_for(term, cells).score == score


@pytest.mark.parametrize(
    ("cells", "scores"),
    [
        ({"Submitted": "2027-03-06"}, [18, 20]),
        ({"Received": MONDAY}, [20, 14]),
        ({"Received": "8/3/2027 10:02"}, [20, 18]),
        ({"Submitted": MONDAY, "Days late": "0"}, [14, 20]),
        ({"Submitted": MONDAY, "Notes": "extension agreed"}, [14, 20]),
        ({"Submitted": MONDAY, "Status": "excused"}, [14, None]),
        ({"Submitted": "2027-03-05 23:00", "Time zone": "America/Denver"}, [20, 18]),
        ({"Late?": "yes"}, [20, 18]),
        ({"Submitted": MONDAY, "Due date": "2027-03-10 23:59"}, [14, 20]),
        ({"Submitted": MONDAY, "Extension": "a week"}, [14, 20]),
        ({"Submitted": MONDAY, "Status": "Draft (not submitted)"}, [14, None]),
        ({"Submitted": "-", "Status": "No submission"}, [20, 18]),
    ],
)
def test_two_readings_of_the_time_hold_the_row(term, cells, scores):
    (doubt,) = row_for(term, cells).doubts
    assert [choice.score for choice in doubt.choices] == scores
    for choice in doubt.choices:
        term.decided.clear()
        term.decide(*choice.overrides)
        row = row_for(term, cells)
        assert (row.score, row.doubts) == (choice.score, [])


@pytest.mark.parametrize(
    ("setting", "score"), [('submitted = "Received"', 14), ('ignore = ["Received"]', 20)]
)
def test_the_course_file_settles_an_unknown_column(term, setting, score):
    term.configure(f"[columns]\n{setting}")
    assert row_for(term, {"Received": MONDAY}).score == score


def test_a_heading_may_say_that_its_times_are_utc(term):
    term.configure('[columns]\nsubmitted = "Received (UTC)"')
    assert row_for(term, {"Received (UTC)": "2027-03-06 04:30"}).score == 20


def test_times_that_cannot_be_right_are_pointed_out(term):
    row = row_for(term, {"Submitted": "2026-03-05 10:00", "Status": "Pending"})
    assert "months from the deadline" in row.reason
    assert all(text in term.notices for text in ("another assignment's", "statuses: Pending"))


def test_a_named_column_must_be_there(term):
    term.configure('[columns]\nsubmitted = "Received"')
    with pytest.raises(LabError, match="has no column 'Received'"):
        row_for(term, {"Arrived": MONDAY})


def test_a_zone_that_could_be_several_is_refused(term):
    with pytest.raises(LabError, match="no time, or could be either"):
        row_for(term, {"Submitted": "5 March 2027 23:10 CST"})


def test_a_policy_with_no_times_is_never_skipped_in_silence(term):
    row = row_for(term, {"Section": "A"})
    assert (row.score, term.result.unused_columns) == (20, ["Section"])
    assert "no late penalty is applied" in row.reason
    assert "late policy is NOT applied" in term.notices


def test_a_policy_with_no_deadline_is_pointed_out(tmp_path):
    term = Term(tmp_path, "late.percent_per_day = 10\n[labs.microcontroller]")
    assert row_for(term, {"Submitted": MONDAY}).score == 20
    assert "has no deadline" in term.notices
    term.decide({"student": "1", "extension_days": 2})
    with pytest.raises(LabError, match="the lab has none"):
        row_for(term, {})


def test_canvas_late_is_one_day_unless_an_override_says_more(term):
    files = {"one_LATE_1_5_a.zip": zip_of(both())}
    assert row_for(term, {}, files).score == 18
    assert "counts as one day" in term.notices
    term.decide({"student": "1", "submitted": MONDAY})
    assert row_for(term, {}, files).score == 14


def test_days_are_counted_on_the_courses_clock_when_summer_time_begins(term):
    assert row_for(term, {"Submitted": "2027-03-15T04:30:00Z"}).days_late == 10
