"""Runs each distinct piece of work once. A finished job is a file, so a killed run resumes."""

import hashlib
import json
import os
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import asdict, astuple, dataclass
from pathlib import Path
from typing import Any

from msgspec import structs

from vexlab.base import progress
from vexlab.base.errors import LabError, MachineError
from vexlab.base.user_files import replace_user_file
from vexlab.course.settings import Limits
from vexlab.grading.grader import Grader, GraderFault, Work
from vexlab.labs.results import TaskResult

# A result, or what went wrong with the grader.
Outcome = TaskResult | str


@dataclass(frozen=True)
class GradingJob:
    task: str
    sha256: str
    seeds: tuple[int, ...]


class Store:
    """The folder of one lab's results keeps each file that was handed in, by its hash."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def keep(self, contents: bytes) -> str:
        name = hashlib.sha256(contents).hexdigest()
        if not (self.folder / "work" / name).exists():
            replace_user_file(self.folder / "work" / name, contents)
        return name

    def read(self, sha256: str) -> bytes:
        path = self.folder / "work" / sha256
        if not path.exists():
            raise LabError(
                f"{path} is missing, and holds a file that was handed in.",
                "Grade the whole download again, with --fresh.",
            )
        return path.read_bytes()

    def work(self, job: GradingJob, with_report: bool = False) -> Work:
        return Work(job.task, self.read(job.sha256), job.seeds, with_report)


def attempt(grader: Grader, work: Work) -> Outcome:
    try:
        return grader.grade(work).result
    except (GraderFault, MachineError, OSError) as fault:
        return str(fault)


def _on_this_machine(
    grader: Grader, store: Store, jobs: Sequence[GradingJob], workers: int | None
) -> Iterator[tuple[GradingJob, Outcome]]:
    pool = ThreadPoolExecutor(workers or len(os.sched_getaffinity(0)))
    try:
        futures = {pool.submit(lambda j: attempt(grader, store.work(j)), job): job for job in jobs}
        for future in as_completed(futures):
            yield futures.pop(future), future.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


_remote_graders: dict[tuple[int, Limits], Grader] = {}
_making_grader = threading.Lock()


def _on_a_worker(packed: bytes, limits: Limits, private: list[Path], work: Work) -> Outcome:
    """A worker needs vexlab and its tools, and shares no files with anyone."""
    try:
        with _making_grader:
            if (hash(packed), limits) not in _remote_graders:
                _remote_graders[hash(packed), limits] = Grader(packed, limits, private)
        return attempt(_remote_graders[hash(packed), limits], work)
    except LabError as error:
        return f"A worker cannot grade: {error}"


def _on_dask(
    grader: Grader, store: Store, jobs: Sequence[GradingJob], address: str
) -> Iterator[tuple[GradingJob, Outcome]]:
    try:
        import distributed
    except ImportError as error:
        remedy = "In the checkout, run `.venv/bin/pip install --editable '.[dask]'`."
        raise LabError("Grading on a cluster needs Dask.", remedy) from error
    dask: Any = distributed
    try:
        client = dask.Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise LabError(f"No Dask scheduler answers at {address}.", "Check the address.") from error
    with client:
        if not client.nthreads():
            remedy = f"Start some with `dask worker {address}`."
            raise LabError(f"The Dask scheduler at {address} has no workers.", remedy)
        # Scattered data would be lost with the one worker that holds it, and a task is run again.
        packed = client.submit(bytes, grader.packed)
        shared = (packed, grader.limits, grader.private)
        futures = {client.submit(_on_a_worker, *shared, store.work(j), pure=False): j for j in jobs}
        for future in dask.as_completed(futures, loop=client.loop):
            failed = future.status != "finished"
            yield futures[future], "The cluster lost this job." if failed else future.result()


def run(
    grader: Grader,
    store: Store,
    jobs: set[GradingJob],
    workers: int | None = None,
    dask: str | None = None,
) -> dict[GradingJob, Outcome]:
    versions = {task: grader.needs(task) for task in sorted({job.task for job in jobs})}

    def file_of(job: GradingJob) -> Path:
        inputs = json.dumps(
            [grader.sha256, structs.astuple(grader.limits), versions[job.task], astuple(job)]
        )
        return store.folder / "jobs" / f"{hashlib.sha256(inputs.encode()).hexdigest()}.json"

    outcomes: dict[GradingJob, Outcome] = {
        job: TaskResult.from_json(json.loads(file_of(job).read_text()))
        for job in jobs
        if file_of(job).exists()
    }
    todo = sorted(jobs - outcomes.keys(), key=astuple)
    progress.say(f"{len(todo)} to grade, and {len(outcomes)} graded before")
    if dask and todo:
        finished = _on_dask(grader, store, todo, dask)
    else:
        finished = _on_this_machine(grader, store, todo, workers)
    for count, (job, outcome) in enumerate(finished, start=1):
        outcomes[job] = outcome
        # A fault is not kept, so the next run tries again.
        if isinstance(outcome, TaskResult):
            replace_user_file(file_of(job), json.dumps(asdict(outcome)).encode())
        progress.say(f"graded {count} of {len(todo)}")
    return outcomes
