"""Progress on standard error, so that standard output holds only results."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from vexlab.base.terminal import discard

HEARTBEAT_SECONDS = 30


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
