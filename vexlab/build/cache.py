"""The content-addressed build cache.

An artifact is a folder named after a hash of everything that went into it, the recipe's own source
included. It counts only once its `.complete` file exists, so an interrupted build is simply redone.
A lock lets one process build it while others wait.
"""

import fcntl
import hashlib
import inspect
import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from vexlab.base import progress
from vexlab.base.errors import LabError
from vexlab.base.paths import cache_root

# Silent, so that the end of a failed build's log is the error and not its siblings' progress.
MAKE = ("make", "--silent", f"--jobs={len(os.sched_getaffinity(0))}")
LOG_TAIL_LINES = 25
# For the grader: a file that lists each artifact asked for, and a second cache that is only read.
JOURNAL_VARIABLE, SHARED_VARIABLE = "VEXLAB_CACHE_JOURNAL", "VEXLAB_SHARED_CACHE"
DEFAULT_REMEDY = (
    "If you changed a source file, mend the error above. Otherwise run `vexlab doctor`."
)

# SpinalHDL follows a design error with rulers and with the stack frames of its libraries, which
# would push the error out of the tail.
_NOISE = re.compile(r"[\s*]*|\s+at (spinal|scala|java|jdk|vexriscv)\..*")

# These would change what a build makes without changing its hash.
_LEAKY_VARIABLES = re.compile(
    r"MAKE(FLAGS|LEVEL|FILES)|MFLAGS|K?(C|CXX|CPP|LD|A)FLAGS|CC|CXX|ARCH|CROSS_COMPILE|O|KBUILD_.*"
    r"|CPATH|C(PLUS)?_INCLUDE_PATH|LIBRARY_PATH|CLASSPATH|PYTHONPATH|VERILATOR_ROOT"
)


@dataclass(frozen=True)
class Tool:
    """A program on the PATH, as an input: another version of it gives another artifact."""

    name: str

    def identity(self) -> str:
        path = shutil.which(self.name)
        if path is None:
            raise LabError(f"The program {self.name} is not installed.", "Run `vexlab setup`.")
        status = os.stat(path)
        return f"{self.name} {status.st_size} {status.st_mtime:.0f}"


@dataclass
class Job:
    """A build in progress. It leaves its results in `out`; `work` is deleted afterwards."""

    title: str
    out: Path
    locks: list[int] = field(default_factory=list)

    @property
    def work(self) -> Path:
        return self.out / "work"

    def run(
        self,
        *words: object,
        cwd: Path | None = None,
        env: Mapping[str, str] | None = None,
        remedy: str = DEFAULT_REMEDY,
    ) -> None:
        command = [str(word) for word in words]
        log = self.out / "build.log"
        inherited = {k: v for k, v in os.environ.items() if not _LEAKY_VARIABLES.fullmatch(k)}
        with log.open("a") as output:
            print("$", shlex.join(command), file=output, flush=True)
            start = output.tell()
            result = subprocess.run(
                command,
                cwd=cwd or self.work,
                env={**inherited, "LC_ALL": "C.UTF-8", **(env or {})},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                # If this process is killed, its children keep others out until they finish.
                pass_fds=self.locks,
                check=False,
            )
        if result.returncode != 0:
            said = log.read_bytes()[start:].decode(errors="replace").splitlines()
            tail = [line for line in said if not _NOISE.fullmatch(line)][-LOG_TAIL_LINES:]
            quoted = "".join(f"  {line}\n" for line in tail)
            raise LabError(f"{self.title} failed:\n{quoted}The whole log is {log}", remedy)

    @contextmanager
    def holding(self, folder: Path) -> Iterator[None]:
        """Keeps every other build out of `folder`."""
        folder.parent.mkdir(parents=True, exist_ok=True)
        with folder.with_name(folder.name + ".lock").open("w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                progress.say(f"{self.title}: waiting for another job that is building this")
                fcntl.flock(lock, fcntl.LOCK_EX)
            self.locks.append(lock.fileno())
            try:
                yield
            finally:
                self.locks.pop()


def files_under(folder: Path) -> dict[str, Path]:
    """Finds every source file below `folder`, and gives them by their relative names."""
    files = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return {str(path.relative_to(folder)): path for path in files if path.suffix != ".pyc"}


def digest(inputs: Sequence[object]) -> str:
    """Hashes inputs: an artifact by its name, any other path by its contents, the rest as text."""

    def parts(item: object) -> Iterator[bytes]:
        if isinstance(item, Tool):
            yield item.identity().encode()
        elif not isinstance(item, Path):
            yield str(item).encode()
        elif (item / ".complete").exists():
            yield item.name.encode()
        elif item.is_dir():
            for name, path in files_under(item).items():
                yield from (name.encode(), path.read_bytes())
        else:
            yield item.read_bytes()

    hashes = (hashlib.sha256(part).digest() for item in inputs for part in parts(item))
    return hashlib.sha256(b"".join(hashes)).hexdigest()[:20]


def artifact(
    name: str,
    title: str,
    inputs: Sequence[object],
    build: Callable[[Job], None],
    *,
    quiet: bool = False,
) -> Path:
    """Returns the folder that `build` fills, running it only if the cache lacks that folder."""
    folder = cache_root() / f"{name}-{digest([Path(inspect.getfile(build)), *inputs])}"
    complete = folder / ".complete"
    if journal := os.environ.get(JOURNAL_VARIABLE):
        with open(journal, "a") as file:
            print(folder.name, file=file)
    shared = os.environ.get(SHARED_VARIABLE)
    if shared and os.access(Path(shared, folder.name, complete.name), os.F_OK):
        return Path(shared, folder.name)
    if complete.exists():
        return folder

    _check_cache_root()
    job = Job(title, folder)
    with job.holding(folder), ExitStack() as announcement:
        if complete.exists():
            return folder
        if not quiet:
            announcement.enter_context(progress.step(title))
        if folder.exists():
            shutil.rmtree(folder)
        job.work.mkdir(parents=True)
        build(job)
        shutil.rmtree(job.work)
        complete.touch()
    return folder


def _check_cache_root() -> None:
    root = cache_root()
    remedy = "Set VEXLAB_CACHE to a folder that you can write, with a plain name."
    if not re.fullmatch(r"[\w@+./-]+", str(root)):
        raise LabError(f"Linux's makefiles cannot build in '{root}', because of its name.", remedy)
    try:
        root.mkdir(parents=True, exist_ok=True)
        (root / ".writable").touch()
    except OSError as error:
        raise LabError(f"The build cache {root} is unusable: {error.strerror}.", remedy) from error


def apply_patches(job: Job, series: Path, tree: Path) -> None:
    for patch in sorted(series.glob("*.patch")):
        job.run(
            *("patch", "-p1", "--fuzz=0", "--no-backup-if-mismatch", "--input", patch),
            cwd=tree,
            remedy=f"{patch.name} no longer fits its upstream source. Bring it up to date.",
        )
