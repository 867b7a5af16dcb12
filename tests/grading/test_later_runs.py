"""A term's later runs, whose downloads, rosters and overrides differ from the first's."""

import os

import pytest

from tests.grading.finished import as_csv, both, work
from tests.grading.teaching import write, zip_of

ON_TIME, LATE = "Friday, 5 March 2027, 10:00 AM", "Monday, 8 March 2027, 10:02 AM"
HEADINGS = ["Identifier", "Full name", "Status", "Group", "Grade", "Last modified (submission)"]
ANN = "Participant 31"
TIMED = "id,submitted\n1,2027-03-05 10:00\n2,\n"


def worksheet(*rows):
    return as_csv([HEADINGS, *rows])


def ann(time=ON_TIME, status="Submitted for grading", group=""):
    return [ANN, "Ann One", status, group, "", time]


def bob(time=ON_TIME, group=""):
    return ["Participant 32", "Bob Two", "Submitted for grading", group, "", time]


def from_moodle(files, entry="Ann One_31"):
    return {f"{entry}_assignsubmission_file/{name}": text for name, text in files.items()}


def choices(row):
    (doubt,) = row.doubts
    return [choice.score for choice in doubt.choices]


@pytest.mark.parametrize("first", [both(1, 1), {"attack.c": work("attack", 10)}])
def test_an_old_download_and_worksheet_undo_no_resubmission(term, first):
    term.grade(from_moodle(first), worksheet(ann()))
    later = write(term.folder, {"later/download.zip": zip_of(from_moodle(both()))})
    assert term.scores(later / "later/download.zip", worksheet(ann(LATE))) == {ANN: 14}
    for _again in range(2):
        assert term.scores(from_moodle(first), worksheet(ann())) == {ANN: 14}
        assert "an older copy of their work" in term.notices


def test_the_instructor_may_change_a_file_in_their_folder_back(term):
    for score in (3, 9, 3):
        folder = write(term.folder / "work", {"1.zip": zip_of(both(score, 0))})
        assert term.scores(folder, "id\n1\n") == {"1": score}
    assert "has gone back" in term.notices


def test_renaming_a_file_in_the_folder_moves_it_and_a_copy_does_not(term):
    folder = write(term.folder / "work", {"101.zip": zip_of(both())})
    term.grade(folder, "id\n101\n102\n103\n")
    (folder / "101.zip").rename(folder / "102.zip")
    assert term.scores(folder) == {"101": "absent", "102": 20, "103": "absent"}
    assert "101: An entry" in term.notices
    os.utime((folder / "102.zip").rename(folder / "103.zip"), (1e9, 1e9))
    assert term.scores(folder) == {"101": "absent", "102": 20, "103": 20}


def test_a_newer_worksheet_with_the_same_files_holds_the_row(term):
    term.grade(from_moodle(both()), worksheet(ann()))
    for _again in range(2):
        assert choices(term.grade(from_moodle(both()), worksheet(ann(LATE)))[ANN]) == [20, 14]
    assert term.scores(from_moodle(both(10, 0))) == {ANN: 7}


def test_a_time_in_a_roster_of_ones_own_can_be_corrected_and_withdrawn(term):
    files = {"1.zip": zip_of(both())}
    for time, score in (("2027-03-05 10:00", 20), ("2027-03-08 10:00", 14), ("", 20)):
        assert term.scores(files, f"id,submitted\n1,{time}\n") == {"1": score}


def test_work_that_moodle_no_longer_has_is_held(term):
    term.grade(from_moodle(both()), worksheet(ann()))
    assert choices(term.grade(None, worksheet(ann("-", "No submission")))[ANN]) == [20, None]


@pytest.mark.parametrize("source", [{"1.zip": zip_of(both())}, {"2.zip": zip_of(both())}, None])
@pytest.mark.parametrize("roster", ["id\n1\n2\n", "id,submitted\n1,2027-03-08 10:00\n2,\n"])
def test_a_roster_that_lacks_a_column_takes_nothing_back(term, source, roster):
    term.grade({"1.zip": zip_of(both())}, "id,submitted,extension\n1,2027-03-08 10:00,2\n2,,\n")
    for _again in range(2):
        assert term.scores(source, roster)["1"] == 18
        assert ("an earlier one gave" in term.notices) == ("1.zip" in (source or ()))


def test_ignoring_a_column_settles_stored_work_too(term):
    assert term.scores({"1.zip": zip_of(both())}, f'id,Seen\n1,"{LATE}"\n') == {"1": "held"}
    term.configure('[columns]\nignore = ["Seen"]')
    assert term.scores(None) == {"1": 20}


def test_new_work_under_an_old_time_is_pointed_out_until_that_is_confirmed(term):
    term.grade({"1.zip": zip_of(both(1))}, TIMED)
    for source in ({"1.zip": zip_of(both())}, None):
        assert "time has not moved on" in term.grade(source)["1"].reason
        assert "time has not moved on" in term.notices
    term.decide({"student": "1", "submitted": LATE})
    assert term.scores(None)["1"] == 14
    assert "has changed" not in term.notices


@pytest.mark.parametrize(
    "row",
    [{"days_late": 0}, {"task": "attack", "score": 5}, {"file": "1.zip"}, {"score": "absent"}],
)
def test_new_work_under_an_old_override_is_pointed_out_until_that_is_confirmed(term, row):
    term.decide({"student": "1", **row})
    for _again in range(2):
        term.grade({"1.zip": zip_of(both(1))}, "id\n1\n")
        assert "has changed" not in term.notices
    for source in ({"1.zip": zip_of(both())}, None):
        term.grade(source)
        assert "since their overrides were written" in term.notices
    term.decide({"student": "1", "reason": "It holds for the second upload too."})
    term.grade(None)
    assert "has changed" not in term.notices


