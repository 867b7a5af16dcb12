"""Says how earlier runs bear on this one: in each student's row, and in notices for the class."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from vexlab.grading import feedback, outdated_facts
from vexlab.grading.handins import Handin
from vexlab.grading.overrides import Override
from vexlab.grading.past_runs import PastStudent
from vexlab.grading.pool import Pool
from vexlab.grading.tables import Tables
from vexlab.grading.timing import Timing

_MOST_NAMED = 10
_OLD_COPY = "This download has an older copy of their work. The newer one of an earlier run counts."
_PUT_BACK = "Their work has gone back to what an earlier run had, and that counts again."
_LOST = "An entry that was theirs in the last run is not theirs now."
_GONE = "An entry of theirs is gone from the folder, and its stored copy still counts."
_EARLIER_ROSTER = "This roster lacks the time or extension that an earlier one gave, which counts."
_WITHDRAWN = "What another file of overrides said of them in the last run no longer counts."
_RECOVERED = "An earlier vexlab kept only the files that it graded of their upload."
# The remarks that are notices too, each with what to do about it.
_REMEDIES = {
    _OLD_COPY: "If that run had the wrong download, give --fresh",
    _PUT_BACK: "If this download is an old one, grade the newest again",
    _LOST: "If the roster's names or groups are not to decide, name it as their `file`",
    _GONE: "If it was deleted as a mistake, grade all the work again with --fresh",
    _EARLIER_ROSTER: "To withdraw it, give the roster that column with the cell empty",
    _WITHDRAWN: "To keep it, copy its rows into the overrides",
    _RECOVERED: "Grade the download that had it once more, so that all of it is read",
    outdated_facts.OLD_TIME: "Confirm or correct it with `submitted` in the overrides",
    outdated_facts.OLD_OVERRIDE: "Remove their rows, or confirm them by editing the `reason`",
}


def _on_overrides(handin: Handin, before: PastStudent, tables: Tables) -> Iterator[str]:
    if before.override == Override():
        return
    source, now = before.override.source, tables.overrides.name if tables.overrides else ""
    if handin.override is before.override:
        yield (
            f"What {source or 'the overrides'} said of them in an earlier run still counts. "
            "To withdraw it, grade again with the whole download, or with none."
        )
    elif handin.override != before.override and (not now or source not in ("", now)):
        yield _WITHDRAWN


def _is_borrowed(timing: Timing, listed: Timing) -> bool:
    lacks_time = timing.submitted and not listed.submitted and not listed.says_nothing_came
    lacks_days = timing.days_late is not None and listed.days_late is None
    return bool(lacks_time or lacks_days or (timing.is_extended and not listed.is_extended))


def report(
    handins: Sequence[Handin],
    stored: Sequence[PastStudent],
    past: Mapping[str, PastStudent],
    pool: Pool,
    tables: Tables,
) -> Iterator[str]:
    """Adds to the students' remarks, and gives the notices."""
    outdated, gone = pool.with_outdated(), dict(pool.gone())
    put_back = {student.id for found in pool.put_back for student in found.concerned}
    present, lost, named = pool.with_new(), dict(pool.lost()), defaultdict(list)
    for handin, now in zip(handins, stored, strict=True):
        who, listed = handin.student.id, tables.timings.get(handin.student.id)
        said = [_LOST, f"That entry is {lost[who]}."] if who in lost else []
        said += [_OLD_COPY] * (who in outdated) + [_PUT_BACK] * (who in put_back)
        if who in gone and who not in present:
            said += [_GONE, f"That entry is {gone[who]}."]
        if listed is None:
            said.append("They are not in this roster, and are kept from an earlier run.")
        elif who in present and _is_borrowed(now.timing, listed):
            said.append(_EARLIER_ROSTER)
        if who in past:
            said += _on_overrides(handin, past[who], tables)
        said += outdated_facts.remarks(handin, now, tables.assignment.penalises_lateness)
        handin.remarks += said
        said += [_RECOVERED] * (handin.is_recovered and who not in present)
        for remark in (remark for remark in said if remark in _REMEDIES):
            named[remark].append(handin.student.label)
    for remark, names in named.items():
        yield f"{feedback.listed(names, _MOST_NAMED)}: {remark} {_REMEDIES[remark]}."
