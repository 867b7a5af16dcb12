"""The three ways to keep a submission's processes from what they must not see or change."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from vexlab.base import prerequisites, private_tools
from vexlab.base.errors import LabError
from vexlab.base.paths import cache_root
from vexlab.grading import confinement, users

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64")
_SETTINGS = ("alternatives", "java-*", "ld.so.cache", "os-release")
# What Landlock must allow besides. Bubblewrap gives a job its own /proc and /dev.
_KERNELS_FILES = ("/proc", "/sys/devices/system/cpu", "/sys/fs/cgroup", "/dev/urandom", "/dev/zero")


@dataclass(frozen=True)
class View:
    """What one process may read besides the system, and what must stay out of its reach."""

    readable: Sequence[Path]
    hidden: Sequence[Path]
    scratch: Path


class Isolation(Protocol):
    name: str
    # Whether a folder that a job may not read also seems not to be there.
    hides_folders: bool
    # Whether the kernel counts the grader's own threads against a job's limit on processes.
    shares_a_user: bool

    def command(self, view: View, uid: int | None) -> list[str]:
        """What to put before a command. `uid` is given if, and only if, the grader is root."""

    def clear_up(self, uid: int | None, group: int) -> None:
        """Ends whatever that command left running. It began in the process group `group`."""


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
    hides_folders = True
    shares_a_user = False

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

    def clear_up(self, uid: int | None, group: int) -> None:
        """Bubblewrap takes its whole namespace with it."""


def _landlock_rules(view: View) -> dict[str, list[str]]:
    """Landlock can only allow, so a folder with something hidden in it is allowed in parts."""
    hidden = {path.resolve() for path in view.hidden}
    rules: dict[str, list[str]] = {"list": [], "read": [], "write": [str(view.scratch), os.devnull]}

    def allow(path: Path) -> None:
        if any(map(path.is_relative_to, hidden)):
            return
        if not any(one.is_relative_to(path) for one in hidden):
            rules["read"].append(str(path))
        elif path.is_dir():
            rules["list"].append(str(path))
            for inner in path.iterdir():
                if not inner.is_symlink():
                    allow(inner)

    for path in (*_system_folders(), *map(Path, _KERNELS_FILES), *view.readable):
        allow(path.resolve())
    return rules


def _confined(view: View | None) -> list[str]:
    rules = json.dumps(view and _landlock_rules(view))
    return [sys.executable, "-I", "-S", confinement.__file__, rules]


class Landlock:
    """A job runs as the grader's own user, and the kernel refuses it other files and any socket."""

    name = "Landlock and seccomp"
    hides_folders = False
    shares_a_user = True

    def command(self, view: View, uid: int | None) -> list[str]:
        return _confined(view)

    def clear_up(self, uid: int | None, group: int) -> None:
        with suppress(ProcessLookupError):
            os.killpg(group, signal.SIGKILL)


class SeparateUser:
    """A job runs as an unused user, who can open no socket.

    Landlock keeps it from other files. On a kernel without that, only the files' modes do, so they
    are tried before each use.
    """

    hides_folders = True
    shares_a_user = False
    _changing_modes = threading.Lock()

    def __init__(self) -> None:
        self._has_landlock = confinement.landlock_version() > 0
        self.name = f"a separate user, with {'Landlock and ' * self._has_landlock}seccomp"

    def command(self, view: View, uid: int | None) -> list[str]:
        assert uid
        users.adopt_orphans()
        with self._changing_modes:
            self._close_cache(view)
        if not self._has_landlock and (exposed := self._open_to(uid, view.hidden)):
            raise LabError(
                f"Neither bubblewrap nor Landlock works here, and a submission could read "
                f"{exposed[0]}.",
                f"Run `chmod go-rwx {shlex.join(exposed)}`, or allow user namespaces.",
            )
        needed = [Path(sys.executable), Path(os.__file__), *view.readable]
        if closed := sorted(set(map(str, needed)) - set(self._open_to(uid, needed))):
            raise LabError(
                f"Bubblewrap does not run here, and an unprivileged user cannot read {closed[0]}.",
                "Keep Python and VEXLAB_CACHE in a folder that anyone can enter, such as /opt.",
            )
        return [*_confined(view if self._has_landlock else None), *users.as_user(uid)]

    def clear_up(self, uid: int | None, group: int) -> None:
        assert uid
        users.end_processes_of(uid)

    @staticmethod
    def _close_cache(view: View) -> None:
        """A checkout's builds hold solutions. What one job opens stays open for the others."""
        shown = [*view.readable, *filter(None, [private_tools.in_use()])]
        for folder in filter(Path.is_dir, cache_root().iterdir()):
            marker = folder.with_name(f"{folder.name}.open")
            if any(path.is_relative_to(folder) for path in shown):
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
    empty = View((), (), scratch)
    with users.spare_user() as uid:
        complaint = _complaint_of(Bubblewrap().command(empty, uid))
        if complaint is None:
            return Bubblewrap()
        if uid:
            other = _complaint_of([*_confined(None), *users.as_user(uid)])
        else:
            other = _complaint_of(_confined(empty))
        if other is None:
            return SeparateUser() if uid else Landlock()
    raise LabError(
        f"Submissions cannot be isolated here. Bubblewrap does not run ({complaint}), and neither "
        f"does the other sandbox ({other}).",
        "Run `vexlab setup`. Then allow user namespaces, or use Linux 5.13 or later with Landlock "
        "on, or grade as root.",
    )
