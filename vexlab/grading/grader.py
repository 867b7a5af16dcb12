"""Grades one file against one bundle, in the sandbox."""

import hashlib
import json
import os
import re
import shutil
import sys
import sysconfig
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from vexlab.base import machine_faults, prebuilt, prerequisites, private_tools
from vexlab.base.errors import LabError
from vexlab.base.paths import PACKAGE, SOURCES, cache_root
from vexlab.build import cache
from vexlab.build.cache import Job, Tool, artifact
from vexlab.course.settings import Limits
from vexlab.grading import bundle_trees, isolation, sandbox
from vexlab.grading.bundle_trees import WORKER
from vexlab.grading.handed_out import HandedOut
from vexlab.grading.isolation import View
from vexlab.labs import catalog, worker
from vexlab.labs.results import Item, OnCase, TaskResult, unshown
from vexlab.labs.workspace import as_text
from vexlab.model.explain import printable

MAX_COMPILED_BYTES = 16 << 20
MAX_COMPLAINT_BYTES = 8 << 10
CONSOLE_SECONDS = 180
# The judge's work is bounded by cycles, so these only catch its own faults.
_JUDGE_LIMITS = Limits(seconds=3600, memory_mb=8192, output_mb=2048, processes=2048)
_CONSOLE_LIMITS = Limits(seconds=CONSOLE_SECONDS)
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
    """`private` names files and folders that no submission may read. Threads may share one.

    One that `serves` a class also keeps the solutions of earlier labs from the compiler.
    """

    def __init__(
        self, packed: bytes, limits: Limits, private: Sequence[Path] = (), serves: bool = False
    ) -> None:
        self.packed, self.limits, self.private, self.serves = packed, limits, list(private), serves
        self.sha256 = hashlib.sha256(packed).hexdigest()
        with _scratch() as scratch:
            self.isolation = isolation.choose(scratch)
        self.tree, self._reference = bundle_trees.unpacked(packed)
        self.index = json.loads((self.tree / prebuilt.INDEX).read_text())
        if self.index["format"] > prebuilt.FORMAT:
            raise LabError("A newer vexlab made this course's bundle.", "Upgrade this one.")
        self.lab = catalog.load(self.tree / "labs" / self.index["lab"] / "lab.toml")
        self.handed_out = HandedOut(self.lab, self.tree, self.index["files"])
        solutions = [_INSTALLED_SOURCES, *(SOURCES / name for name in _WITH_SOLUTIONS)]
        self._hidden = [*private, self._reference, *solutions]
        self._trees = {"compile": self.tree, "judge": self.tree}
        if serves:
            if not (self.tree / PACKAGE.name / "web").exists():
                raise LabError(
                    f"The bundle of {self.lab.name} was made by a vexlab that had no server.",
                    f"Run `vexlab export {self.lab.name} --refresh`.",
                )
            self._trees["compile"] = bundle_trees.without_earlier_solutions(self.tree)

    def _environment(self, stage: str, reference: Path) -> dict[str, str]:
        return {"PYTHONPATH": str(self._trees[stage]), prebuilt.REFERENCE_VARIABLE: str(reference)}

    def needs(self, task: str) -> dict[str, list[str]]:
        """The artifacts that each stage uses, found and built by trying it on trusted work."""

        def build(job: Job) -> None:
            (job.work / worker.REQUEST).write_text(json.dumps({"task": task, "seeds": [1]}))
            for stage, trial in (("compile", "compile"), ("judge", "judge-reference")):
                (job.out / stage).touch()
                journal = {cache.JOURNAL_VARIABLE: str(job.out / stage)}
                job.run(*WORKER, trial, env=self._environment(stage, self._reference) | journal)

        def listed(folder: Path) -> dict[str, list[str]]:
            return {s: sorted(set((folder / s).read_text().split())) for s in ("compile", "judge")}

        inputs = [
            self.sha256,
            task,
            sys.prefix,
            self._trees["compile"].parent,
            *(Tool(need.program) for need in prerequisites.FOR_THE_LAB),
        ]
        title = f"Building what the {task} task needs"
        folder = artifact("needs", title, inputs, build)
        names = (name for stage in listed(folder).values() for name in stage)
        if not all(_is_usable(cache_root() / name) for name in names):
            (folder / cache.COMPLETE).unlink(missing_ok=True)
            folder = artifact("needs", title, inputs, build)
        return listed(folder)

    def _run(
        self,
        stage: str,
        work: Work,
        scratch: Path,
        limits: Limits,
        on_poll: Callable[[], object] = sandbox.unwatched,
    ) -> int:
        request = {"task": work.task, "seeds": work.seeds, "report": work.with_report}
        (scratch / worker.REQUEST).write_text(json.dumps(request))
        if work.text is not None:
            # An older bundle reads only UTF-8.
            (scratch / worker.WORK).write_text(as_text(work.text), encoding="utf-8")
        artifacts = [cache_root() / name for name in self.needs(work.task)[stage]]
        view, env = self._surroundings(stage, artifacts, scratch)
        return sandbox.run(self.isolation, view, limits, [*WORKER, stage], env, on_poll)

    def _surroundings(
        self, stage: str, artifacts: list[Path], scratch: Path
    ) -> tuple[View, dict[str, str]]:
        shared = cache_root()
        if not self.isolation.hides_folders:
            # The job would take an artifact that it may not read for one that it need not build.
            (shared := scratch / "shared").mkdir()
            for folder in artifacts:
                (shared / folder.name).symlink_to(folder)
        env = self._environment(stage, scratch / prebuilt.REFERENCE) | {
            "PATH": os.environ["PATH"],
            "LC_ALL": "C.UTF-8",
            "HOME": str(scratch),
            "TMPDIR": str(scratch),
            "VEXLAB_CACHE": str(scratch / "cache"),
            cache.SHARED_VARIABLE: str(shared),
        }
        if root := private_tools.in_use():
            env[private_tools.VARIABLE] = str(root)
        return View([self._trees[stage], *artifacts], self._hidden, scratch), env

    def _compile(self, work: Work) -> dict[str, bytes]:
        """Gives the files for the judge, by name: compiled work, or why there is none."""
        with _scratch() as scratch:
            try:
                if self._run("compile", work, scratch, self.limits) == worker.MACHINE_FAULT:
                    raise GraderFault(_log_tail(scratch))
                names = (worker.COMPILED, worker.WITH_SYMBOLS)
                found = {n: sandbox.read_output(scratch / n, MAX_COMPILED_BYTES) for n in names}
                if found[worker.COMPILED] is not None:
                    return {name: made for name, made in found.items() if made is not None}
                said = sandbox.read_output(scratch / worker.COMPLAINT, MAX_COMPLAINT_BYTES)
                text = (said or b"").decode(errors="replace")
                sandbox.check_messages(text, self.limits)
            except sandbox.Exceeded as limit:
                return {worker.COMPLAINT: f"Building it reached {limit}.".encode()}
            machine_faults.require_health()
            text = text or f"Building it ended early.\n{_log_tail(scratch)}"
            return {worker.COMPLAINT: printable(self._without_places(text, scratch)).encode()}

    def _without_places(self, text: str, scratch: Path) -> str:
        """The grader's folders and logs mean nothing to a student, and differ from run to run."""
        text = re.sub(r"\n(The whole log is|All of it is in) /\S+", "", text)
        trees = "|".join(re.escape(f"{tree}/") for tree in self._trees.values())
        places = rf"{trees}|{re.escape(str(scratch))}/([\w.-]+/)*"
        return re.sub(places, "", text)

    def _judge(self, work: Work, files: dict[str, bytes], on_case: OnCase = unshown) -> Graded:
        told = 0

        def tell_of_new_cases() -> None:
            nonlocal told
            noted = sandbox.read_output(scratch / worker.CASES, MAX_COMPILED_BYTES) or b""
            for line in noted.split(b"\n")[told:-1]:
                on_case(Item(**json.loads(line)))
                told += 1

        with _scratch() as scratch:
            for name, contents in files.items():
                (scratch / name).write_bytes(contents)
            shutil.copytree(self._reference, scratch / prebuilt.REFERENCE)
            try:
                status = self._run("judge", work, scratch, _JUDGE_LIMITS, tell_of_new_cases)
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
        files = self._compile(control)
        if complaint := files.get(worker.COMPLAINT):
            raise GraderFault(f"Even the starter does not build here. {complaint.decode()}")
        if and_links and not (result := self._judge(control, files).result).items:
            raise GraderFault(f"Even the starter does not build here. {result.trouble}")

    def grade(self, work: Work, on_case: OnCase = unshown) -> Graded:
        files = self._compile(work)
        graded = self._judge(work, files, on_case)
        if not graded.result.items:
            self._prove_that_the_starter_builds(work, and_links=worker.COMPILED in files)
        return graded

    @property
    def environment_without_solutions(self) -> dict[str, str]:
        """Has the variables with which a process uses the compiler's copy of the bundle."""
        return self._environment("compile", Path(os.devnull)) | {"PYTHONDONTWRITEBYTECODE": "1"}

    def console(self, words: Sequence[str], terminal: int, on_poll: Callable[[], object]) -> None:
        """Runs `vexlab WORDS` on a terminal, in the sandbox, until it ends or `on_poll` raises.

        The caller must see to it that the words name no file and none of a student's work.
        """
        stages = (used for task in self.lab.tasks for used in self.needs(task.name).values())
        artifacts = sorted({cache_root() / name for used in stages for name in used})
        command = [*WORKER[:-1], PACKAGE.name, *words]
        with _scratch() as scratch:
            shutil.copytree(self._reference, scratch / prebuilt.REFERENCE)
            view, env = self._surroundings("judge", artifacts, scratch)
            sandbox.run(self.isolation, view, _CONSOLE_LIMITS, command, env, on_poll, terminal)
