"""The kinds of lab task on the microcontroller: the service's tokens, or a file on its own."""

from collections.abc import Sequence
from pathlib import Path

from vexlab.base.errors import BootError, LabError, Mismatch
from vexlab.build import simulator
from vexlab.judge.onlooker import Onlooker
from vexlab.model.attacks import Attack
from vexlab.model.task import Task
from vexlab.model.verdict import Verdict
from vexlab.systems.mcu import recipes
from vexlab.systems.mcu.guest import PROFILE
from vexlab.systems.mcu.trial import McuTrial
from vexlab.systems.tasks import UNVIEWED, TaskKind, Viewing, WorkBuild, blaming_the_work


class McuBuild(WorkBuild):
    """The service, linked with a student's tokens. Every case runs it from reset."""

    system = "mcu"

    def __init__(self, task: Task, work: Path, viewing: Viewing) -> None:
        super().__init__(task, work, viewing)
        # Whatever fails before `blaming_the_work` is no fault of the student's.
        simulator.library(profile=PROFILE)
        recipes.service_image()
        with blaming_the_work():
            self._service = recipes.service_image_with(work)
        self._boot_error: BootError | None = None

    def start(self) -> None:
        """Raises the error of any case that did not boot, since a boot depends on its seed."""
        if self._boot_error:
            raise self._boot_error

    def _judged(self, trial: McuTrial, onlooker: Onlooker | None = None) -> Verdict:
        try:
            return trial.judge(onlooker)
        except BootError as error:
            self._boot_error = error
            raise

    def _trial(self, attack: Attack, program: bytes, seed: int) -> McuTrial:
        return McuTrial(attack, program, self.defenses, seed, self._service, self.viewing.waves)

    def _program(self, source: Path, options: Sequence[str]) -> Path:
        return recipes.own_attack(source, options)

    def run_case(self, program: bytes, seed: int) -> None:
        trial = self._trial(self.task.judged_attack(), program, seed)
        evidence = self._judged(trial).evidence
        if trial.status != 0:
            raise Mismatch(" ".join([f"{evidence.ending}.", *evidence.output.splitlines()[:1]]))

    def trial(
        self, attack: Attack, program: bytes, seed: int, onlooker: Onlooker | None = None
    ) -> Verdict:
        return self._judged(self._trial(attack, program, seed), onlooker)


class McuTask(TaskKind):
    def compiler_options(self, task: Task) -> list[str]:
        return recipes.options()

    def compile(self, task: Task, source: Path, debug: bool = False) -> bytes:
        return recipes.compile_object(source)

    def build(self, task: Task, work: Path, viewing: Viewing = UNVIEWED) -> WorkBuild:
        return McuBuild(task, work, viewing)


class BareBuild(WorkBuild):
    """Has no system. Each case links the work under a main() of its own, which runs in M-mode."""

    system = "mcu"

    def start(self) -> None:
        simulator.library(profile=PROFILE)

    def _no_service(self) -> LabError:
        return LabError(
            f"{self.task.file} is not part of the service, so no program runs beside it.",
            f"Run it with `vexlab lab check {self.task.name}`.",
        )

    def _program(self, source: Path, options: Sequence[str]) -> Path:
        raise self._no_service()

    def run_case(self, program: bytes, seed: int) -> None:
        raise self._no_service()

    def trial(
        self, attack: Attack, program: bytes, seed: int, onlooker: Onlooker | None = None
    ) -> Verdict:
        raise self._no_service()


class BareTask(McuTask):
    def build(self, task: Task, work: Path, viewing: Viewing = UNVIEWED) -> WorkBuild:
        build = BareBuild(task, work, viewing)
        build.start()
        return build
