"""Where a job runs: in a sandbox on this machine, or in one on a worker of a Dask cluster."""

import os
import threading
from abc import ABC, abstractmethod
from asyncio import CancelledError
from pathlib import Path
from typing import Any, Self

from vexlab.base.errors import LabError, MachineError
from vexlab.course.settings import Limits
from vexlab.grading.grader import Graded, Grader, GraderFault, Work
from vexlab.labs.results import OnCase, unshown


class Runner(ABC):
    """Threads may share one. Use it in a `with` statement."""

    # How many jobs it can run at once.
    places: int

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        return None

    @abstractmethod
    def run(self, grader: Grader, work: Work, on_case: OnCase = unshown) -> Graded | str:
        """Waits for one job. It gives text if the grader failed, by no fault of the work's."""


class _ThisMachine(Runner):
    def __init__(self, places: int | None = None) -> None:
        self.places = places or len(os.sched_getaffinity(0))

    def run(self, grader: Grader, work: Work, on_case: OnCase = unshown) -> Graded | str:
        try:
            return grader.grade(work, on_case)
        except (GraderFault, MachineError, OSError) as fault:
            return str(fault)


_remote_graders: dict[tuple[int, Limits, bool], Grader] = {}
_making_grader = threading.Lock()


def _on_a_worker(
    packed: bytes, limits: Limits, private: list[Path], serves: bool, work: Work
) -> Graded | str:
    """A worker needs vexlab and its tools, and shares no files with anyone."""
    try:
        with _making_grader:
            if (key := (hash(packed), limits, serves)) not in _remote_graders:
                _remote_graders[key] = Grader(packed, limits, private, serves)
        return _ThisMachine().run(_remote_graders[key], work)
    except LabError as error:
        return f"A worker cannot grade: {error}"


class _Cluster(Runner):
    """Tells of no single case, since a worker answers only once."""

    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError as error:
            remedy = "In the checkout, run `.venv/bin/pip install --editable '.[dask]'`."
            raise LabError("Grading on a cluster needs Dask.", remedy) from error
        dask: Any = distributed
        try:
            self._client = dask.Client(address, set_as_default=False)
        except (OSError, ValueError) as error:
            cause = f"No Dask scheduler answers at {address}."
            raise LabError(cause, "Check the address.") from error
        self.places = sum(self._client.nthreads().values())
        if not self.places:
            self._client.close()
            remedy = f"Start some with `dask worker {address}`."
            raise LabError(f"The Dask scheduler at {address} has no workers.", remedy)
        self._bundles: dict[str, Any] = {}
        self._sending = threading.Lock()

    def __exit__(self, *_error: object) -> None:
        self._client.close()

    def run(self, grader: Grader, work: Work, on_case: OnCase = unshown) -> Graded | str:
        with self._sending:
            # Scattered data would be lost with the worker that holds it, and a task is run again.
            if grader.sha256 not in self._bundles:
                self._bundles[grader.sha256] = self._client.submit(bytes, grader.packed)
        shared = (self._bundles[grader.sha256], grader.limits, grader.private, grader.serves)
        try:
            graded: Graded | str = self._client.submit(
                _on_a_worker, *shared, work, pure=False
            ).result()
        except (Exception, CancelledError):
            return "The cluster lost this job."
        return graded


def runner(workers: int | None = None, dask: str | None = None) -> Runner:
    return _Cluster(dask) if dask else _ThisMachine(workers)
