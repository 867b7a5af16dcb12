"""The serial line to a board."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager

import serial

from vexlab.base.errors import LabError
from vexlab.boards.catalog import BAUD_RATE

# Programming can take a USB port away for a moment.
REAPPEAR_SECONDS = 5
ANSWER_SECONDS = 10
_POLL_SECONDS = 0.1


class Line:
    def __init__(self, port: serial.Serial, patience: float) -> None:
        self.port = port
        # How long the board may say nothing while an answer is due.
        self.patience = patience
        self._unread = b""

    def write(self, data: bytes) -> None:
        self.port.write(data)

    def read(self) -> bytes:
        """Gives all that has arrived, after a short wait if that is nothing."""
        data, self._unread = self._unread or self.port.read(1), b""
        return data + self.port.read(self.port.in_waiting)

    def read_exactly(self, count: int, remedy: str) -> bytes:
        data = b""
        while len(data) < count:
            data += self._more(remedy)
        self._unread = data[count:]
        return data[:count]

    def read_through(self, text: bytes, remedy: str, limit: int = 1 << 16) -> bytes:
        """Returns what came before `text`, which must be less than `limit` bytes."""
        data = b""
        while text not in data:
            if len(data) > limit:
                raise LabError(f"What {self.port.name} sends is not the expected answer.", remedy)
            data += self._more(remedy)
        before, _, self._unread = data.partition(text)
        return before

    def _more(self, remedy: str) -> bytes:
        deadline = time.monotonic() + self.patience
        while not (data := self.read()):
            if time.monotonic() > deadline:
                raise LabError(f"{self.port.name} gave no answer in {self.patience:g} s.", remedy)
        return data


@contextmanager
def opened(name: str, wait_seconds: float = 0, patience: float = ANSWER_SECONDS) -> Iterator[Line]:
    deadline = time.monotonic() + wait_seconds
    while not os.path.exists(name) and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
    try:
        port = serial.Serial(name, BAUD_RATE, timeout=_POLL_SECONDS, exclusive=True)
    except (OSError, ValueError) as error:
        raise LabError(
            f"Cannot open the serial port {name}: {error}",
            "Name the board's port with --port, leave any other console on it, "
            "and join the group that owns it: plugdev with vexlab's udev rules, or else dialout.",
        ) from error
    with port:
        try:
            yield Line(port, patience)
        except BrokenPipeError:
            raise
        except OSError as error:
            raise LabError(f"Lost {name}: {error}", "Check the board's cable.") from error
