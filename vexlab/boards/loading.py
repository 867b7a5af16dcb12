"""Programs a board's FPGA, boots it over its serial line, and becomes its console."""

import shlex
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from vexlab.base import progress
from vexlab.base.errors import LabError
from vexlab.boards import line, serial_boot, terminal
from vexlab.model.board import UDEV_RULES, Board
from vexlab.systems.interface import BoardImage


def program(board: Board, file: Path) -> None:
    command = ["openFPGALoader", *board.programmer, str(file)]
    progress.say(f"running {shlex.join(command)}")
    if subprocess.run(command, stdin=subprocess.DEVNULL, stdout=sys.stderr, check=False).returncode:
        raise LabError(
            f"openFPGALoader could not program the {board.title}.",
            f"Check the cable, that {UDEV_RULES} is copied to /etc/udev/rules.d, and that you are "
            "in the group plugdev. docs/boards.md has each board's steps.",
        )


def load(board: Board, file: Path, to_send: Sequence[BoardImage], port: str) -> None:
    program(board, file)
    with line.opened(port, line.REAPPEAR_SECONDS) as serial:

        def boot() -> None:
            serial_boot.answer_request(serial, to_send, to_send[-1].address)

        serial_boot.await_request(serial, terminal.show)
        boot()
        terminal.attach(serial, on_reset=boot)
