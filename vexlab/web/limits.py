"""How much one person may ask of the server. docs/browser.md lists these."""

import math
import threading
import time
from collections import defaultdict, deque
from collections.abc import Hashable

from vexlab.base.errors import LabError
from vexlab.labs.workspace import MAX_FILE_BYTES

MAX_BODY_BYTES = MAX_FILE_BYTES
MAX_SUBMISSIONS_OF_A_LAB = 100
MAX_CONSOLES = 8
MAX_KEYS_BYTES = 16 << 10


class Refusal(LabError):
    """A request that is not served, with its status in HTTP."""

    def __init__(self, status: int, cause: str, remedy: str = "", retry_seconds: int = 0) -> None:
        super().__init__(cause, remedy)
        self.status, self.retry_seconds = status, retry_seconds


class Rate:
    def __init__(self, most: int, what: str, minutes: int) -> None:
        self._most, self._seconds = most, 60 * minutes
        self._limit = f"{most} {what} {'a minute' if minutes == 1 else f'in {minutes} minutes'}"
        self._times: dict[Hashable, deque[float]] = defaultdict(deque)
        self._counting = threading.Lock()

    def count(self, who: Hashable) -> None:
        with self._counting:
            times, now = self._times[who], time.monotonic()
            while times and times[0] <= now - self._seconds:
                times.popleft()
            if len(times) >= self._most:
                wait = math.ceil(times[0] + self._seconds - now)
                raise Refusal(
                    429, f"The limit is {self._limit}.", f"Try again in {wait} seconds.", wait
                )
            times.append(now)


class Rates:
    def __init__(self) -> None:
        self.requests = Rate(900, "requests", 1)
        self.checks = Rate(60, "checks", 10)
        self.submissions = Rate(10, "submissions", 10)
        self.consoles = Rate(60, "commands", 10)
