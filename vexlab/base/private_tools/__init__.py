"""The private tools: Debian 12's compilers and Python, unpacked into a folder of their own.

They serve a host whose own tools are missing, too old or too new, and they go into a pack. They
run as ordinary programs, with no chroot and no namespace: each names the folder's own loader and
libraries. bootstrap.sh runs this package before pip has, so it uses only Python's own library.
"""

import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path

from vexlab.base import listings
from vexlab.base.paths import cache_root

VARIABLE = "VEXLAB_TOOLS"
FOLDER_IN_CACHE = "tools"
BOOTSTRAP = Path(__file__).with_name("bootstrap.sh")
# Inside the folder: the scripts that go on the PATH, a record of each package, and two notes.
COMMANDS, RECORDS, LOCATION, MIRROR = "commands", "packages", "location", "mirror"
PYTHON = "usr/bin/python3"


@dataclass(frozen=True)
class Record:
    """What was unpacked from one Debian package."""

    version: str
    depends: list[str]
    files: dict[str, int]
    # The files that name the loader, and so must change when the folder moves.
    programs: list[str]


def record_file(root: Path, package: str) -> Path:
    return root / RECORDS / f"{package}.json"


def records(root: Path) -> dict[str, Record | None]:
    """Reads each package's record. One that is damaged is None."""

    def read(path: Path) -> Record | None:
        try:
            return Record(**json.loads(path.read_text()))
        except (OSError, TypeError, ValueError):
            return None

    return {path.stem: read(path) for path in sorted((root / RECORDS).glob("*.json"))}


def damaged_packages(root: Path) -> list[str]:
    return [
        name
        for name, record in records(root).items()
        if record is None
        or not listings.matches(root, record.files)
        or not all(os.access(root / program, os.X_OK) for program in record.programs)
    ]


def in_use() -> Path | None:
    """Gives the folder of the private tools, or None if the host's own are used."""
    if named := os.environ.get(VARIABLE):
        return Path(named).resolve()
    own = Path(sys.base_prefix).parent
    if os.path.exists(own / RECORDS) and os.path.exists(own / LOCATION):
        return own
    cached = cache_root() / FOLDER_IN_CACHE
    return cached if os.path.exists(cached / LOCATION) else None


def activate(root: Path | None = None) -> None:
    """Makes this process and its children use the private tools, if there are any."""
    if root := root or in_use():
        os.environ[VARIABLE] = str(root)
        commands, path = str(root / COMMANDS), os.environ.get("PATH", os.defpath)
        if commands not in path.split(os.pathsep):
            os.environ["PATH"] = f"{commands}{os.pathsep}{path}"
