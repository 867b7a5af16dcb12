"""Runs one command on untrusted input: isolated, and capped in time, memory and output."""

import os
import re
import resource
import stat
import subprocess
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from vexlab.course.settings import Limits
from vexlab.grading import users
from vexlab.grading.isolation import Isolation, View

LOG = "log"
POLL_SECONDS = 0.25
# Only for what sleeps. The clock must not be what fails honest work on a busy machine.
WALL_FACTOR = 10
MAX_FILES = 20_000
# How GCC, binutils and Java say that the kernel gave them no more. Source that they quote is
# indented, and so never matches.
_REFUSED_MEMORY = re.compile(
    r"^(\S+: |# )?(out of memory allocating|(virtual )?memory exhausted"
    r"|There is insufficient memory)",
    re.MULTILINE,
)
_REFUSED_OUTPUT = re.compile(r"^\S+: .*File size limit exceeded", re.MULTILINE)
_UNITS = {
    "processes": "processes",
    "seconds": "seconds",
    "memory_mb": "MiB of memory",
    "output_mb": "MiB of output",
}


class Exceeded(Exception):
    def __init__(self, limits: Limits, name: str) -> None:
        super().__init__(f"the limit of {getattr(limits, name)} {_UNITS[name]}")


def _processes(top: int, uid: int | None) -> Iterable[psutil.Process]:
    if uid:
        return users.processes_of(uid)
    # Without a namespace an orphan is nobody's child, but it cannot leave the process group.
    found = set(psutil.Process(top).children(recursive=True))
    for pid in psutil.pids():
        with suppress(OSError, psutil.Error):
            if os.getpgid(pid) == top:
                found.add(psutil.Process(pid))
    return found


def _disk_bytes(folder: Path) -> float:
    total = 0
    files = (Path(place, name) for place, inner, names in os.walk(folder) for name in inner + names)
    for count, path in enumerate(files):
        if count > MAX_FILES:
            return float("inf")
        with suppress(OSError):
            total += os.lstat(path).st_size
    return total


def _enforce(limits: Limits, running: Iterable[psutil.Process], scratch: Path, wall: float) -> None:
    seconds, memory, threads = 0.0, 0, 0
    for process in running:
        with suppress(psutil.Error), process.oneshot():
            seconds += sum(process.cpu_times()[:4])
            memory += process.memory_info().rss
            threads += process.num_threads()
    for is_over, name in (
        (threads > limits.processes, "processes"),
        (max(seconds, wall / WALL_FACTOR) > limits.seconds, "seconds"),
        (memory > limits.memory_mb << 20, "memory_mb"),
        (_disk_bytes(scratch) >= limits.output_mb << 20, "output_mb"),
    ):
        if is_over:
            raise Exceeded(limits, name)


def _threads_of_this_user() -> int:
    processes = psutil.process_iter(["uids", "num_threads"])
    return sum(p.info["num_threads"] for p in processes if p.info["uids"].real == os.getuid())


def _kernel_caps(limits: Limits, other_threads: int) -> list[str]:
    """They hold between two polls. Most are looser, so that it is a poll which names the limit."""
    caps = {
        "nproc": other_threads + 2 * limits.processes,
        "cpu": 2 * limits.seconds,
        "data": 2 * limits.memory_mb << 20,
        "fsize": limits.output_mb << 20,
        "core": 0,
    }
    for name, value in caps.items():
        # A hosted grader has hard limits of its own, which only root could raise.
        _soft, hard = resource.getrlimit(getattr(resource, f"RLIMIT_{name.upper()}"))
        caps[name] = value if hard == resource.RLIM_INFINITY else min(value, hard)
    return ["prlimit", *(f"--{name}={value}" for name, value in caps.items())]


def check_messages(messages: str, limits: Limits) -> None:
    """A compiler can reach the kernel's cap, and give up, before any poll has seen it grow."""
    if _REFUSED_MEMORY.search(messages):
        raise Exceeded(limits, "memory_mb")
    if _REFUSED_OUTPUT.search(messages):
        raise Exceeded(limits, "output_mb")


def unwatched() -> None:
    """Is the `on_poll` of a command that nobody follows."""


def run(
    isolation: Isolation,
    view: View,
    limits: Limits,
    command: Sequence[str],
    env: Mapping[str, str],
    on_poll: Callable[[], object] = unwatched,
    terminal: int | None = None,
) -> int:
    """Gives the exit status. The output goes to `terminal`, or else to the scratch folder's log."""
    scratch = view.scratch
    with users.spare_user() as uid, (scratch / LOG).open("wb") as log:
        if uid:
            for path in (scratch, *scratch.rglob("*")):
                os.chown(path, uid, uid)
        caps = _kernel_caps(limits, _threads_of_this_user() if isolation.shares_a_user else 0)
        process = subprocess.Popen(
            [*isolation.command(view, uid), "env", "-C", scratch, *caps, *command],
            cwd="/",
            env=dict(env),
            stdin=terminal or subprocess.DEVNULL,
            stdout=terminal or log,
            stderr=terminal or log,
            start_new_session=True,
        )
        start = time.monotonic()
        try:
            while process.returncode is None:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(POLL_SECONDS)
                running = _processes(process.pid, uid) if process.returncode is None else ()
                _enforce(limits, running, scratch, time.monotonic() - start)
                on_poll()
            return process.returncode
        finally:
            process.kill()
            process.wait()
            isolation.clear_up(uid, process.pid)


def read_output(path: Path, max_bytes: int) -> bytes | None:
    """The start of a file that the command left. It may have left a link or a pipe by that name."""
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    except OSError:
        return None
    try:
        return (
            os.read(descriptor, max_bytes) if stat.S_ISREG(os.fstat(descriptor).st_mode) else None
        )
    finally:
        os.close(descriptor)
