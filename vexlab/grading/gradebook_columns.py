"""Finds a lab's column in a gradebook, where instructors name assignments as they like."""

import difflib
import re
from dataclasses import dataclass

from vexlab.base.errors import LabError
from vexlab.course.course import Assignment, Course
from vexlab.grading import vocabulary
from vexlab.grading.sheets import Sheet, folded, words_of

_FILLER = {"lab", "laboratory", "assignment", "homework", "hw", "project", "exercise", "vexlab"}
_CANVAS_NUMBER = re.compile(r"\s*\(\d+\)$")


@dataclass(frozen=True)
class Found:
    # None if a column must be added.
    column: int | None
    notice: str = ""


def _bare(heading: str) -> str:
    return _CANVAS_NUMBER.sub("", heading)


def _mentions(heading: str, name: str) -> bool:
    close = difflib.get_close_matches(folded(name), words_of(heading), 1, cutoff=0.85)
    return bool(close) or folded(name) in folded(heading)


def _says_nothing_else(heading: str, assignment: Assignment) -> bool:
    """`Lab 2: Tampering` is the lab's, and `Tampering quiz` need not be."""
    lab = assignment.lab
    known = [*_FILLER, *words_of(lab.title), *words_of(lab.name)]
    words = [word for word in re.findall(r"[^\W\d]+", " ".join(words_of(heading))) if len(word) > 1]
    return all(
        word.removesuffix("s") in folded(lab.name)
        or difflib.get_close_matches(word, known, 1, 0.85)
        for word in words
    )


def _probable(sheet: Sheet, course: Course, assignment: Assignment) -> Found:
    lab = assignment.lab.name
    taken = {folded(other.column) for other in course.assignments.values()} - {""}
    free = {n: h for n, h in enumerate(sheet.headings) if not {folded(h), folded(_bare(h))} & taken}
    mentioning = {n: heading for n, heading in free.items() if _mentions(_bare(heading), lab)}
    plain = [
        n for n, heading in mentioning.items() if _says_nothing_else(_bare(heading), assignment)
    ]
    setting = f"set `column` under [labs.{lab}]"
    if len(plain) == 1:
        sheet.used.add(plain[0])
        heading = sheet.headings[plain[0]]
        return Found(
            plain[0], f"The column '{heading}' is taken as this lab's. If it is not, {setting}."
        )
    others = mentioning.values() or [
        heading
        for heading in free.values()
        if _CANVAS_NUMBER.search(heading) or _FILLER & set(re.findall(r"[a-z]+", heading.lower()))
    ]
    notice = (
        f"The gradebook gets a new column, '{lab}'. If the lab's is one of these, its grades and "
        f"any EX in it were not used, so {setting}: {', '.join(others)}."
    )
    return Found(None, notice * bool(others))


def find(sheet: Sheet, course: Course, assignment: Assignment, is_moodles: bool) -> Found:
    named, lab = assignment.column or course.columns.grade, assignment.lab
    usual = [lab.name, lab.title, *vocabulary.GRADE, *vocabulary.MOODLE_GRADE * is_moodles]
    names = set(map(folded, [named] if named else usual))
    matching = [n for n, heading in enumerate(sheet.headings) if folded(_bare(heading)) in names]
    if (exact := sheet.column(named)) is not None:
        return Found(exact)
    if len(matching) > 1 or (named and not matching):
        raise LabError(
            f"{sheet.path} has {len(matching)} columns that could take the {lab.name} lab.",
            f"Set `column` under [labs.{lab.name}] to one of: {', '.join(sheet.headings)}."
            + " If the grades go into another file, name it with --gradebook." * (not matching),
        )
    sheet.used.update(matching)
    return Found(matching[0]) if matching else _probable(sheet, course, assignment)
