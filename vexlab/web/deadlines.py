"""Each student's deadline for one lab, as grading will reckon it."""

import math
from contextlib import suppress
from datetime import datetime

from vexlab.base.errors import LabError
from vexlab.course.course import Assignment, Course
from vexlab.grading import overrides
from vexlab.grading.lateness import extended_deadline
from vexlab.grading.overrides import Override
from vexlab.grading.roster import Roster
from vexlab.grading.timing import Timing
from vexlab.web.links import Person


class Deadlines:
    def __init__(
        self, course: Course, assignment: Assignment, roster: Roster, timings: dict[str, Timing]
    ) -> None:
        self._course, self._assignment = course, assignment
        self._roster, self._timings = roster, timings
        self._last_read: tuple[object, dict[str, Override]] = None, {}

    def _overrides(self) -> dict[str, Override]:
        """Reads the overrides whenever they change. Grading reports any fault in them."""
        with suppress(LabError, OSError):
            if path := overrides.usual_file(self._course):
                version = (path, path.stat().st_mtime_ns)
                if self._last_read[0] != version:
                    found = {}
                    with suppress(LabError):
                        found = overrides.read(
                            path, self._course, self._assignment, self._roster, math.inf
                        ).of
                    self._last_read = version, found
                return self._last_read[1]
        return {}

    def of(self, person: Person) -> datetime | None:
        usual = self._assignment.deadline
        if usual is None or person.is_staff:
            return usual
        override = self._overrides().get(person.id, Override())
        return extended_deadline(usual, self._timings[person.id], override)

    def lateness(self, person: Person, moment: datetime) -> str:
        deadline, policy = self.of(person), self._assignment.late
        days = deadline and policy.days_late(moment.astimezone(deadline.tzinfo), deadline)
        if not days:
            return ""
        cost = f", which costs {penalty:g}%" if (penalty := policy.penalty_percent(days)) else ""
        return f"{days} day{'s' * (days > 1)} late{cost}"
