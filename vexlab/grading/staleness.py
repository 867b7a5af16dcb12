"""Tells whether a lab's results still follow from the course file, the overrides and the marks."""

import hashlib
import os
from pathlib import Path

from msgspec.structs import astuple

from vexlab.base.errors import LabError
from vexlab.course.course import Course
from vexlab.grading import overrides
from vexlab.grading.marks import ClassResult
from vexlab.grading.results_folder import ANSWERS


def _digest(course: Course, lab: str, decided: Path | None, results: Path) -> str:
    assignment, marks = course.assignment(lab), results / lab / ANSWERS
    decided = decided or overrides.usual_file(course)
    inputs = (
        *(str(assignment.deadline), astuple(assignment.late), assignment.answer_points),
        *(assignment.groups, assignment.names_its_groups),
        overrides.rows_for(decided, lab) if decided and decided.exists() else [],
        marks.read_bytes() if marks.exists() else b"",
    )
    return hashlib.sha256(repr(inputs).encode()).hexdigest()


def stamp(result: ClassResult, course: Course, decided: Path | None, results: Path) -> None:
    """`decided` is the overrides' file, and `results` the folder of every lab's results."""
    result.overrides_file = os.path.relpath(decided, course.folder) if decided else ""
    result.inputs_sha256 = _digest(course, result.lab, decided, results)


def is_stale(result: ClassResult, course: Course, results: Path) -> bool:
    """The first release left no stamp, and its results are taken as they are."""
    decided = course.folder / result.overrides_file if result.overrides_file else None
    try:
        return result.inputs_sha256 not in ("", _digest(course, result.lab, decided, results))
    except LabError:
        return True
