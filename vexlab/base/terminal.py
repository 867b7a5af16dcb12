"""Hands this terminal's keys to a guest or a board, unchanged, and drops a broken stream."""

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


def discard(descriptor: int) -> None:
    """Points a standard stream, open or closed, at /dev/null."""
    null = os.open(os.devnull, os.O_RDWR)
    if null != descriptor:
        os.dup2(null, descriptor)
        os.close(null)
    os.set_inheritable(descriptor, True)
