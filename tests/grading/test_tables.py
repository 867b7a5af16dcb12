"""The files that an instructor types: the roster, the overrides and the course."""

from datetime import datetime, timedelta

import openpyxl
import pytest

from tests.grading.teaching import ROOT, new_course, write
from vexlab.base.errors import LabError
from vexlab.course import course as courses
from vexlab.grading import overrides
from vexlab.grading.tables import Tables

ROSTER = """\
Student ID,Name,Submitted
0071,"Müller, Zoë",2027-05-03 10:15
0072,José Plain,2027-05-14 23:30
"""


def with_times(first, second):
    return ROSTER.replace("2027-05-03 10:15", first).replace("2027-05-14 23:30", second)


def separated_by(separator):
    return ROSTER.replace(",", separator).replace(f"{separator} ", ", ")


SAVED = {
    "bom-crlf": ROSTER.replace("\n", "\r\n").encode("utf-8-sig"),
    "old-mac": ROSTER.replace("\n", "\r"),
    "western": separated_by(";").encode("cp1252"),
    "unicode-text": separated_by("\t").encode("utf-16"),
    "titled": "Class list,,\n,,\n" + ROSTER + ",,\n\n",
    "sep-line": "sep=;\n" + separated_by(";"),
    "padded": ROSTER.replace("Student ID,", " STUDENT_ID ,").replace("\n", " ,,\n"),
    "as-numbers": ROSTER.replace("0071", "71").replace("0072", "72.0"),
    "day-first": with_times("03/05/2027 10:15", "14/05/2027 23:30"),
    "month-first": with_times("5/3/27 10:15 AM", "5/14/27 11:30 PM"),
    "dots-and-words": with_times("03.05.2027 10:15", '"Friday, May 14, 2027, 11:30 PM"'),
    "serial": with_times("46510.4270833333", "46521.9791666667"),
}


@pytest.fixture
def course(tmp_path):
    settings = "labs.tampering.deadline = 2027-05-03"
    return courses.load(new_course(tmp_path, settings) / "course.toml")


def saved(course, contents, name="table.csv"):
    return write(course.folder, {name: contents}) / name


def tables_of(path, course):
    return Tables(course, course.assignment(None), path)


def what_counts(path, course):
    tables = tables_of(path, course)
    return [
        (one.seed_name, one.name, tables.timings[one.id].submitted.latest.replace(tzinfo=None))
        for one in tables.roster.students
    ]


WANTED = [
    ("71", "Müller, Zoë", datetime(2027, 5, 3, 10, 15)),
    ("72", "José Plain", datetime(2027, 5, 14, 23, 30)),
]


@pytest.mark.parametrize("contents", [ROSTER, *SAVED.values()], ids=["plain", *SAVED])
def test_a_roster_however_it_was_saved(course, contents):
    assert what_counts(saved(course, contents), course) == WANTED


def test_a_roster_as_a_workbook(course):
    workbook = openpyxl.Workbook()
    for row in (["ID", "Name", "Submitted"], *([int(who), *rest] for who, *rest in WANTED)):
        workbook.active.append(row)
    workbook.save(course.folder / "roster.xlsx")
    assert what_counts(course.folder / "roster.xlsx", course) == WANTED


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (with_times("3/5/2027", "4/5/2027"), "row 2: '3/5/2027' is no time, or could be either"),
        (ROSTER.replace("0072", "71"), "another student has the ID"),
        (ROSTER.replace("0072", ""), "has no ID"),
        (ROSTER.replace("0072", "1.23457E+11"), "rounded the ID"),
        (ROSTER.replace('"', ""), "more cells than the headings"),
        ("Who,When\n1,2\n", "no column named"),
        (b"\x00\xff\xfe" * 9, "no column named"),
        ("id\n", "no students"),
    ],
)
def test_a_doubtful_roster_is_refused(course, contents, message):
    with pytest.raises(LabError, match=message):
        tables_of(saved(course, contents), course)


def read_overrides(course, text):
    students = tables_of(saved(course, ROSTER, "roster.csv"), course).roster
    return overrides.read(saved(course, text), course, course.assignment(None), students, 20)


