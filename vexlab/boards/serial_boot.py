"""Sends images to LiteX's BIOS, in litex_term's frames.

litex_term's own loop needs a terminal, and waits for ever for a board that has gone quiet.
"""

import math
import time
from collections.abc import Callable, Iterator, Sequence

from litex.tools import litex_term as protocol

from vexlab.base import progress
from vexlab.base.errors import LabError
from vexlab.boards.catalog import BAUD_RATE
from vexlab.boards.line import Line
from vexlab.systems.interface import BoardImage

REQUEST: bytes = protocol.sfl_magic_req
# Enough to keep the line busy while a USB adapter holds an answer back for 16 ms.
FRAMES_IN_FLIGHT = 16
QUIET_SECONDS = 1

_ADDRESS_BYTES, _HEADER_BYTES, _BITS_PER_BYTE = 4, 4, 10
_DATA_BYTES: int = protocol.sfl_payload_length - _ADDRESS_BYTES
_AGAIN = "Check the cable, then run the command again."


def _frame(command: bytes, address: int, data: bytes = b"") -> bytes:
    frame = protocol.SFLFrame()
    frame.cmd, frame.payload = command, address.to_bytes(_ADDRESS_BYTES, "big") + data
    return bytes(frame.encode())


def _load_frames(image: BoardImage) -> Iterator[bytes]:
    for offset in range(0, len(image.contents), _DATA_BYTES):
        data = image.contents[offset : offset + _DATA_BYTES]
        yield _frame(protocol.sfl_cmd_load, image.address + offset, data)


def seconds_for(images: Sequence[BoardImage]) -> int:
    """Estimates the time to send the images, if the line is never idle."""
    data = sum(len(image.contents) for image in images)
    framed = data * (1 + (_HEADER_BYTES + _ADDRESS_BYTES) / _DATA_BYTES)
    return math.ceil(framed * _BITS_PER_BYTE / BAUD_RATE)


def await_request(line: Line, show: Callable[[bytes], None]) -> None:
    """Waits for the BIOS to ask for images. It asks only once by itself, so this prompts it."""
    seen = b""
    start = last_heard = time.monotonic()
    # A request with anything after it has timed out.
    while not seen.endswith(REQUEST):
        data, now = line.read(), time.monotonic()
        show(data)
        seen = (seen + data)[-len(REQUEST) :]
        if data:
            last_heard = now
        elif now - last_heard > QUIET_SECONDS:
            line.write(b"\nserialboot\n")
            last_heard = now
        if now - start > 3 * line.patience:
            raise LabError(
                f"The BIOS did not ask for images on {line.port.name}.",
                "Name the board's console with --port. docs/boards.md says which one that is.",
            )


def _confirm(line: Line, count: int, what: str) -> None:
    answers = line.read_exactly(count, _AGAIN)
    if wrong := answers.replace(protocol.sfl_ack_success, b"")[:1]:
        why = "a wrong checksum" if wrong == protocol.sfl_ack_crcerror else f"the answer {wrong!r}"
        raise LabError(f"Sending {what} failed with {why}.", _AGAIN)


def answer_request(line: Line, images: Sequence[BoardImage], entry: int) -> None:
    """Sends the images, and starts them. The BIOS waits a quarter of a second for this."""
    line.write(protocol.sfl_magic_ack)
    with progress.step(f"Sending the images, which takes about {seconds_for(images)} s"):
        for image in images:
            in_flight = 0
            for frame in _load_frames(image):
                if in_flight == FRAMES_IN_FLIGHT:
                    _confirm(line, 1, image.name)
                    in_flight -= 1
                line.write(frame)
                in_flight += 1
            _confirm(line, in_flight, image.name)
    line.write(_frame(protocol.sfl_cmd_jump, entry))
    _confirm(line, 1, "the jump")
