"""Notices when a time or an override that was given for one upload is applied to a later one."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from vexlab.grading.handins import Handin
from vexlab.grading.overrides import Override
from vexlab.grading.past_runs import PastStudent
from vexlab.grading.times import When
from vexlab.grading.timing import Timing

OLD_TIME = "Their work has changed, and the roster's time has not moved on. That time still counts."
OLD_OVERRIDE = "Their work has changed since their overrides were written, which still count."


@dataclass
class _Work:
    """The hashes of a student's files: those that are graded, and all that might be."""

    graded: set[str] = field(default_factory=set)
    known: set[str] = field(default_factory=set)
    # Canvas calls one of the graded late, and nothing tells how late.
    is_only_flagged: bool = False

    @classmethod
    def of(cls, handin: Handin) -> "_Work":
        likeliest = [v for attempt in handin.attempts()[:1] for v in attempt.likeliest().values()]
        found = (versions for one in handin.attempts() for versions in one.versions.values())
        return cls(
            {version.sha256 for version in likeliest if not version.is_untouched},
            {version.sha256 for versions in found for version in versions},
            any(version.is_late for version in likeliest) and not handin.claims[0].timing.submitted,
        )

    def is_newer_than(self, hashes: list[str] | None) -> bool:
        return hashes is not None and not self.graded.issubset(hashes)


def _time_is_old(before: PastStudent, now: When | None, override: Override, work: _Work) -> bool:
    earlier = before.came_in
    if not (earlier and now and before.timed_files) or override.sets_the_time:
        return False
    return work.is_newer_than(before.timed_files) and now.latest <= earlier.latest


def _override_is_old(before: PastStudent, override: Override, work: _Work) -> bool:
    """An extension is a student's, whatever they hand in, unless it is only assumed to cover it.

    A time may be given before the work.
    """
    is_assumed = override.extension_days and work.is_only_flagged
    is_of_an_upload = before.decided_files and (
        override.sets_the_time or override.files or is_assumed
    )
    is_at_stake = bool(override.scores or override.standing or is_of_an_upload)
    return is_at_stake and override == before.override and work.is_newer_than(before.decided_files)


def remembered(handin: Handin, timing: Timing, before: PastStudent | None) -> PastStudent:
    """Gives what to store of a student. Each fact keeps the files that it was first given for."""
    work, override = _Work.of(handin), handin.override
    files, came_in = sorted(work.known), handin.claims[0].timing.submitted
    if handin.is_recovered and before and before.decided_files is None:
        return PastStudent(handin.student, timing, override, handin.is_excused, None, None, came_in)
    now = PastStudent(handin.student, timing, override, handin.is_excused, files, files, came_in)
    if before and _time_is_old(before, came_in, override, work):
        now.timed_files = before.timed_files
    if before and _override_is_old(before, override, work):
        now.decided_files = before.decided_files
    return now


def remarks(handin: Handin, stored: PastStudent, lateness_costs: bool) -> Iterator[str]:
    work = _Work.of(handin)
    if lateness_costs and work.is_newer_than(stored.timed_files):
        yield OLD_TIME
    if work.is_newer_than(stored.decided_files):
        yield OLD_OVERRIDE
