"""Runs vexlab's own code in a process of its own, outside any sandbox."""

import os
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

_POLL_SECONDS = 0.25
PYTHON = (sys.executable, "-P", "-m")


@contextmanager
def started(command: list[str], **options: Any) -> Iterator[subprocess.Popen[str]]:
    """Ends the process afterwards, with any compiler that it has started."""
    with subprocess.Popen(command, text=True, start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def run_on_terminal(
    words: Sequence[str], terminal: int, on_poll: Callable[[], object], **options: Any
) -> None:
    """Runs `vexlab WORDS` until it ends or `on_poll` raises."""
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    with started([*PYTHON, "vexlab", *words], **streams, **options) as process:
        while process.returncode is None:
            with suppress(subprocess.TimeoutExpired):
                process.wait(_POLL_SECONDS)
            on_poll()
