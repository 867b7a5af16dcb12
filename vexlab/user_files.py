"""Reading or writing a file that the user named."""

from pathlib import Path

from vexlab.errors import LabError


def read_user_file(path: Path, max_bytes: int) -> bytes:
    try:
        with path.open("rb") as file:
            contents = file.read(max_bytes + 1)
    except OSError as error:
        raise LabError(
            f"Cannot read {path}: {error.strerror}.", "Check the file's name."
        ) from error
    if len(contents) > max_bytes:
        raise LabError(
            f"{path} is larger than the limit of {max_bytes >> 20} MiB.",
            "Make it smaller; `riscv64-linux-gnu-strip -g` removes a program's debug information.",
        )
    return contents


def write_user_file(path: Path, contents: bytes) -> None:
    try:
        path.write_bytes(contents)
    except OSError as error:
        raise LabError(
            f"Cannot write {path}: {error.strerror}.", "Name a file in a folder that you can write."
        ) from error
