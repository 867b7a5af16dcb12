"""The checks that are waiting or running. Only their results are stored."""

import secrets
import threading
import traceback
from dataclasses import dataclass, field
from pathlib import Path

from vexlab.base import progress
from vexlab.base.errors import LabError
from vexlab.base.user_files import replace_user_file
from vexlab.grading.grader import Work
from vexlab.labs import standings
from vexlab.labs.checking import PRACTICE_SEEDS
from vexlab.labs.results import Item
from vexlab.web.fair_queue import FairQueue
from vexlab.web.links import Person
from vexlab.web.site import Site


@dataclass(eq=False)
class Check:
    person: Person
    lab: str
    task: str
    text: str
    with_replay: bool
    has_begun: bool = False
    cases: list[Item] = field(default_factory=list)
    # What is being built, if it has to wait for that.
    note: str = ""


class Checks:
    def __init__(self, site: Site) -> None:
        self._site, self._changing = site, threading.Lock()
        self.queue = FairQueue(site.places, self._run)
        # By this a page tells that the queue it waited in was lost with an earlier server.
        self.queue_id = secrets.token_hex(8)
        # By person, lab and task: one check that is running and one that waits, or the last fault.
        self._open: dict[tuple[Person, str, str], list[Check]] = {}
        self._faults: dict[tuple[Person, str, str], str] = {}

    def add(self, check: Check) -> None:
        """A check that is still waiting keeps its place, and takes the newer text."""
        key = (check.person, check.lab, check.task)
        with self._changing:
            self._faults.pop(key, None)
            last = self.latest(*key)
            if last and not last.has_begun:
                last.text, last.with_replay = check.text, last.with_replay or check.with_replay
            elif not (last and last.text == check.text and last.with_replay >= check.with_replay):
                self._open.setdefault(key, []).append(check)
                self.queue.add(check.person, check)

    def latest(self, person: Person, lab: str, task: str) -> Check | None:
        return next(reversed(self._open.get((person, lab, task), [])[:]), None)

    def fault(self, person: Person, lab: str, task: str) -> str:
        return self._faults.get((person, lab, task), "")

    def replay_file(self, person: Person, lab: str, task: str, text: str) -> Path:
        """Names the replay after the text that it is of, so that it is never shown for another."""
        folder = self._site.folder / "replays" / standings.hash_of(person.key)[:16] / lab / task
        return folder / f"{standings.hash_of(text)}.html"

    def _outcome(self, check: Check) -> str:
        def on_progress(news: Item | str) -> None:
            check.note = news if isinstance(news, str) else ""
            check.cases += [news] if isinstance(news, Item) else []

        work = Work(check.task, check.text.encode(), PRACTICE_SEEDS, check.with_replay)
        graded = self._site.run(check.person, check.lab, work, on_progress)
        if isinstance(graded, str):
            return graded
        if check.with_replay:
            file = self.replay_file(check.person, check.lab, check.task, check.text)
            for older in file.parent.glob("*.html"):
                older.unlink()
            replace_user_file(file, graded.report.encode())
        standings.record(self._site.folder_of(check.person, check.lab), check.text, graded.result)
        return ""

    def _run(self, check: Check) -> None:
        with self._changing:
            check.has_begun = True
        try:
            fault = self._outcome(check)
        except Exception as error:
            # Whatever went wrong, this place in the queue must go on to serve the others.
            progress.say(str(error) if isinstance(error, LabError) else traceback.format_exc())
            fault = "The check could not be run. The server's own output says why."
        with self._changing:
            key = (check.person, check.lab, check.task)
            self._open[key].remove(check)
            self._faults[key] = fault
