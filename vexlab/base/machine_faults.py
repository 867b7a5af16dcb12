"""Tells a fault of the machine from a fault in what it was asked to build."""

import errno
import os
import re
import shlex
import signal
import tempfile
from pathlib import Path

from vexlab.base import private_tools
from vexlab.base.errors import MachineError
from vexlab.base.paths import cache_root

# More than a failed compiler frees when it deletes what it had written.
ROOM_BYTES = 64 << 20

DISK_FULL = (errno.ENOSPC, errno.EDQUOT)
_MAKE_ROOM = "Make room there, and try again. `vexlab cache` shows what the build cache takes."
# How GCC and make report a child that got SIGKILL. Source that they quote is indented.
_KILLED = re.compile(r"^\S+: (fatal error: Killed signal|\*\*\* \[.*\] Killed)", re.MULTILINE)


def explained(error: OSError) -> MachineError:
    """Puts an error of the operating system into words, with its remedy."""
    place = os.fsdecode(error.filename) if isinstance(error.filename, str | bytes | Path) else ""
    reason = error.strerror or str(error)
    cause = f"Cannot use {place}: {reason}." if place else f"The system reports: {reason}."
    if error.errno in DISK_FULL:
        return MachineError(cause, _MAKE_ROOM)
    if isinstance(error, PermissionError) and Path(place).is_relative_to(root := cache_root()):
        return MachineError(
            f"{cause} Running vexlab as root leaves such files in the build cache.",
            f"Run `sudo chown -R $USER {shlex.quote(str(root))}` and `chmod -R u+rwX` on that "
            "folder, or name another in VEXLAB_CACHE.",
        )
    return MachineError(cause, "Mend that, and try again. `vexlab doctor` checks the set-up.")


def _full(folder: Path, why: str) -> MachineError:
    return MachineError(f"The disk that holds {folder} is full: {why}.", _MAKE_ROOM)


def require_room(folder: Path) -> None:
    """Refuses if the disk is nearly full. It is quick, and knows nothing of quotas."""
    disk = os.statvfs(folder)
    if (free := disk.f_bavail * disk.f_frsize) < ROOM_BYTES and disk.f_blocks:
        raise _full(folder, f"it has {free >> 20} MB free, and vexlab needs {ROOM_BYTES >> 20}")


def require_health() -> None:
    """Looks for a fault of the machine, after something has failed. It returns if it finds none."""
    for folder in (cache_root(), Path(os.environ.get("TMPDIR") or "/tmp")):
        try:
            with tempfile.TemporaryFile(dir=folder) as file:
                os.posix_fallocate(file.fileno(), 0, ROOM_BYTES)
        except OSError as error:
            if error.errno in DISK_FULL:
                raise _full(folder, os.strerror(error.errno)) from error
    if (root := private_tools.in_use()) and (damaged := private_tools.damaged_packages(root)):
        raise MachineError(
            f"Files of {', '.join(damaged)} in {root} are missing or damaged.",
            "Run `vexlab setup`.",
        )


def require_survival(program: str, status: int, messages: str) -> None:
    """Raises MachineError if it was the machine that made this program fail."""
    if status in (-signal.SIGKILL, 128 + signal.SIGKILL) or _KILLED.search(messages):
        raise MachineError(
            f"{Path(program).name} was killed, most likely because the machine ran out of memory.",
            "Close other programs, or give the machine more memory, and try again.",
        )
    require_health()