def test_overrides_that_are_no_longer_given_are_not_dropped_in_silence(term):
    term.decide({"student": "1", "score": 5})
    term.grade({"1.zip": zip_of(both())}, TIMED)
    (term.folder / "overrides.csv").unlink()
    assert term.scores(None)["1"] == 20
    assert "no longer counts" in term.notices


def test_a_partner_whom_the_worksheet_lacks_gets_the_groups_new_work(term):
    term.grade(from_moodle(both(1, 1), "Reds_7"), worksheet(ann(group="Reds"), bob(group="Reds")))
    for source in (from_moodle(both(), "Reds_7"), None):
        scores = term.scores(source, worksheet(ann(LATE, group="Reds")))
        assert list(scores.values()) == [14, 14]


def test_a_move_to_another_group_is_pointed_out(term):
    files = from_moodle(both(), "Reds_7") | from_moodle(both(1, 1), "Blues_8")
    term.grade(files, worksheet(ann(group="Reds"), bob(group="Blues")))
    row = term.grade(None, worksheet(ann(group="Blues"), bob(group="Blues")))[ANN]
    assert "That entry is Reds_7" in row.reason
    assert f"Ann One ({ANN}): An entry that was theirs" in term.notices


def test_a_file_from_an_earlier_download_is_pointed_out(term):
    term.grade({"1.zip": zip_of(both(1, 5))}, "id\n1\n")
    row = term.grade({"1_attack.c": work("attack", 10)})["1"]
    assert row.score == 15
    assert "1.zip/tokens.c is from an earlier download" in row.reason


def test_a_partners_later_upload_brings_its_own_time(term):
    term.configure("groups = { Reds = [1, 2] }")
    term.grade({"1.zip": zip_of(both(1))}, TIMED)
    later = "id,submitted\n1,2027-03-05 10:00\n2,2027-03-08 10:00\n"
    assert term.scores({"2.zip": zip_of(both())}, later) == {"1": 14, "2": 14}
    assert "has changed" not in term.notices


def test_an_earlier_time_after_a_wrong_worksheet_holds_the_row(term):
    term.grade(from_moodle(both()), worksheet(ann(LATE)))
    for source in (from_moodle(both()), None):
        assert choices(term.grade(source, worksheet(ann()))[ANN]) == [14, 20]
    assert term.scores(from_moodle(both()), fresh=True) == {ANN: 20}


def test_a_student_may_go_back_to_their_first_upload(term):
    for hour, score in ((1, 3), (2, 9), (3, 3)):
        download = write(term.folder, {f"{hour}.zip": zip_of(from_moodle(both(score, 0)))})
        listed = worksheet(ann(f"Friday, 5 March 2027, {hour}:00 PM"))
        assert term.scores(download / f"{hour}.zip", listed) == {ANN: score}
    assert term.scores(None) == {ANN: 3}


def test_a_file_that_is_taken_out_of_moodle_is_pointed_out(term):
    term.grade(from_moodle(both()), worksheet(ann()))
    later = write(term.folder, {"2.zip": zip_of(from_moodle({"tokens.c": work("defense", 10)}))})
    for source in (later / "2.zip", later / "2.zip", None):
        row = term.grade(source, worksheet(ann(LATE)))[ANN]
        assert row.score == 14
        assert "attack.c is from an earlier download" in row.reason


def test_moodle_does_not_speak_for_work_that_came_another_way(term):
    term.grade({"1.zip": zip_of(both())}, "id,name\n1,Ann One\n")
    listed = [["ID number", *HEADINGS], ["1", *ann("-", "No submission")], ["2", *bob()]]
    for _again in range(2):
        scores = term.scores(from_moodle(both(), "Bob Two_32"), as_csv(listed))
        assert scores == {"1": 20, "2": 20}


@pytest.mark.parametrize(("first", "then", "score"), [("_LATE", "", 20), ("", "_LATE", 18)])
def test_the_newer_download_says_whether_an_attachment_is_late(term, first, then, score):
    for flag in (first, then):
        files = {f"oneann{flag}_1_5{n}_{name}": both()[name] for n, name in enumerate(both())}
        row = term.grade(files, "id,name\n1,Ann One\n")["1"]
    assert (row.score, row.unused) == (score, {})
    assert "An entry" not in term.notices
    assert term.scores(None) == {"1": score}


def test_an_extension_is_not_assumed_in_silence_to_cover_a_second_late_upload(term):
    term.decide({"student": "1", "extension_days": 1})
    term.grade({"oneann_LATE_1_50_work.zip": zip_of(both(1))}, "id,name\n1,Ann One\n")
    assert "has changed" not in term.notices
    term.grade({"oneann_LATE_1_60_work-1.zip": zip_of(both())})
    assert "since their overrides were written" in term.notices


def test_a_file_that_is_deleted_from_the_folder_is_pointed_out(term):
    folder = write(term.folder / "work", {"1.zip": zip_of(both()), "2.zip": zip_of(both(1))})
    term.grade(folder, "id\n1\n2\n")
    (folder / "2.zip").unlink()
    assert term.scores(folder) == {"1": 20, "2": 11}
    assert "2: An entry of theirs is gone from the folder" in term.notices
