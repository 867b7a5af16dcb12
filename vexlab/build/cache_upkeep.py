"""What the build cache holds, and the removal of what is no longer used."""

import fcntl
import os
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from vexlab.base.paths import cache_root
from vexlab.build import cache
from vexlab.build.cache import COMPLETE, PACKED, opened_lock

DEFAULT_DAYS = 30
_SECONDS_A_DAY = 24 * 60 * 60
# VEXLAB_CACHE may name a folder that has other things in it, and those are never touched.
_BUILT = re.compile(r"(.+)-[0-9a-f]{20}")


@dataclass(frozen=True)
class Entry:
    path: Path
    kind: str
    bytes: int
    is_unused: bool


def _disk_bytes(folder: Path, seen: set[int]) -> int:
    """Counts each file once, though a workbench shares most of its files with Linux's source."""
    total = 0
    for place, inner, names in os.walk(folder):
        for name in inner + names:
            try:
                status = os.lstat(f"{place}/{name}")
            except OSError:
                continue  # A running build has deleted it.
            if status.st_ino not in seen:
                seen.add(status.st_ino)
                total += status.st_blocks * 512
    return total


def _is_unused(folder: Path, days: int) -> bool:
    """A build that failed or was interrupted is of no use, however new it is."""
    marker = folder / COMPLETE
    return (
        not os.path.exists(marker) or time.time() - marker.stat().st_mtime >= days * _SECONDS_A_DAY
    )


def entries(days: int) -> Iterator[Entry]:
    """Lists the cache's folders. Private tools, and what came with a pack, are never unused."""
    root, seen = cache_root(), set[int]()
    packed = (root / PACKED).read_text().split() if (root / PACKED).exists() else []
    for folder in sorted(filter(Path.is_dir, root.iterdir())) if root.exists() else ():
        built = _BUILT.fullmatch(folder.name)
        is_unused = bool(built) and folder.name not in packed and _is_unused(folder, days)
        yield Entry(
            folder, built[1] if built else folder.name, _disk_bytes(folder, seen), is_unused
        )


def remove(entry: Entry) -> bool:
    """Removes a folder, unless another process is building it."""
    with opened_lock(entry.path) as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        cache.remove(entry.path)
    return True
