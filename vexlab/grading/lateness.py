"""Lists each number of days late that a student's timing can be read as."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from vexlab.course.course import Assignment
from vexlab.grading.overrides import Override
from vexlab.grading.times import When, shown
from vexlab.grading.timing import Timing


@dataclass(frozen=True)
class Reading:
    days: int
    # For the instructor, when there is a choice.
    description: str
    # For the student.
    explanation: str = ""
    submitted: When | None = None
    # False if nothing tells when the work came in.
    is_founded: bool = True


def extended_deadline(deadline: datetime, timing: Timing, override: Override) -> datetime:
    """Of several extensions the longest counts."""
    days = max(override.extension_days, timing.extension_days)
    return max(filter(None, (deadline + timedelta(days=days), timing.extended_until)))


def _deadlines(deadline: datetime, timing: Timing, override: Override) -> dict[datetime, str]:
    """A roster's own due date is a second reading."""
    extended = extended_deadline(deadline, timing, override)
    if extended > deadline:
        return {extended: f"the extended deadline of {shown(extended)}"}
    theirs = {timing.due: f"the roster's due date of {shown(timing.due)}"} if timing.due else {}
    ours = {deadline: f"the deadline of {shown(deadline)}"}
    return ours | theirs | ours


def _by_time(
    source: str, when: When, deadlines: dict[datetime, str], assignment: Assignment
) -> Iterator[Reading]:
    for deadline, which in deadlines.items():
        for moment in dict.fromkeys((when.latest, when.earliest)):
            # Days are counted on the course's own clock, also across a change to summer time.
            days = assignment.late.days_late(moment.astimezone(deadline.tzinfo), deadline)
            description = f"it came in at {shown(moment)}{source}, against {which}"
            is_close = shown(moment) == shown(deadline)
            after = (
                f"{math.ceil((moment - deadline).total_seconds())} seconds after"
                if is_close
                else "after"
            )
            explanation = f"The work came in on {when}, {after} {which}." * bool(days)
            yield Reading(days, description, explanation, when)


def _without_time(timing: Timing, override: Override, is_flagged: bool) -> Reading:
    extension = max(override.extension_days, timing.extension_days)
    if timing.days_late is not None:
        days = max(0, timing.days_late - int(extension))
        return Reading(days, "the roster's days late count", "The course's records say so.")
    if not is_flagged:
        return Reading(0, "it was on time", is_founded=False)
    if extension or timing.is_extended:
        return Reading(
            0, "the extension covers it", "Canvas says late, and the extension covers it."
        )
    explanation = "Canvas says late and not how late, so one day is counted."
    return Reading(1, "Canvas says late", explanation)


def readings(
    timing: Timing,
    override: Override,
    assignment: Assignment,
    is_flagged: bool,
    is_vouched_for: bool,
) -> list[Reading]:
    """The likeliest comes first. `is_flagged` says that Canvas calls the work late, and
    `is_vouched_for` that an override names it.
    """
    submitted = override.submitted or timing.submitted
    if override.days_late is not None:
        explanation = "The staff set the number of days." * bool(override.days_late)
        return [Reading(override.days_late, "the overrides say so", explanation, submitted)]
    if assignment.deadline is None:
        return [Reading(0, "the lab has no deadline", submitted=submitted)]

    deadlines = _deadlines(assignment.deadline, timing, override)
    if submitted:
        found = list(_by_time("", submitted, deadlines, assignment))
    else:
        found = [_without_time(timing, override, is_flagged)]
    if not override.submitted:
        for source, when in timing.other_times.items():
            found += _by_time(f" by {source}", when, deadlines, assignment)
        if submitted and timing.days_late is not None:
            found.append(_without_time(timing, override, is_flagged))
        doubt = timing.says_late or timing.says_nothing_came * (not is_vouched_for)
        if doubt and not submitted and not timing.other_times and not found[0].days:
            found.append(Reading(1, f"it was late, by this many days or more: {doubt}"))
    if timing.may_be_extended and not override.extension_days:
        excuse = f"they had an extension: {timing.may_be_extended}"
        found.append(replace(found[0], days=0, description=excuse, explanation=""))
    return found
