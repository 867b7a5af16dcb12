"""A board's console, joined to this terminal."""

import os
import select
import sys
from collections.abc import Callable

from vexlab.base import progress
from vexlab.base.terminal import QUIT_KEY, QUIT_KEY_NAME, STDIN, raw_terminal
from vexlab.boards import serial_boot
from vexlab.boards.line import Line

# When the keys come from a file, the board's last answer is over after this much silence.
LAST_WORDS_SECONDS = 2


def show(data: bytes) -> None:
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


def _relay_until_request(line: Line) -> bool:
    """Returns False if the user leaves first."""
    sources = [line.port.fileno(), STDIN]
    seen = line.read()
    show(seen)
    while not seen.endswith(serial_boot.REQUEST):
        ready = select.select(sources, [], [], None if STDIN in sources else LAST_WORDS_SECONDS)[0]
        if not ready:
            return False
        if line.port.fileno() in ready:
            data = line.read()
            show(data)
            seen = seen[-len(serial_boot.REQUEST) :] + data
        if STDIN in ready:
            keys, leaving, _ = os.read(STDIN, 64).partition(QUIT_KEY)
            line.write(keys)
            if leaving:
                return False
            if not keys:
                sources.remove(STDIN)
    return True


def attach(line: Line, on_reset: Callable[[], None]) -> None:
    """Relays the console, and calls `on_reset` whenever the BIOS asks for images."""
    progress.say(f"this is the board's console. Leave with {QUIT_KEY_NAME}.")
    while True:
        with raw_terminal():
            if not _relay_until_request(line):
                return
        on_reset()
