"""Hands this terminal's keys to a guest or a board, unchanged."""

import os
import termios
import tty
from collections.abc import Iterator
from contextlib import contextmanager

STDIN = 0
QUIT_KEY = b"\x1d"
QUIT_KEY_NAME = "Ctrl-]"


@contextmanager
def raw_terminal() -> Iterator[None]:
    """Turns off local echo and Ctrl-C, which the guest's own terminal driver handles."""
    if not os.isatty(STDIN):
        yield
        return
    settings = termios.tcgetattr(STDIN)
    tty.setraw(STDIN, termios.TCSANOW)
    try:
        yield
    finally:
        termios.tcsetattr(STDIN, termios.TCSADRAIN, settings)
