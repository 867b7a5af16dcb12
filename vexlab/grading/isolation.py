"""The two ways to keep a submission's processes from what they must not see or change."""

import os
import shlex
import shutil
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from vexlab.base import prerequisites
from vexlab.base.errors import LabError
from vexlab.base.paths import cache_root
from vexlab.grading import users

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64")
_SETTINGS = ("alternatives", "java-*", "ld.so.cache", "os-release")


@dataclass(frozen=True)
class View:
    """What one process may read besides the system, and what must stay out of its reach."""

    readable: Sequence[Path]
    hidden: Sequence[Path]
    scratch: Path


class Isolation(Protocol):
    name: str

    def command(self, view: View, uid: int | None) -> list[str]:
        """What to put before a command. `uid` is given if, and only if, the grader is root."""

    def clear_up(self, uid: int | None) -> None:
        """Ends whatever that command left running."""


def _system_folders() -> list[Path]:
    programs = filter(None, (shutil.which(need.program) for need in prerequisites.FOR_THE_LAB))
    places = [Path(program) for program in programs]
    homes = {place.parent.parent for program in places for place in (program, program.resolve())}
    tools = {Path(sys.prefix), Path(sys.base_prefix), *homes} - {Path("/"), Path.home()}
    settings = (path for pattern in _SETTINGS for path in Path("/etc").glob(pattern))
    folders = {*map(Path, _SYSTEM), *settings, *tools}
    return sorted(path for path in folders if folders.isdisjoint(path.parents))


def _covers(hidden: Sequence[Path], mounted: Sequence[Path]) -> Iterator[str]:
    """For what lies inside a mounted folder, by whichever name that folder was mounted."""
    real = {path.resolve() for path in hidden if path.exists()}
    outermost = sorted(path for path in real if real.isdisjoint(path.parents))
    for mount in mounted:
        source = mount.resolve()
        for path in (path for path in outermost if path.is_relative_to(source)):
            inside = str(mount / path.relative_to(source))
            if path.is_dir():
                yield from ("--tmpfs", inside, "--remount-ro", inside)
            else:
                yield from ("--ro-bind", os.devnull, inside)


class Bubblewrap:
    name = "bubblewrap"

    def command(self, view: View, uid: int | None) -> list[str]:
        if uid is None:
            words = ["bwrap", "--unshare-all"]
        else:
            # In a user namespace root would still be root to the limit on processes.
            words = ["bwrap", *(f"--unshare-{name}" for name in ("ipc", "net", "pid", "uts"))]
            words += ["--cap-drop", "ALL", "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
        words += ["--die-with-parent", "--new-session", "--proc", "/proc", "--dev", "/dev"]

        mounted = [*_system_folders(), *view.readable]
        # Left to itself, bubblewrap would give these the host's modes, and /root is closed.
        for parent in sorted({p for path in (*mounted, view.scratch) for p in path.parents[:-1]}):
            words += ["--perms", "755", "--dir", str(parent)]
        for path in map(str, mounted):
            words += ["--ro-bind-try", path, path]
        words += [*_covers(view.hidden, mounted), "--bind", str(view.scratch), str(view.scratch)]
        words += ["--remount-ro", "/", "--remount-ro", "/dev"]
        return words + (users.as_user(uid) if uid else [])

    def clear_up(self, uid: int | None) -> None:
        """Bubblewrap takes its whole namespace with it."""


class SeparateUser:
    """Files' modes do the work, so they are tried before each use. The network stays open."""

    name = "a separate user"
    _changing_modes = threading.Lock()

    def command(self, view: View, uid: int | None) -> list[str]:
        assert uid
        users.adopt_orphans()
        with self._changing_modes:
            self._close_cache(view)
        if exposed := self._open_to(uid, view.hidden):
            raise LabError(
                f"Bubblewrap does not run here, and a submission could read {exposed[0]}.",
                f"Run `chmod go-rwx {shlex.join(exposed)}`, or allow user namespaces.",
            )
        needed = [Path(sys.executable), Path(os.__file__), *view.readable]
        if closed := sorted(set(map(str, needed)) - set(self._open_to(uid, needed))):
            raise LabError(
                f"Bubblewrap does not run here, and an unprivileged user cannot read {closed[0]}.",
                "Keep Python and VEXLAB_CACHE in a folder that anyone can enter, such as /opt.",
            )
        return users.as_user(uid)

    def clear_up(self, uid: int | None) -> None:
        assert uid
        users.end_processes_of(uid)

    @staticmethod
    def _close_cache(view: View) -> None:
        """A checkout's builds hold solutions. What one job opens stays open for the others."""
        for folder in filter(Path.is_dir, cache_root().iterdir()):
            marker = folder.with_name(f"{folder.name}.open")
            if any(path.is_relative_to(folder) for path in view.readable):
                marker.touch()
            folder.chmod(0o755 if marker.exists() else 0o700)

    @staticmethod
    def _open_to(uid: int, paths: Sequence[Path]) -> list[str]:
        script = 'for path; do if [ -r "$path" ] || [ -x "$path" ]; then echo "$path"; fi; done'
        command = [*users.as_user(uid), "sh", "-c", script, "sh", *map(str, paths)]
        return subprocess.check_output(command, text=True).splitlines()


def _complaint_of(prefix: Sequence[str]) -> str | None:
    try:
        tried = subprocess.run([*prefix, "true"], capture_output=True, text=True, check=False)
    except OSError as error:
        return f"{prefix[0]}: {error.strerror}"
    return tried.stderr.strip() if tried.returncode else None


def choose(scratch: Path) -> Isolation:
    with users.spare_user() as uid:
        complaint = _complaint_of(Bubblewrap().command(View((), (), scratch), uid))
        if complaint is None:
            return Bubblewrap()
        if uid and _complaint_of(users.as_user(uid)) is None:
            return SeparateUser()
    raise LabError(
        f"Submissions cannot be isolated here. Bubblewrap does not run ({complaint}), and vexlab "
        "cannot become another user.",
        "Run `vexlab setup`, and allow user namespaces. In a container with none, grade as root.",
    )
