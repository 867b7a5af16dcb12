"""Finds the prebuilt files of a course's bundle, when the tool runs from one.

A bundle lacks the solutions of its lab and of later ones. What the reference system needs of them
comes compiled, in prebuilt/.
"""

import hashlib
import json
import os
from collections.abc import Callable
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from vexlab.base.errors import LabError
from vexlab.base.paths import SOURCES

FORMAT = 1
INDEX = "bundle.json"
PREBUILT = "prebuilt"
# Under prebuilt/: what was made from a solution, which a submission must not see as it is compiled.
REFERENCE = "reference"
# The grader keeps that folder elsewhere, and names it in this.
REFERENCE_VARIABLE = "VEXLAB_REFERENCE"


@cache
def index() -> dict[str, Any] | None:
    """Reads bundle.json. It gives None unless the tool runs from a bundle."""
    path = SOURCES / INDEX
    return json.loads(path.read_text()) if path.exists() else None


def version() -> str:
    described = index()
    return str(described["vexlab"]) if described else metadata.version("vexlab")


def board_requirements() -> list[str]:
    """Lists the pins of the `boards` extra. A bundle is not installed, so its index has them."""
    # It is slow to import, and every command imports this file.
    from packaging.requirements import Requirement

    if described := index():
        return list(described["boards"])
    listed = map(Requirement, metadata.requires("vexlab") or [])
    return [
        f"{one.name}{one.specifier}"
        for one in listed
        if one.marker and one.marker.evaluate({"extra": "boards"})
    ]


def _copy_in(folder: Path, name: str, build: Callable[[], Path]) -> Path:
    if index() is None:
        return build()
    path = folder / name
    if not path.exists():
        raise LabError(
            f"This bundle has no {name}: it holds only what its own lab needs.",
            "Use the bundle of the lab that you are working on.",
        )
    return path


def shipped(name: str, build: Callable[[], Path]) -> Path:
    """Gives the bundle's copy of a file. Outside a bundle, it calls `build` for that file."""
    return _copy_in(SOURCES / PREBUILT, name, build)


def reference(name: str, build: Callable[[], Path]) -> Path:
    """Does as `shipped` does, for a file that is built from a solution."""
    folder = os.environ.get(REFERENCE_VARIABLE) or SOURCES / PREBUILT / REFERENCE
    return _copy_in(Path(folder), name, build)


def refuse_in_a_bundle(what: str) -> None:
    """Refuses work that needs the whole sources, since a bundle has starters in place of some."""
    if index() is not None:
        raise LabError(
            f"{what} must be built from all of vexlab's sources, and a course's bundle lacks some.",
            "Use a checkout of vexlab, or its wheel.",
        )


def require_unchanged() -> None:
    """Refuses to go on if a file of the bundle differs from its recorded hash."""
    if REFERENCE_VARIABLE in os.environ:
        return  # The grader has unpacked this bundle itself, and moved some files.
    for name, wanted in (index() or {}).get("files", {}).items():
        path = SOURCES / name
        if not path.is_file() or hashlib.sha256(path.read_bytes()).hexdigest() != wanted:
            raise LabError(
                f"{path} is not as the course gave it out, so checks may differ from grading.",
                "Unpack the bundle again. Your workspace is not part of it.",
            )
