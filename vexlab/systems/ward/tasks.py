"""The kind of lab task in which a student writes one file of the ward kernel."""

from collections.abc import Sequence
from pathlib import Path

from vexlab.build import libc
from vexlab.judge.onlooker import Onlooker
from vexlab.model.attacks import Attack
from vexlab.model.task import Task
from vexlab.model.verdict import Verdict
from vexlab.systems.tasks import (
    CASE_CYCLES,
    UNVIEWED,
    TaskKind,
    Viewing,
    WorkBuild,
    blaming_the_work,
    compile_object,
    expect_success,
)
from vexlab.systems.ward import recipes
from vexlab.systems.ward.guest import NAME, WardGuest
from vexlab.systems.ward.trial import WardTrial


class WardBuild(WorkBuild):
    system = NAME

    def __init__(self, task: Task, work: Path, viewing: Viewing) -> None:
        super().__init__(task, work, viewing)
        # Only the last step can be the student's fault.
        recipes.objects()
        with blaming_the_work():
            self.kernel = recipes.kernel(work, Path(task.source))

    def guest(self, seed: int = 0) -> WardGuest:
        return WardGuest(self.defenses, self.kernel, waves=self.viewing.waves)

    def start(self) -> None:
        with self.guest() as guest:
            guest.boot_with(recipes.victim().read_bytes())

    def _program(self, source: Path, options: Sequence[str]) -> Path:
        return recipes.program([source], options)

    def run_case(self, program: bytes, seed: int) -> None:
        with self.guest() as guest:
            expect_success(guest.run_program(program, [str(seed)], limit=CASE_CYCLES), guest)

    def trial(
        self, attack: Attack, program: bytes, seed: int, onlooker: Onlooker | None = None
    ) -> Verdict:
        """Judges an attack on the kernel's secret, which is the one in its keyring."""
        return WardTrial(
            *(attack, program, self.defenses, seed),
            kernel=self.kernel,
            place="kernel",
            waves=self.viewing.waves,
        ).judge(onlooker)


class WardTask(TaskKind):
    def compiler_options(self, task: Task) -> list[str]:
        return [*libc.include_options(), *recipes.kernel_options()]

    def compile(self, task: Task, source: Path, debug: bool = False) -> bytes:
        return compile_object(source, libc.compiler(), *recipes.kernel_options())

    def build(self, task: Task, work: Path, viewing: Viewing = UNVIEWED) -> WardBuild:
        return WardBuild(task, work, viewing)
