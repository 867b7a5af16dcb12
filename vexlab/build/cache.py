"""The content-addressed build cache.

An artifact is a folder named after a hash of everything that went into it, the recipe's own source
included. It counts only once its `.complete` file exists, so an interrupted build is simply redone.
A lock lets one process build it while others wait. Its files are listed with their sizes, and it is
built again if one is later missing or cut short.
"""

import fcntl
import hashlib
import inspect
import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from vexlab.base import listings, machine_faults, progress
from vexlab.base.errors import LabError, MachineError
from vexlab.base.paths import cache_root

# Silent, so that the end of a failed build's log is the error and not its siblings' progress.
MAKE = ("make", "--silent", f"--jobs={len(os.sched_getaffinity(0))}")
LOG_TAIL_LINES = 25
# For the grader: a file that lists each artifact asked for, and a second cache that is only read.
JOURNAL_VARIABLE, SHARED_VARIABLE = "VEXLAB_CACHE_JOURNAL", "VEXLAB_SHARED_CACHE"
# The time of an artifact's COMPLETE is when it was last used.
COMPLETE, LISTING = ".complete", ".listing"
# In a pack's cache, this file names the artifacts that came with the pack.
PACKED = "packed"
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
# An option may name a file of an artifact. Where the cache lies must not change any hash.
_PLACE_OF_AN_ARTIFACT = re.compile(r"/[^=,]*/(?=[\w-]+-[0-9a-f]{20}\b)")

# The artifacts whose files this process has checked, and those that its threads are building.
_checked: set[Path] = set()
_held: set[Path] = set()
_hashes: dict[tuple[int, ...], bytes] = {}
_SETTLED_SECONDS = 3


@dataclass(frozen=True)
class Tool:
    """A program on the PATH, as an input: another version of it gives another artifact."""

    name: str

    def identity(self) -> str:
        path = shutil.which(self.name)
        if path is None:
            raise MachineError(f"The program {self.name} is not installed.", "Run `vexlab setup`.")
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

    @property
    def log(self) -> Path:
        return self.out / "build.log"

    def run(
        self,
        *words: object,
        cwd: Path | None = None,
        env: Mapping[str, str] | None = None,
        remedy: str = DEFAULT_REMEDY,
    ) -> None:
        command = [str(word) for word in words]
        log = self.log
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
            machine_faults.require_survival(command[0], result.returncode, "\n".join(said))
            tail = [line for line in said if not _NOISE.fullmatch(line)][-LOG_TAIL_LINES:]
            quoted = "".join(f"  {line}\n" for line in tail)
            raise LabError(f"{self.title} failed:\n{quoted}The whole log is {log}", remedy)

    @contextmanager
    def holding(self, folder: Path) -> Iterator[None]:
        """Keeps every other build out of `folder`."""
        with opened_lock(folder) as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                if folder not in _held:
                    progress.say(f"{self.title}: waiting for another vexlab that is building this")
                fcntl.flock(lock, fcntl.LOCK_EX)
            self.locks.append(lock)
            _held.add(folder)
            try:
                yield
            finally:
                _held.discard(folder)
                self.locks.pop()


