"""Joins what this roster says of a student's times to what an earlier roster said."""

from dataclasses import dataclass, replace

from vexlab.grading.timing import Timing


@dataclass(frozen=True)
class Circumstances:
    # The download has an upload of theirs that no run has seen.
    has_new_work: bool
    # The download has their work, new or not.
    is_present: bool
    # The roster is meant as the whole truth about them, so an emptied cell withdraws what it said.
    blanks_count: bool
    # Moodle wrote the times, so none is a correction, and they only ever move forward.
    is_moodles: bool
    # The download has their work as it was before a later one changed it.
    is_outdated: bool


def _arrival(timing: Timing) -> Timing:
    return timing.with_extension_of(Timing())


def _is_firm(timing: Timing) -> bool:
    return bool(timing.submitted) or timing.days_late is not None


def has_moved_on(before: Timing, after: Timing) -> bool:
    first, second = before.submitted, after.submitted
    return bool(first and second and first.latest < second.latest)


def _is_older_export(before: Timing, listed: Timing, now: Circumstances) -> bool:
    """Beside any other download, an earlier time may mean that the last roster was a wrong one."""
    return now.is_outdated and has_moved_on(listed, before)


def _joined_arrival(before: Timing, listed: Timing, now: Circumstances) -> Timing:
    if now.has_new_work or (now.is_present and not _is_firm(before)):
        return listed
    if before.submitted and listed.says_nothing_came and not listed.submitted:
        return replace(before, may_not_count=listed.says_nothing_came)
    if before.submitted and listed.submitted and before.submitted != listed.submitted:
        if now.is_present and not now.is_moodles:
            return listed
        if _is_older_export(before, listed, now):
            return before
        # The new time may be that of an upload which we have not seen.
        return replace(
            listed, submitted=before.submitted, other_times={"this roster": listed.submitted}
        )
    if now.blanks_count or _is_firm(listed):
        return listed
    if _is_firm(before):
        return replace(before, may_not_count=listed.may_not_count or before.may_not_count)
    # That Moodle has no submission tells nothing of work that an earlier run had from elsewhere.
    return before if replace(_arrival(listed), says_nothing_came="") == Timing() else listed


def joined(before: Timing, listed: Timing, now: Circumstances) -> Timing:
    """A roster that lacks a column takes back nothing that the column said."""
    withdraws = now.blanks_count and not _is_older_export(before, listed, now)
    is_silent = Timing().with_extension_of(listed) == Timing()
    is_worth_keeping = before.is_extended or not now.is_present
    keeps_extension = is_silent and is_worth_keeping and not withdraws
    timing = _joined_arrival(before, listed, now)
    timing = timing.with_extension_of(before if keeps_extension else listed)
    if timing == listed:
        return listed
    columns = None if before.columns is None else before.columns.union(listed.columns or ())
    return replace(timing, columns=columns)
