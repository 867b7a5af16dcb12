"""A record of a folder's files and their sizes, which shows later whether one was lost or cut."""

import os
from collections.abc import Mapping
from pathlib import Path

# The size of each file, by its path from the folder. For a link, it is the length of its text.
Listing = Mapping[str, int]


def of(folder: Path) -> dict[str, int]:
    start = len(str(folder)) + 1
    paths = (f"{place}/{name}" for place, _inner, names in os.walk(folder) for name in names)
    return {path[start:]: os.lstat(path).st_size for path in paths}


def matches(folder: Path, listing: Listing) -> bool:
    """Tells whether each listed file has its size and can be read. Other files do not matter."""
    try:
        return all(
            os.lstat(path := f"{folder}/{name}").st_size == size
            and (os.access(path, os.R_OK) or os.path.islink(path))
            for name, size in listing.items()
        )
    except OSError:
        return False