@contextmanager
def opened_lock(folder: Path) -> Iterator[int]:
    """Opens a folder's lock file only for reading, so that one which root left works too."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    lock = os.open(f"{folder}.lock", os.O_RDONLY | os.O_CREAT, 0o666)
    try:
        yield lock
    finally:
        os.close(lock)


def files_under(folder: Path) -> dict[str, Path]:
    """Finds every source file below `folder`, and gives them by their relative names."""
    start = len(str(folder)) + 1
    paths = (f"{place}/{name}" for place, _inner, names in os.walk(folder) for name in names)
    names = (path[start:] for path in paths if os.path.isfile(path) and not path.endswith(".pyc"))
    return {name: folder / name for name in sorted(names, key=lambda name: name.split("/"))}


def _hash_of(file: Path) -> bytes:
    """Reads a file only once while it stays as it is. Many recipes share their inputs."""
    status = os.stat(file)
    version = (status.st_dev, status.st_ino, status.st_size, status.st_ctime_ns)
    if version in _hashes:
        return _hashes[version]
    found = hashlib.sha256(file.read_bytes()).digest()
    # A file that has just been written may be written again with the same time.
    if time.time() - status.st_ctime > _SETTLED_SECONDS:
        _hashes[version] = found
    return found


def digest(inputs: Sequence[object]) -> str:
    """Hashes inputs: an artifact by name, other paths and bytes by contents, the rest as text."""

    def hash_of_text(text: str) -> bytes:
        return hashlib.sha256(text.encode()).digest()

    def hashes(item: object) -> Iterator[bytes]:
        if isinstance(item, Tool):
            yield hash_of_text(item.identity())
        elif isinstance(item, bytes):
            yield hashlib.sha256(item).digest()
        elif not isinstance(item, Path):
            yield hash_of_text(_PLACE_OF_AN_ARTIFACT.sub("", str(item)))
        elif os.path.exists(f"{item}/{COMPLETE}"):
            yield hash_of_text(item.name)
        elif item.is_dir():
            for name, path in files_under(item).items():
                yield from (hash_of_text(name), _hash_of(path))
        else:
            yield _hash_of(item)

    return hashlib.sha256(b"".join(one for item in inputs for one in hashes(item))).hexdigest()[:20]


def write_listing(folder: Path, listed: Path) -> None:
    (folder / LISTING).write_text(json.dumps(listings.of(listed)))


def matches_listing(folder: Path, listed: Path) -> bool:
    try:
        return listings.matches(listed, json.loads((folder / LISTING).read_text()))
    except (OSError, ValueError):
        return False


def is_whole(folder: Path) -> bool:
    """Tells whether an artifact can be used, and notes that it was wanted."""
    if not os.path.exists(folder / COMPLETE):
        return False
    if folder not in _checked:
        if not matches_listing(folder, folder):
            return False
        # A cache that can only be read is still of use.
        with suppress(OSError):
            os.utime(folder / COMPLETE)
        _checked.add(folder)
    return True


def remove(folder: Path) -> None:
    """Deletes an artifact. An interruption leaves nothing that counts as complete."""
    try:
        (folder / COMPLETE).unlink(missing_ok=True)
        shutil.rmtree(folder)
    except OSError as error:
        # rmtree names a file without its folder.
        raise OSError(error.errno, error.strerror, str(folder)) from error


def _fill(job: Job, build: Callable[[Job], None]) -> None:
    folder = job.out
    _checked.discard(folder)
    if folder.exists():
        remove(folder)
    machine_faults.require_room(folder.parent)
    job.work.mkdir(parents=True)
    build(job)
    # Not every tool reports that it could not write all of its output.
    machine_faults.require_room(folder)
    shutil.rmtree(job.work)
    write_listing(folder, folder)
    (folder / COMPLETE).touch()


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
    if journal := os.environ.get(JOURNAL_VARIABLE):
        with open(journal, "a") as file:
            print(folder.name, file=file)
    shared = os.environ.get(SHARED_VARIABLE)
    if shared and os.access(Path(shared, folder.name, COMPLETE), os.F_OK):
        return Path(shared, folder.name)
    if is_whole(folder):
        return folder

    _check_cache_root()
    job = Job(title, folder)
    try:
        with job.holding(folder), ExitStack() as announcement:
            if is_whole(folder):
                return folder
            if os.path.exists(folder / LISTING):
                progress.say(f"{folder} has lost or damaged files, so it is built again")
            if not quiet:
                announcement.enter_context(progress.step(title))
            _fill(job, build)
    except OSError as error:
        machine_faults.require_health()
        # A caller may know why a file that its own recipe expected is not there.
        if isinstance(error, FileNotFoundError):
            raise
        raise machine_faults.explained(error) from error
    return folder


def _check_cache_root() -> None:
    root = cache_root()
    remedy = "Set VEXLAB_CACHE to a folder that you can write, with a plain name."
    # A pack's labs run no makefile.
    if not re.fullmatch(r"[\w@+./-]+", str(root)) and not os.path.exists(root / PACKED):
        raise MachineError(
            f"Linux's makefiles cannot build in '{root}', because of its name.", remedy
        )
    try:
        root.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=root).close()
    except PermissionError as error:
        cause = f"The build cache {root} is unusable: {error.strerror}."
        raise MachineError(cause, machine_faults.explained(error).remedy) from error
    except OSError as error:
        machine_faults.require_health()
        raise MachineError(
            f"The build cache {root} is unusable: {error.strerror}.", remedy
        ) from error


def apply_patches(job: Job, series: Path, tree: Path) -> None:
    for patch in sorted(series.glob("*.patch")):
        job.run(
            *("patch", "-p1", "--fuzz=0", "--no-backup-if-mismatch", "--input", patch),
            cwd=tree,
            remedy=f"{patch.name} no longer fits its upstream source. Bring it up to date.",
        )
