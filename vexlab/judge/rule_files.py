"""Runs the Python files that come with an attack or a defense: rules.py and stops.py."""

import runpy
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from vexlab.base.errors import LabError

_REMEDY = "Correct that file. docs/attacks.md says what rules can do."


def watch_function(file: Path) -> Callable[[Any], None]:
    """Loads the `watch(scene)` of a file."""
    if not file.is_file():
        raise LabError(f"There is no {file}.", "Write it, with a function watch(scene).")
    try:
        defined = runpy.run_path(str(file))
    except SyntaxError as error:
        raise LabError(f"{file}, line {error.lineno}: {error.msg}.", _REMEDY) from error
    watch: Callable[[Any], None] | None = defined.get("watch")
    if not callable(watch):
        raise LabError(f"{file} has no function watch(scene).", _REMEDY)
    return watch


@contextmanager
def naming_faults_in(folders: Sequence[Path]) -> Iterator[None]:
    """Turns an exception that passed through a file in one of `folders` into a plain error."""
    try:
        yield
    except Exception as error:
        frames = reversed(traceback.extract_tb(error.__traceback__))
        theirs = (frame for frame in frames if Path(frame.filename).parent in folders)
        if (frame := next(theirs, None)) is None:
            raise
        cause, remedy = f"{type(error).__name__}: {error}", _REMEDY
        if isinstance(error, LabError):
            cause, remedy = error.cause, error.remedy
        raise LabError(f"{frame.filename}, line {frame.lineno}: {cause}", remedy) from error
