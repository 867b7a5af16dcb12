"""What a lab's cases.py works with: the machine, built with the student's file in place."""

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from vexlab.base.errors import Mismatch
from vexlab.judge.onlooker import Onlooker
from vexlab.labs.alarms import AlarmWatch
from vexlab.model import attacks
from vexlab.model.attacks import Attack
from vexlab.model.explain import printable
from vexlab.model.verdict import Verdict
from vexlab.proofs import prover, rules
from vexlab.sim.directed import monitor
from vexlab.sim.directed.hart import Hart
from vexlab.sim.image_guest import ImageGuest
from vexlab.sim.machine import Machine
from vexlab.systems.linux.guest import LinuxGuest
from vexlab.systems.linux.tasks import LinuxBuild
from vexlab.systems.tasks import CASE_CYCLES, WorkBuild, expect_success


@dataclass(frozen=True)
class Case:
    group: str
    function: Callable[["Rig"], None]

    @property
    def description(self) -> str:
        return self.function.__doc__ or self.function.__name__


def allowed(function: Callable[["Rig"], None]) -> Case:
    """Marks what must go on working, and what a defense that denies everything would stop."""
    return Case("allowed", function)


def denied(function: Callable[["Rig"], None]) -> Case:
    """Marks what the starter lets through, at other addresses than the reference attack's."""
    return Case("denied", function)


def boundary(function: Callable[["Rig"], None]) -> Case:
    return Case("boundary", function)


def budget(function: Callable[["Rig"], None]) -> Case:
    """Marks a limit on a measured cost, which earns nothing until every other case passes."""
    return Case("budget", function)


def answer(function: Callable[["Rig"], None]) -> Case:
    """Marks one question of a worksheet."""
    return Case("answer", function)


def expect(actual: object, wanted: object, what: str) -> None:
    if isinstance(wanted, monitor.Trap) and not isinstance(actual, monitor.Trap):
        raise Mismatch(f"{what} was allowed, and should give {wanted!r}")
    if actual != wanted:
        raise Mismatch(f"{what} gave {actual!r}, and should give {wanted!r}")


class NeedsABoot(BaseException):
    """Puts a slow case off until the quick ones are done. No case's own `except` may catch it."""


class Rig:
    """For one case. A case fails by raising Mismatch, as `expect` and these methods do."""

    def __init__(self, build: WorkBuild, seed: str, may_boot: bool = True) -> None:
        self.random = random.Random(seed)
        self.work, self.folder = build.work, build.task.folder
        self._build, self._may_boot = build, may_boot
        # What the student is shown of a case that passes.
        self.measured = ""

    def within_budget(self, cycles: float, limit: int, what: str) -> None:
        self.measured = f"{what}: {cycles:,.0f} cycles"
        if cycles > limit:
            raise Mismatch(f"{self.measured}, which is over the budget of {limit:,}")

    def _needs_a_boot(self) -> None:
        if not self._may_boot:
            raise NeedsABoot

    @property
    def _linux(self) -> LinuxBuild:
        assert isinstance(self._build, LinuxBuild)
        return self._build

    @contextmanager
    def hart(self) -> Iterator[Hart]:
        with ImageGuest(Machine(self._linux.images.simulator), monitor.program().symbols) as guest:
            yield Hart(guest.machine)

    def guest(self) -> LinuxGuest:
        self._needs_a_boot()
        return self._linux.guest(self.random.getrandbits(32))

    def program(self, function: str) -> bytes:
        """Compiles the task's own programs if they have this function, and else the lab's."""
        own, *others = self._build.task.case_programs
        source = own if not others or f" {function}(" in own.read_text() else others[0]
        return self._build.case_program(source, function)

    def command_succeeds(self, command: Sequence[str]) -> None:
        with self.guest() as guest:
            expect_success(guest.run(command, limit=CASE_CYCLES), guest)

    def linux_runs_a_pipeline(self) -> None:
        self.command_succeeds(["sh", "-c", "echo alive | grep -q alive"])

    def program_succeeds(self, function: str) -> None:
        """Runs that function of the lab's cases.c, on the student's shadow stack, if any."""
        self._needs_a_boot()
        self._build.run_case(self.program(function), self.random.getrandbits(32))

    def trial(
        self, function: str, attack: str | None = None, onlooker: Onlooker | None = None
    ) -> Verdict:
        """Judges that function of cases.c as the task's attack, or as another."""
        self._needs_a_boot()
        chosen = attacks.find(attack) if attack else self._build.task.judged_attack()
        seed = self.random.getrandbits(32)
        return self._judged(chosen, self.program(function), seed, onlooker)

    def _judged(
        self, attack: Attack, program: bytes, seed: int, onlooker: Onlooker | None
    ) -> Verdict:
        return self._build.trial(attack, program, seed, onlooker)

    def variant_misses(self, function: str, attack: str | None = None) -> None:
        """Fails if that function brings about the goal's effect, whatever alarm follows."""
        if self.trial(function, attack).compromised:
            raise Mismatch(f"{function}() in reading/cases.c reached the attack's goal")

    def alarm_comes_first(self, alarm: str, function: str, attack: str | None = None) -> None:
        """Fails unless the kernel calls `alarm` before the goal, and before damage_done()."""
        watch = AlarmWatch(alarm)
        verdict = self.trial(function, attack, watch)
        said = printable(verdict.evidence.panic).splitlines()[:1]
        watch.expect_in_time(". ".join([verdict.evidence.ending, *said]), verdict.compromised)

    def core_obeys(self, *rule_names: str) -> None:
        """Proves these rules of cores/proofs of the student's core, for all inputs."""
        try:
            found = prover.faults(self.work, [rules.find(name) for name in rule_names])
        except prover.UnprovableError as error:
            raise Mismatch(f"{error.cause} {error.remedy}") from error
        if found:
            raise Mismatch(next(iter(found.values())))
