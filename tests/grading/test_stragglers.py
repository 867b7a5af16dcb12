"""A run whose download has only some of the class."""

import json

import pytest

from tests.grading.finished import both, work
from tests.grading.teaching import write, zip_of

ROSTER = "id,name\n1,Ann One\n2,Bob Two\n3,Cy Three\n4,Di Four\n"
CLASS = {
    "oneann_LATE_1_11_a.zip": zip_of(both()),
    "twobob_2_12_a.zip": zip_of(both(3)),
    "by-mail.zip": zip_of(both(4)),
    "stranger.zip": zip_of(both()),
}
STRAGGLER = {"fourdi_LATE_4_99_a.zip": zip_of(both())}
SCORES = {"1": 18, "2": 17.5, "3": 14, "4": 18}


@pytest.fixture
def term(term):
    term.decide(
        {"student": "2", "task": "attack", "score": 7.5}, {"student": "3", "file": "by-mail.zip"}
    )
    assert term.scores(CLASS, ROSTER) == SCORES | {"4": "absent"}
    return term


def as_the_first_release_left_it(folder):
    saved = json.loads((folder / "results.json").read_text())
    for key in ("similar", "notices", "unused_columns", "entry_remarks", "inputs_sha256"):
        del saved[key]
    for row in saved["students"]:
        for key in ("notes_for_student", "answers", "doubts", "unused", "excused", "kept"):
            del row[key]
    write(folder, {"results.json": json.dumps(saved)})
    (folder / "intake.json").unlink()


@pytest.mark.parametrize("is_old", [False, True], ids=["new results", "released results"])
@pytest.mark.parametrize("has_overrides", [False, True])
@pytest.mark.parametrize("roster", [ROSTER, "id,name\n4,Di Four\n"], ids=["class", "one row"])
def test_the_others_keep_their_results(term, roster, has_overrides, is_old):
    if is_old:
        as_the_first_release_left_it(term.results)
    if not has_overrides:
        (term.folder / "overrides.csv").unlink()
    for _again in range(2):
        assert term.scores(STRAGGLER, roster) == SCORES
        assert {change.student for change in term.result.changes} <= {"4"}
        assert term.result.unmatched == ["stranger.zip"]
    assert len(list(term.results.glob("feedback/*"))) == 4


def test_overrides_still_reach_those_who_are_kept(term):
    term.decided.pop(0)
    write(term.folder, {"fixed.c": work("attack", 9)})
    term.decide(
        {"student": "1", "extension_days": 1}, {"student": "3", "task": "attack", "file": "fixed.c"}
    )
    assert term.scores(STRAGGLER) == SCORES | {"1": 20, "2": 13, "3": 19}


def test_a_second_upload_that_lacks_a_file_is_held(term):
    second = {"twobob_2_50_b.zip": zip_of({"attack.c": work("attack", 9)})}
    for _again in range(2):
        (doubt,) = term.grade(second)["2"].doubts
        assert [choice.score for choice in doubt.choices] == [7.5, 17.5]
    term.decide(*doubt.choices[1].overrides)
    assert term.scores(None)["2"] == 17.5


@pytest.mark.parametrize("name", ["oneann_1_50_b.zip", "1.zip"])
def test_a_later_upload_counts_even_if_the_first_download_is_graded_again(term, name):
    for source in ({name: zip_of(both(2, 2))}, CLASS):
        row = term.grade(source)["1"]
        assert (row.score, row.submission) == (4, name)


def test_with_no_download_overrides_work_as_with_it(term):
    term.configure("[groups]\nReds = [2, 4]")
    write(term.folder, {"fixed.c": work("defense", 1)})
    term.decided.clear()
    term.decide({"student": "2", "task": "defense", "file": "fixed.c"})
    term.decide({"student": "1", "task": "attack", "file": "oneann_LATE_1_11_a.zip/tokens.c"})
    term.decide({"student": "3", "file": "stranger.zip"})
    assert term.scores(None) == {"1": 9, "2": 4, "3": 20, "4": 4}
    (term.folder / "overrides.csv").unlink()
    assert term.scores(None) == {"1": 18, "2": 13, "3": "absent", "4": 13}


def test_a_namesake_of_an_earlier_roster_keeps_their_work_and_gets_no_more(term):
    files = {"twobob_2_70_a.zip": zip_of(both(1, 1)), "oneann_1_71_a.zip": zip_of(both())}
    assert term.scores(files, "id,name\n1,Ann One\n")["2"] == 17.5
    assert "twobob_2_70_a.zip" in term.result.unmatched


def test_a_change_to_another_lab_marks_the_totals_out_of_date(term):
    term.configure("[labs.reuse]")
    for row in term.decided:
        row["lab"] = "microcontroller"
    term.decide()
    term.grade(None)
    term.grade({"1.zip": zip_of(both())}, lab="reuse")
    assert "out of date" not in term.notices
    term.decide({"student": "1", "lab": "microcontroller", "score": 5})
    term.grade(None, lab="reuse")
    assert "--lab microcontroller" in term.notices
    assert "microcontroller: out of date" in (term.results.parent / "course.csv").read_text()


def test_an_entry_that_is_only_perhaps_theirs_wipes_no_work(term):
    rows = term.grade({"oneann_4_99_a.zip": zip_of(both(1))})
    assert [choice.score for choice in rows["1"].doubts[0].choices] == [18, 11]
    term.decide({"student": "4", "file": "oneann_4_99_a.zip"})
    assert term.scores(None) == SCORES | {"4": 11}


def test_a_later_time_in_the_roster_may_be_a_new_uploads(term):
    term.grade(CLASS, "id,name,submitted\n1,Ann One,2027-03-05 10:00\n2,Bob Two,\n3,Cy Three,\n")
    rows = term.grade(None, "id,name,submitted\n1,Ann One,2027-03-08 10:00\n")
    assert [choice.score for choice in rows["1"].doubts[0].choices] == [20, 14]


def test_fresh_forgets_them(term):
    (term.folder / "overrides.csv").unlink()
    assert term.scores(STRAGGLER, fresh=True) == dict.fromkeys("123", "absent") | {"4": 18}


def test_released_results_remember_that_an_extension_covered_a_late_upload(term):
    term.decide({"student": "1", "extension_days": 1})
    term.grade(CLASS)
    as_the_first_release_left_it(term.results)
    term.decided.pop()
    term.decide()
    assert term.scores(None)["1"] == 18
    assert "Grade the download that had it once more" in term.notices
    term.grade(CLASS)
    assert "once more" not in term.notices


def test_released_results_give_no_zero_for_answers_that_they_did_not_keep(term):
    as_the_first_release_left_it(term.results)
    term.configure("answer_points = 1")
    assert term.scores(None)["1"] == "unmarked"
    assert term.scores(CLASS)["1"] == 18


def test_released_results_keep_their_times_under_a_roster_with_none(term):
    term.grade(CLASS, "id,name,submitted\n1,Ann One,2027-03-08 10:00\n2,Bob Two,\n3,Cy Three,\n")
    as_the_first_release_left_it(term.results)
    for _again in range(2):
        assert term.scores(None, ROSTER)["1"] == 14


def test_a_file_that_released_results_did_not_recognise_is_no_new_work(term):
    as_the_first_release_left_it(term.results)
    saved = json.loads((term.results / "results.json").read_text())
    saved["students"][1]["tasks"][0]["sha256"] = ""
    write(term.results, {"results.json": json.dumps(saved)})
    for source in (None, CLASS):
        assert term.scores(source)["2"] == 17.5
        assert "has changed" not in term.notices
