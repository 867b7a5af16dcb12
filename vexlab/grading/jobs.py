"""Runs each distinct piece of work once. A finished job is a file, so a killed run resumes."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import asdict, astuple, dataclass
from pathlib import Path

from msgspec import structs

from vexlab.base import progress
from vexlab.base.errors import LabError
from vexlab.base.user_files import replace_user_file
from vexlab.grading import runners
from vexlab.grading.grader import Grader, Work
from vexlab.grading.runners import Runner
from vexlab.labs.results import TaskResult

# A result, or what went wrong with the grader.
Outcome = TaskResult | str
_SENT_TO_A_CLUSTER = 256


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


def _finished(
    runner: Runner, grader: Grader, store: Store, jobs: Sequence[GradingJob], at_once: int
) -> Iterator[tuple[GradingJob, Outcome]]:
    def attempt(job: GradingJob) -> Outcome:
        graded = runner.run(grader, store.work(job))
        return graded if isinstance(graded, str) else graded.result

    pool = ThreadPoolExecutor(at_once)
    try:
        futures = {pool.submit(attempt, job): job for job in jobs}
        for future in as_completed(futures):
            yield futures.pop(future), future.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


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
    with runners.runner(workers, dask if todo else None) as runner:
        # A cluster may grow, so it is sent more jobs than it has places for now.
        at_once = max(runner.places, _SENT_TO_A_CLUSTER) if dask else runner.places
        finished = _finished(runner, grader, store, todo, at_once)
        for count, (job, outcome) in enumerate(finished, start=1):
            outcomes[job] = outcome
            # A fault is not kept, so the next run tries again.
            if isinstance(outcome, TaskResult):
                replace_user_file(file_of(job), json.dumps(asdict(outcome)).encode())
            progress.say(f"graded {count} of {len(todo)}")
    return outcomes
