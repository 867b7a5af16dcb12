"""The kind of lab task in which a student writes the microcontroller's tokens."""

from pathlib import Path

from vexlab.base.errors import BootError, Mismatch
from vexlab.build import simulator
from vexlab.judge.onlooker import Onlooker
from vexlab.model.attacks import Attack
from vexlab.model.lab import Task
from vexlab.model.verdict import Verdict
from vexlab.systems.mcu import recipes
from vexlab.systems.mcu.guest import PROFILE
from vexlab.systems.mcu.trial import McuTrial
from vexlab.systems.tasks import TaskKind, WorkBuild, blaming_the_work


class McuBuild(WorkBuild):
    """The service, linked with a student's tokens. Every case runs it from reset."""

    def __init__(self, task: Task, work: Path) -> None:
        super().__init__(task, work)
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

    def case_program(self, source: Path, function: str) -> bytes:
        return recipes.own_attack(source, [f"-DCHOSEN={function}"]).read_bytes()

    def run_case(self, program: bytes, seed: int) -> None:
        trial = McuTrial(self.task.judged_attack(), program, self.defenses, seed, self._service)
        evidence = self._judged(trial).evidence
        if trial.status != 0:
            raise Mismatch(" ".join([f"{evidence.ending}.", *evidence.output.splitlines()[:1]]))

    def trial(
        self, attack: Attack, program: bytes, seed: int, onlooker: Onlooker | None = None
    ) -> Verdict:
        return self._judged(McuTrial(attack, program, self.defenses, seed, self._service), onlooker)


class McuTask(TaskKind):
    def compiler_options(self, task: Task) -> list[str]:
        return recipes.options()

    def compile(self, task: Task, source: Path) -> bytes:
        return recipes.compile_object(source)

    def build(self, task: Task, work: Path) -> McuBuild:
        return McuBuild(task, work)
