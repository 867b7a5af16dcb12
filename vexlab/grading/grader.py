"""Grades one file against one bundle, in the sandbox."""

import hashlib
import io
import json
import os
import re
import shutil
import sys
import sysconfig
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from vexlab.base import machine_faults, prebuilt, prerequisites, private_tools
from vexlab.base.errors import LabError
from vexlab.base.paths import PACKAGE, SOURCES, cache_root
from vexlab.build import cache
from vexlab.build.cache import Job, Tool, artifact
from vexlab.course.settings import Limits
from vexlab.grading import isolation, sandbox
from vexlab.grading.handed_out import HandedOut
from vexlab.grading.isolation import View
from vexlab.labs import catalog, worker
from vexlab.labs.results import TaskResult
from vexlab.labs.workspace import as_text
from vexlab.model.explain import printable

MAX_COMPILED_BYTES = 16 << 20
MAX_COMPLAINT_BYTES = 8 << 10
# The judge's work is bounded by cycles, so these only catch its own faults.
_JUDGE_LIMITS = Limits(seconds=3600, memory_mb=8192, output_mb=2048, processes=2048)
_WORKER = (sys.executable, "-P", "-B", "-m", "vexlab.labs.worker")
_WITH_SOLUTIONS = ("cores", "exploits", "labs", "os", "tests", ".git", prebuilt.PREBUILT)
# Even an editable installation has a copy of the sources, inside the Python that a sandbox needs.
_INSTALLED_SOURCES = Path(sysconfig.get_path("purelib"), PACKAGE.name, "sources")


class GraderFault(Exception):
    """Not the student's doing, and so never a zero."""


@dataclass(frozen=True)
class Work:
    task: str
    # None stands for the starter.
    text: bytes | None
    seeds: tuple[int, ...] = ()
    with_report: bool = False


@dataclass(frozen=True)
class Graded:
    result: TaskResult
    report: str = ""


def _unpacked(packed: bytes) -> Path:
    def build(job: Job) -> None:
        try:
            with zipfile.ZipFile(io.BytesIO(packed)) as archive:
                archive.extractall(job.work)
        except zipfile.BadZipFile as error:
            raise LabError(
                f"The bundle is damaged ({error}).", "Restore it, or export it with --refresh."
            ) from error
        (folder,) = job.work.iterdir()
        folder.rename(job.out / "tree")
        job.run(sys.executable, "-m", "compileall", "-q", job.out / "tree" / PACKAGE.name)
        # Each stage that may read these gets a copy of its own.
        (job.out / "tree" / prebuilt.PREBUILT / prebuilt.REFERENCE).rename(
            job.out / prebuilt.REFERENCE
        )
        (job.out / prebuilt.REFERENCE).chmod(0o700)

    return artifact("bundle", "Unpacking the bundle", [hashlib.sha256(packed).hexdigest()], build)


@contextmanager
def _scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="vexlab-", ignore_cleanup_errors=True) as folder:
        yield Path(folder).resolve()


def _is_usable(folder: Path) -> bool:
    """An older bundle's tool lists no files, so it can only be asked whether it finished."""
    if os.path.exists(folder / cache.LISTING):
        return cache.is_whole(folder)
    with suppress(OSError):
        os.utime(folder / cache.COMPLETE)
    return os.path.exists(folder / cache.COMPLETE)


def _log_tail(scratch: Path) -> str:
    log = sandbox.read_output(scratch / sandbox.LOG, 1 << 20) or b""
    return printable(log.decode(errors="replace"))[-2000:].strip()