def test_other_columns_of_the_overrides_are_the_staffs_own(course):
    read = read_overrides(course, "student,score,score before,submitted by,TA\n71,EX,3,me,AB\n")
    assert read.of["0071"] == overrides.Override(standing=overrides.EXCUSED)
    assert "score before, submitted by, TA" in read.notices[0]


def test_names_in_several_scripts_are_read_as_utf8(course):
    path = saved(course, "id,name\n1,王priya_LATE\n")
    assert tables_of(path, course).roster.students[0].name == "王priya_LATE"


def test_overrides_with_a_decimal_comma(course):
    read = read_overrides(course, "Student;Task;Score\n71;Attack;7,5\nplain, jose;;12\n").of
    assert {who: o.scores for who, o in read.items()} == {"0071": {"attack": 7.5}, "0072": {"": 12}}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("student,mark\n71,1", "'mark', which would be ignored"),
        ("student,score\n73,1", "row 2, names '73'"),
        ("student,task,score\n71,attack,11", "not from 0 to 10"),
        ("student,task,score\n71,atack,1", "no task 'atack'"),
        ("student,score\n71,1\n71,2", "another score"),
        ("student,score\n71,half", "not plainly a number"),
        ("student,extension_days\n71,-1", "no extension"),
        ("student,extention_days,reason\n71,1,Ill", "Call it 'extension_days'"),
        ("student,score\n#71,1", "cannot be commented out"),
        ("student,task,score\n71,attack,+2", "looks like a bonus"),
        ("student,extra days,reason\n71,1,Ill", "Call it 'extension_days'"),
        ("student,score,days_late\n71,1,1", "would have no effect"),
        ("student,score,TA\n71,,AB", "decides nothing"),
        ("student,task,extension_days\n71,attack,1", "decides nothing about it"),
        ("student,lab,score\n71,tamper,1", "no lab 'tamper'"),
        ("student,task,score\n71,attack,EX", "only a whole lab"),
        ("student,score\n71,EX\n71,4", "are excused, and have a score"),
        ("student,extension_days\n71,1\n71,1", "repeats an extension"),
        ("student,extension_days,days_late\n71,1,1", "both days_late and extension_days"),
        ("student,submitted\n71,2027-01-01\n71,2027-01-02", "another submitted"),
        ("student,task,file\n71,attack,a.c\n71,attack,b.c", "another file for attack"),
    ],
)
def test_a_doubtful_override_is_refused(course, text, message):
    with pytest.raises(LabError, match=message):
        read_overrides(course, text)


@pytest.mark.parametrize(
    ("minutes", "percent"), [(-1, 0), (15, 0), (16, 10), (1440, 10), (1441, 20), (99_999, 100)]
)
def test_the_example_courses_late_policy(minutes, percent):
    lab = courses.load(ROOT / "examples/course.toml").assignment("tampering")
    assert lab.deadline.isoformat() == "2027-05-03T23:59:00+02:00"
    days = lab.late.days_late(lab.deadline + timedelta(minutes=minutes), lab.deadline)
    assert lab.late.penalty_percent(days) == percent


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", r"no \[labs.NAME\]"),
        ("[labs.tamperin]", "Did you mean tampering"),
        ("labs.tampering.wieght = 1", "no key 'wieght'"),
        ("labs.tampering.deadline = '2027-01-01'", "with no quotes"),
        ("labs.tampering.weight = -1", "not negative"),
        ("labs.tampering = {}\nlimits.memory_mb = 0.5", "a whole number"),
        ("labs.tampering = {}\ntimezone = 'Mars'", "Mars"),
        ("labs.tampering = {}\ntotals.absent = 'none'", 'absent must be "blank"'),
        ("labs.tampering = {}\ncolumns.ignore = 'Joined'", "must be a list"),
        ("labs.tampering.groups = ['red']", "groups are a table"),
        ("labs.tampering.scale = { Pass = 50 }", "one at 0"),
        ("labs.tampering.answer_points = [1, '2']", "must be a number"),
        ("format = 2", "newer vexlab"),
    ],
)
def test_a_slip_in_the_course_file_is_explained(tmp_path, text, message):
    with pytest.raises(LabError, match=message):
        courses.load(new_course(tmp_path, text) / "course.toml")
