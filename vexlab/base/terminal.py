"""Hands this terminal's keys to a guest or a board, unchanged, and drops a broken stream."""

import os
import termios
import tty
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

STDIN = 0
QUIT_KEY = b"\x1d"
QUIT_KEY_NAME = "Ctrl-]"


@contextmanager
def _terminal_in(mode: Callable[[int, int], object]) -> Iterator[None]:
    # A job in the background would be stopped for changing its terminal.
    if not is_in_front():
        yield
        return
    settings = termios.tcgetattr(STDIN)
    mode(STDIN, termios.TCSANOW)
    try:
        yield
    finally:
        termios.tcsetattr(STDIN, termios.TCSADRAIN, settings)


def is_in_front() -> bool:
    """Tells whether standard input is a terminal that this process may read and change."""
    try:
        return os.tcgetpgrp(STDIN) == os.getpgrp()
    except OSError:
        # Only a process's controlling terminal has a background.
        return os.isatty(STDIN)


def raw_terminal() -> AbstractContextManager[None]:
    """Turns off local echo and Ctrl-C, which the guest's own terminal driver handles."""
    return _terminal_in(tty.setraw)


def unbuffered_terminal() -> AbstractContextManager[None]:
    """Passes on each key as it is typed, with no echo. Ctrl-C still ends this process."""
    return _terminal_in(tty.setcbreak)


def discard(descriptor: int) -> None:
    """Points a standard stream, open or closed, at /dev/null."""
    null = os.open(os.devnull, os.O_RDWR)
    if null != descriptor:
        os.dup2(null, descriptor)
        os.close(null)
    os.set_inheritable(descriptor, True)
