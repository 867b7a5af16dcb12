"""The term's totals."""

import csv
import io

import pytest

from tests.grading.teaching import new_course
from vexlab.course import course as courses
from vexlab.grading import ClassResult, Status, StudentResult, totals

LABS = "labs.warmup.weight = 1\nlabs.tampering.weight = 1\nlabs.injection.weight = {last}\n"


def total_of(folder, policy, standings, last=2):
    course = courses.load(new_course(folder, LABS.format(last=last) + policy) / "course.toml")
    results = {}
    for lab, standing, who in zip(course.assignments, standings, ("007", "7", "7"), strict=True):
        row = StudentResult(who, "Ann", "", [], excused=standing is Status.EXCUSED)
        setattr(row, "status" if isinstance(standing, Status) else "score", standing)
        results[lab] = ClassResult("", lab, 100, "", "", [] if standing is None else [row])
    (row,) = csv.DictReader(io.StringIO(totals.as_csv(course, results).decode("utf-8-sig")))
    return row["weighted_percent"], row["remarks"]


@pytest.mark.parametrize(
    ("policy", "standings", "total", "remark"),
    [
        ("", (40, 80, 100), "80", ""),
        ("", (Status.ABSENT, 80, 100), "", "warmup: absent, so there is no total"),
        ("totals.absent = 'zero'", (Status.ABSENT, 80, 100), "70", "warmup: absent, counted as 0%"),
        ("", (Status.EXCUSED, 70, 100), "90", "warmup: excused, left out"),
        ("totals.excused = 'full'", (Status.EXCUSED, 80, 100), "95", "counted as 100%"),
        (
            "totals.absent = 'zero'",
            (Status.HELD, 80, 100),
            "",
            "warmup: held, so there is no total",
        ),
        ("totals.absent = 'zero'", (None, 80, 100), "", "warmup: not in the roster"),
        (
            "totals = { absent = 'zero', drop_lowest = 1 }",
            (Status.ABSENT, 70, 100),
            "90",
            "dropped",
        ),
        ("totals.drop_lowest = 1", (50, 100, 55), "75", "injection: dropped"),
        ("totals.drop_lowest = 9", (50, 100, 55), "100", "warmup: dropped; injection: dropped"),
    ],
)
def test_the_policy(tmp_path, policy, standings, total, remark):
    found, remarks = total_of(tmp_path, policy, standings)
    assert (found, remark in remarks) == (total, True)


def test_a_lab_with_no_weight_is_dropped_for_everyone(tmp_path):
    assert total_of(tmp_path, "", (40, 80, Status.HELD), last=0) == ("60", "")
