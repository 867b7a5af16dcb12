"""Progress on standard error, so that standard output holds only results."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from vexlab.base.terminal import discard

HEARTBEAT_SECONDS = 30
COUNT_SECONDS = 5

_Work = Callable[[Any], Any]


def say(message: str) -> None:
    try:
        sys.stderr.write(f"vexlab: {message}\n")
        sys.stderr.flush()
    except OSError:
        # That is no reason to stop the work, and the unwritten text would fail every later flush.
        discard(sys.stderr.fileno())


@contextmanager
def step(title: str) -> Iterator[None]:
    """Announces long work, shows that it is still going, and says how long it took."""
    start = time.monotonic()
    finished = threading.Event()

    def heartbeat() -> None:
        while not finished.wait(HEARTBEAT_SECONDS):
            say(f"{title} ... {time.monotonic() - start:.0f} s so far")

    say(f"{title} ...")
    threading.Thread(target=heartbeat, daemon=True).start()
    try:
        yield
    finally:
        finished.set()
    say(f"{title}: done in {time.monotonic() - start:.0f} s")


@contextmanager
def counting(title: str, total: int) -> Iterator[Callable[[_Work], _Work]]:
    """Does as `step` does, for `total` calls of a function. It gives a wrapper that counts them."""
    start = last_said = time.monotonic()
    done, lock = 0, threading.Lock()

    def counted(work: _Work) -> _Work:
        def call(item: Any) -> Any:
            nonlocal done, last_said
            result = work(item)
            with lock:
                done, now = done + 1, time.monotonic()
                if done < total and now - last_said >= COUNT_SECONDS:
                    last_said, left = now, (now - start) * (total - done) / done
                    say(f"{title}: {done} of {total}, about {left:.0f} s left")
            return result

        return call

    with step(title):
        yield counted