class Grader:
    """`private` names files and folders that no submission may read. Threads may share one."""

    def __init__(self, packed: bytes, limits: Limits, private: Sequence[Path] = ()) -> None:
        self.packed, self.limits, self.private = packed, limits, list(private)
        self.sha256 = hashlib.sha256(packed).hexdigest()
        with _scratch() as scratch:
            self.isolation = isolation.choose(scratch)
        folder = _unpacked(packed)
        self._tree, self._reference = folder / "tree", folder / prebuilt.REFERENCE
        self.index = json.loads((self._tree / prebuilt.INDEX).read_text())
        if self.index["format"] > prebuilt.FORMAT:
            raise LabError("A newer vexlab made this course's bundle.", "Upgrade this one.")
        self.lab = catalog.load(self._tree / "labs" / self.index["lab"] / "lab.toml")
        self.handed_out = HandedOut(self.lab, self._tree, self.index["files"])
        solutions = [_INSTALLED_SOURCES, *(SOURCES / name for name in _WITH_SOLUTIONS)]
        self._hidden = [*private, self._reference, *solutions]

    def _environment(self, reference: Path) -> dict[str, str]:
        return {"PYTHONPATH": str(self._tree), prebuilt.REFERENCE_VARIABLE: str(reference)}

    def needs(self, task: str) -> dict[str, list[str]]:
        """The artifacts that each stage uses, found and built by trying it on trusted work."""

        def build(job: Job) -> None:
            (job.work / worker.REQUEST).write_text(json.dumps({"task": task, "seeds": [1]}))
            for stage, trial in (("compile", "compile"), ("judge", "judge-reference")):
                (job.out / stage).touch()
                journal = {cache.JOURNAL_VARIABLE: str(job.out / stage)}
                job.run(*_WORKER, trial, env=self._environment(self._reference) | journal)

        def listed(folder: Path) -> dict[str, list[str]]:
            return {s: sorted(set((folder / s).read_text().split())) for s in ("compile", "judge")}

        inputs = [
            self.sha256,
            task,
            sys.prefix,
            *(Tool(need.program) for need in prerequisites.FOR_THE_LAB),
        ]
        title = f"Building what the {task} task needs"
        folder = artifact("needs", title, inputs, build)
        names = (name for stage in listed(folder).values() for name in stage)
        if not all(_is_usable(cache_root() / name) for name in names):
            (folder / cache.COMPLETE).unlink(missing_ok=True)
            folder = artifact("needs", title, inputs, build)
        return listed(folder)

    def _run(self, stage: str, work: Work, scratch: Path, limits: Limits) -> int:
        request = {"task": work.task, "seeds": work.seeds, "report": work.with_report}
        (scratch / worker.REQUEST).write_text(json.dumps(request))
        if work.text is not None:
            # An older bundle reads only UTF-8.
            (scratch / worker.WORK).write_text(as_text(work.text), encoding="utf-8")
        artifacts = [cache_root() / name for name in self.needs(work.task)[stage]]
        shared = cache_root()
        if not self.isolation.hides_folders:
            # The job would take an artifact that it may not read for one that it need not build.
            (shared := scratch / "shared").mkdir()
            for folder in artifacts:
                (shared / folder.name).symlink_to(folder)
        env = self._environment(scratch / prebuilt.REFERENCE) | {
            "PATH": os.environ["PATH"],
            "LC_ALL": "C.UTF-8",
            "HOME": str(scratch),
            "TMPDIR": str(scratch),
            "VEXLAB_CACHE": str(scratch / "cache"),
            cache.SHARED_VARIABLE: str(shared),
        }
        if root := private_tools.in_use():
            env[private_tools.VARIABLE] = str(root)
        view = View([self._tree, *artifacts], self._hidden, scratch)
        return sandbox.run(self.isolation, view, limits, [*_WORKER, stage], env)

    def _compile(self, work: Work) -> tuple[str, bytes]:
        """The name and contents of the file for the judge: compiled work, or why there is none."""
        with _scratch() as scratch:
            try:
                if self._run("compile", work, scratch, self.limits) == worker.MACHINE_FAULT:
                    raise GraderFault(_log_tail(scratch))
                compiled = sandbox.read_output(scratch / worker.COMPILED, MAX_COMPILED_BYTES)
                if compiled is not None:
                    return worker.COMPILED, compiled
                said = sandbox.read_output(scratch / worker.COMPLAINT, MAX_COMPLAINT_BYTES)
                text = (said or b"").decode(errors="replace")
                sandbox.check_messages(text, self.limits)
            except sandbox.Exceeded as limit:
                return worker.COMPLAINT, f"Building it reached {limit}.".encode()
            machine_faults.require_health()
            text = text or f"Building it ended early.\n{_log_tail(scratch)}"
            return worker.COMPLAINT, printable(self._without_places(text, scratch)).encode()

    def _without_places(self, text: str, scratch: Path) -> str:
        """The grader's folders and logs mean nothing to a student, and differ from run to run."""
        text = re.sub(r"\n(The whole log is|All of it is in) /\S+", "", text)
        places = rf"{re.escape(str(self._tree))}/|{re.escape(str(scratch))}/([\w.-]+/)*"
        return re.sub(places, "", text)

    def _judge(self, work: Work, name: str, contents: bytes) -> Graded:
        with _scratch() as scratch:
            (scratch / name).write_bytes(contents)
            shutil.copytree(self._reference, scratch / prebuilt.REFERENCE)
            try:
                status = self._run("judge", work, scratch, _JUDGE_LIMITS)
            except sandbox.Exceeded as limit:
                raise GraderFault(f"The judge reached {limit}.") from limit
            if status != 0 or not (scratch / worker.RESULT).exists():
                raise GraderFault(f"The judge ended with status {status}.\n{_log_tail(scratch)}")
            result = TaskResult.from_json(json.loads((scratch / worker.RESULT).read_text()))
            result.trouble = self._without_places(result.trouble, scratch)
            result.look_at = self._without_places(result.look_at, scratch)
            return Graded(result, (scratch / worker.REPORT).read_text() if work.with_report else "")

    def _prove_that_the_starter_builds(self, work: Work, and_links: bool) -> None:
        """A full disk or a broken compiler looks like a student's error, until ours fails too."""
        control = replace(work, text=None, with_report=False)
        name, contents = self._compile(control)
        if name == worker.COMPLAINT:
            raise GraderFault(f"Even the starter does not build here. {contents.decode()}")
        if and_links and not (result := self._judge(control, name, contents).result).items:
            raise GraderFault(f"Even the starter does not build here. {result.trouble}")

    def grade(self, work: Work) -> Graded:
        name, contents = self._compile(work)
        graded = self._judge(work, name, contents)
        if not graded.result.items:
            self._prove_that_the_starter_builds(work, and_links=name == worker.COMPILED)
        return graded
