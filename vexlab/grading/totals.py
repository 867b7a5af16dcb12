"""The term's totals: each lab in percent, and their weighted mean under the course's policy."""

import statistics
from collections.abc import Mapping, Sequence
from itertools import combinations

from vexlab.course.course import Course
from vexlab.grading import sheets, vocabulary
from vexlab.grading.marks import ClassResult, Status, StudentResult
from vexlab.grading.roster import key_of
from vexlab.grading.sheets import folded

TOTAL = "weighted_percent"
_COUNTS_AS = {"zero": 0.0, "full": 100.0}


def _identity(row: StudentResult, lab: str) -> str:
    """Moodle numbers its participants afresh in each assignment, so that number joins no labs."""
    if not folded(row.id).startswith(vocabulary.PARTICIPANT):
        return key_of(row.id)
    return f"{lab} {row.id}" if row.name == row.id else f"named {folded(row.name)}"


def _percent(row: StudentResult | None, result: ClassResult) -> float | None:
    if row is None or row.score is None or row.excused:
        return None
    return round(100 * row.score / result.points, 2)


def _without_lowest(percents: dict[str, float], course: Course) -> tuple[float, set[str]]:
    """Drops the labs that help most, which with unequal weights need not be the lowest."""

    def mean(labs: tuple[str, ...]) -> float:
        weights = [course.assignments[lab].weight for lab in labs]
        return statistics.fmean([percents[lab] for lab in labs], weights)

    best = max(combinations(percents, max(1, len(percents) - course.totals.drop_lowest)), key=mean)
    return round(mean(best), 2), percents.keys() - set(best)


def _total(
    rows: Mapping[str, StudentResult], results: Mapping[str, ClassResult], course: Course
) -> tuple[float | None, list[str]]:
    percents, remarks, is_whole = {}, [], True
    for lab in (lab for lab in results if course.assignments[lab].weight):
        row = rows.get(lab)
        if (percent := _percent(row, results[lab])) is not None:
            percents[lab] = percent
            continue
        why = "not in the roster" if row is None else Status.EXCUSED if row.excused else row.status
        why = "absent, though there are signs of work" if row and row.absence_in_doubt else why
        policies = {"absent": course.totals.absent, "excused": course.totals.excused}
        policy = policies.get(why, "blank")
        if policy in _COUNTS_AS:
            percents[lab] = _COUNTS_AS[policy]
        is_whole &= policy != "blank"
        effect = {"blank": "so there is no total", "skip": "left out"}.get(policy)
        remarks.append(f"{lab}: {why}, {effect or f'counted as {_COUNTS_AS[policy]:g}%'}")
    if not is_whole or not percents:
        return None, remarks
    total, dropped = _without_lowest(percents, course)
    return total, remarks + [f"{lab}: dropped" for lab in percents if lab in dropped]


def as_csv(course: Course, results: Mapping[str, ClassResult], stale: Sequence[str] = ()) -> bytes:
    """`results` has the labs graded so far, and `stale` names those that are out of date."""
    students: dict[str, dict[str, StudentResult]] = {}
    for lab, result in results.items():
        for row in result.students:
            identity = _identity(row, lab)
            is_taken = lab in students.get(identity, {})
            students.setdefault(f"{lab} {row.id}" if is_taken else identity, {})[lab] = row
    table: list[list[object]] = [["id", "name", *results, TOTAL, "remarks"]]
    for rows in students.values():
        latest, (total, remarks) = list(rows.values())[-1], _total(rows, results, course)
        cells = [
            "EX" if lab in rows and rows[lab].excused else _percent(rows.get(lab), result)
            for lab, result in results.items()
        ]
        remarks += [f"{lab}: out of date, so grade it again" for lab in stale]
        table.append([latest.id, latest.name, *cells, total, "; ".join(remarks)])
    return sheets.as_csv(table)
