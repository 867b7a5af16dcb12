"""A queue in which people take turns, so that no one's many jobs hold up another's one."""

import threading
from collections import deque
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

Job = TypeVar("Job")


class FairQueue(Generic[Job]):
    """Each owner has at most one job running, and then goes to the back. `run` must not raise."""

    def __init__(self, places: int, run: Callable[[Job], object]) -> None:
        self._run, self._changed = run, threading.Condition()
        # In the order of their turns. An owner whose job is running keeps a place here meanwhile.
        self._waiting: dict[Hashable, deque[Job]] = {}
        self._busy: set[Hashable] = set()
        for _ in range(places):
            threading.Thread(target=self._work, daemon=True).start()

    def add(self, owner: Hashable, job: Job) -> None:
        with self._changed:
            self._waiting.setdefault(owner, deque()).append(job)
            self._changed.notify()

    def place_of(self, owner: Hashable, job: Job) -> int:
        """Gives 1 for the job that starts next, and 0 for one that is not waiting."""
        with self._changed:
            if job not in self._waiting.get(owner, ()):
                return 0
            rounds = self._waiting[owner].index(job)
            turns = sorted(self._waiting, key=self._busy.__contains__)
            earlier = set(turns[: turns.index(owner)])
            return 1 + sum(
                min(len(jobs), rounds + (one in earlier)) for one, jobs in self._waiting.items()
            )

    def __len__(self) -> int:
        with self._changed:
            return sum(map(len, self._waiting.values()))

    def _next(self) -> tuple[Hashable, Job]:
        with self._changed:
            while not (idle := [one for one in self._waiting if one not in self._busy]):
                self._changed.wait()
            self._busy.add(idle[0])
            return idle[0], self._waiting[idle[0]].popleft()

    def _work(self) -> None:
        while True:
            owner, job = self._next()
            self._run(job)
            with self._changed:
                self._busy.remove(owner)
                if rest := self._waiting.pop(owner):
                    self._waiting[owner] = rest
