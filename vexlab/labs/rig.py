"""What a lab's cases.py works with: the machine, built with the student's file in place."""

import random
import shutil
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from vexlab import attacks
from vexlab.build import boot, core, hosts, kernel, programs, shadow_stack, simulator
from vexlab.defenses import Defenses
from vexlab.directed.hart import Hart, Mismatch
from vexlab.guest import Guest, Result
from vexlab.judge.trial import judge
from vexlab.judge.verdict import Outcome, Verdict
from vexlab.labs.catalog import Task
from vexlab.machine import Machine

CASE_CYCLES = 12_000_000
_TREES = {"core": core.CORES, "kernel": kernel.LINUX, "runtime": shadow_stack.FOLDER}


@dataclass(frozen=True)
class Case:
    group: str
    function: Callable[["Rig"], None]

    @property
    def description(self) -> str:
        return self.function.__doc__ or self.function.__name__


def allowed(function: Callable[["Rig"], None]) -> Case:
    """Something that must go on working, and that a defense which denies everything would stop."""
    return Case("allowed", function)


def denied(function: Callable[["Rig"], None]) -> Case:
    """Something that the starter lets through, at other addresses than the reference attack's."""
    return Case("denied", function)


def boundary(function: Callable[["Rig"], None]) -> Case:
    return Case("boundary", function)


def answer(function: Callable[["Rig"], None]) -> Case:
    """One question of a worksheet."""
    return Case("answer", function)


def expect(actual: object, wanted: object, what: str) -> None:
    if actual != wanted:
        raise Mismatch(f"{what} gave {actual!r}, and should give {wanted!r}")


class Build:
    """The system with one file replaced. `scratch` must last as long as this does."""

    def __init__(self, task: Task, work: Path, scratch: Path) -> None:
        self.task, self.work = task, work
        self.images, self.runtime = boot.images(), shadow_stack.FOLDER
        self._booting = threading.Lock()
        self._booted: boot.System | boot.BootError | None = None
        if task.kind not in _TREES:
            return

        copy = shutil.copytree(_TREES[task.kind], scratch / "sources")
        shutil.copyfile(work, copy / task.reference.relative_to(_TREES[task.kind]))
        if task.kind == "core":
            library = simulator.library(core.verilog(cores=copy))
            self.images = replace(self.images, simulator=library)
        elif task.kind == "kernel":
            self.images = replace(self.images, kernel=kernel.linux(sources=copy))
        else:
            self.runtime = copy
            shadow_stack.compiler("key", copy)

    def system(self) -> boot.System:
        """A boot that fails is tried only once."""
        with self._booting:
            if self._booted is None:
                try:
                    self._booted = boot.system(Defenses.parse(self.task.defenses), self.images)
                except boot.BootError as error:
                    self._booted = error
        if isinstance(self._booted, boot.BootError):
            raise self._booted
        return self._booted

    def trial(self, attack: attacks.Attack, program: bytes, seed: int) -> Verdict:
        system = self.system()
        host = hosts.program(attack.host, system.defenses, self.runtime) if attack.host else None
        return judge(attack, program, system, seed, host=host)


class Rig:
    """For one case. A case fails by raising Mismatch, as `expect` and these methods do."""

    def __init__(self, build: Build, seed: str) -> None:
        self.random = random.Random(seed)
        self.work = build.work
        self._build = build

    @contextmanager
    def hart(self) -> Iterator[Hart]:
        with Machine(self._build.images.simulator) as machine:
            yield Hart(machine)

    def guest(self) -> Guest:
        return Guest(self._build.system(), self.random.getrandbits(32))

    def _program(self, function: str, compiler: Path | None = None) -> bytes:
        sources = [self._build.task.folder / "cases.c", *attacks.LIBRARY]
        options = [*attacks.LIBRARY_OPTIONS, f"-DCHOSEN={function}"]
        return programs.own_program(sources, options, compiler).read_bytes()

    @staticmethod
    def _expect_success(result: Result, guest: Guest) -> None:
        if result.status != 0:
            ending = result.ending.value + (
                f" with status {result.status}" if result.status else ""
            )
            said = result.stderr.decode(errors="replace") + guest.console()
            raise Mismatch(" ".join([f"{ending}.", *said.splitlines()[:2]]))

    def command_succeeds(self, command: Sequence[str]) -> None:
        with self.guest() as guest:
            self._expect_success(guest.run(command, limit=CASE_CYCLES), guest)

    def linux_runs_a_pipeline(self) -> None:
        self.command_succeeds(["sh", "-c", "echo alive | grep -q alive"])

    def program_succeeds(self, function: str) -> None:
        """Runs that function of the lab's cases.c, on the student's shadow stack, if any."""
        is_runtime = self._build.task.kind == "runtime"
        compiler = shadow_stack.compiler("key", self._build.runtime) if is_runtime else None
        with self.guest() as guest:
            result = guest.run_program(self._program(function, compiler), limit=CASE_CYCLES)
            self._expect_success(result, guest)

    def variant_misses(self, function: str) -> None:
        """Judges that function of cases.c as the task's attack."""
        attack, seed = self._build.task.judged_attack(), self.random.getrandbits(32)
        if self._build.trial(attack, self._program(function), seed).outcome is Outcome.SUCCEEDED:
            raise Mismatch(f"{function}() in the lab's cases.c reached the attack's goal")
