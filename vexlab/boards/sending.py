"""Hands a program to a running board, by typing it into the shell's `receive` command."""

import base64
import gzip
import hashlib
import re
from pathlib import Path

from vexlab.base.errors import LabError
from vexlab.base.user_files import read_user_file
from vexlab.boards.line import Line
from vexlab.build import programs
from vexlab.sim.elf import program_from
from vexlab.systems.linux import attack_programs

# A line fits the UART's buffer, and the next is not sent until the board has echoed it.
LINE_CHARACTERS = 120
_NAME = re.compile(r"\w[\w.+-]{0,39}", re.ASCII)
_INTERRUPT_KEY, _END_OF_FILE_KEY = b"\x03", b"\x04"
_NEEDS_SHELL = "The board must be running Linux, with its shell at the prompt."


def name_for(file: Path) -> str:
    name = file.stem if programs.is_c_source(file) else file.name
    if not _NAME.fullmatch(name):
        raise LabError(
            f"'{name}' cannot be a program's name on the board.",
            "Rename the file, with up to 40 letters, digits, dots, dashes and underscores.",
        )
    return name


def program_to_send(file: Path) -> bytes:
    """Compiles or reads a program. C that includes an attack's header gets that library too."""
    if programs.is_c_source(file):
        text = read_user_file(file, programs.MAX_SOURCE_BYTES).decode(errors="replace")
        included = re.findall(r'#\s*include\s*["<](\w+\.h)', text)
        if any((attack_programs.LIBRARY_FOLDER / header).exists() for header in included):
            return attack_programs.users_attack(file)
    return program_from(file)


def send(line: Line, name: str, program: bytes) -> None:
    text = base64.b64encode(gzip.compress(program, mtime=0))
    line.write(_INTERRUPT_KEY)
    line.read_through(b"$ ", _NEEDS_SHELL)
    line.write(f"receive {name} {hashlib.sha256(program).hexdigest()}\n".encode())
    line.read_through(b"receive: ready", _NEEDS_SHELL)
    line.read_through(b"\n", _NEEDS_SHELL)
    for start in range(0, len(text), LINE_CHARACTERS):
        line.write(text[start : start + LINE_CHARACTERS] + b"\n")
        line.read_through(b"\n", "Check the cable, then send it again.")
    line.write(_END_OF_FILE_KEY)
    complaints = line.read_through(b"receive: ", _NEEDS_SHELL)
    if line.read_through(b"\n", _NEEDS_SHELL).strip() != b"done":
        raise LabError(
            f"{name} did not arrive whole. {complaints.decode(errors='replace').strip()}".strip(),
            "Send it again. If the board's memory is full, remove some files there first.",
        )
