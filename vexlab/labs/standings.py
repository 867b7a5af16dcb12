"""How each task of a workspace stood at its last check. No mark ever depends on this file."""

import hashlib
import time
from contextlib import suppress
from dataclasses import asdict, replace
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec

from vexlab.base.user_files import write_user_file
from vexlab.labs import histograms
from vexlab.labs.results import TaskResult

FORMAT = 1
FILE = ".vexlab-checks.json"
DOES_NOT_BUILD = "the file does not build"


class Standing(msgspec.Struct):
    # Of the text that was checked.
    sha256: str
    checked_at: float
    last: dict[str, Any]
    checks: int
    # The first case or step that fails, and how long it has been the first.
    stuck_on: str
    stuck_checks: int
    stuck_since: float
    # Every mistake that any check has recognised, with its explanation.
    mistakes: dict[str, str]
    # What an attack printed for `vexlab lab plot`, on the first seed.
    plot: str = ""

    @property
    def result(self) -> TaskResult:
        return TaskResult.from_json(self.last)

    def is_of(self, work: str) -> bool:
        return self.sha256 == hash_of(work)


class _Saved(msgspec.Struct):
    format: int
    tasks: dict[str, Standing]


def hash_of(work: str) -> str:
    return hashlib.sha256(work.encode()).hexdigest()


def read(folder: Path) -> dict[str, Standing]:
    """Gives nothing for a damaged file, since the next checks make it again."""
    with suppress(OSError, msgspec.MsgspecError):
        return msgspec.json.decode((folder / FILE).read_bytes(), type=_Saved).tasks
    return {}


def _plot_of(result: TaskResult) -> str:
    series = histograms.series_in(
        result.verdicts[0]["evidence"]["output"] if result.verdicts else ""
    )
    return "\n".join(histograms.as_text(dict(islice(series.items(), histograms.MAX_SERIES))))


def record(folder: Path, work: str, result: TaskResult) -> None:
    tasks, now = read(folder), time.time()
    before = tasks.get(result.task) or Standing("", now, {}, 0, "", 0, now, {})
    failed = (item.description for item in result.items if not item.passed)
    stuck_on = "" if result.is_complete else next(failed, DOES_NOT_BUILD)
    is_still = stuck_on == before.stuck_on
    tasks[result.task] = Standing(
        *(hash_of(work), now, asdict(replace(result, verdicts=[])), before.checks + 1),
        *(stuck_on, before.stuck_checks * is_still + 1, before.stuck_since if is_still else now),
        before.mistakes | result.mistakes,
        _plot_of(result),
    )
    write_user_file(folder / FILE, msgspec.json.encode(_Saved(FORMAT, tasks)))
