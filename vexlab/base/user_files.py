"""Reading or writing a file that the user named."""

import os
from pathlib import Path

from vexlab.base.errors import LabError

_STRIP_IT = "Make it smaller; `riscv64-linux-gnu-strip -g` removes a program's debug information."


def read_user_file(path: Path, max_bytes: int, if_too_large: str = _STRIP_IT) -> bytes:
    try:
        with path.open("rb") as file:
            contents = file.read(max_bytes + 1)
    except OSError as error:
        raise LabError(
            f"Cannot read {path}: {error.strerror}.", "Check the file's name."
        ) from error
    if len(contents) > max_bytes:
        raise LabError(f"{path} is larger than the limit of {max_bytes >> 20} MiB.", if_too_large)
    return contents


def write_user_file(path: Path, contents: bytes) -> None:
    try:
        path.write_bytes(contents)
    except OSError as error:
        raise LabError(
            f"Cannot write {path}: {error.strerror}.", "Name a file in a folder that you can write."
        ) from error


def replace_user_file(path: Path, contents: bytes, private: bool = False) -> None:
    """Writes a file atomically, making its folder if need be."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.draft")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.touch(0o600 if private else 0o666)
    except OSError as error:
        raise LabError(
            f"Cannot write in {path.parent}: {error.strerror}.", "Name a folder that you can write."
        ) from error
    write_user_file(draft, contents)
    draft.replace(path)
