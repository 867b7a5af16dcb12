"""Hands a task to whatever knows its kind: an attack's system, or one of the systems' kinds."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from vexlab.build.programs import CompileError
from vexlab.judge.onlooker import Onlooker
from vexlab.model.task import Task
from vexlab.model.verdict import Verdict
from vexlab.sim.shown_sources import STUDENTS_FOLDER
from vexlab.systems.registry import SYSTEMS, reference_program, system_of
from vexlab.systems.tasks import UNVIEWED, Viewing, WorkBuild, WorkError

# Every kind but `attack`, whose system is that of the attack.
OF_SYSTEMS = {name: kind for one in SYSTEMS.values() for name, kind in one.task_kinds.items()}
SYSTEM_OF = {name: one for one in SYSTEMS.values() for name in one.task_kinds}
NAMES = ("attack", *OF_SYSTEMS)


def compiler_options(task: Task) -> list[str]:
    """Gives the options that an editor needs for a task in C."""
    if task.kind in OF_SYSTEMS:
        return OF_SYSTEMS[task.kind].compiler_options(task)
    return system_of(task.judged_attack()).attack_options()


def compile_file(task: Task, source: Path, debug: bool = False) -> bytes:
    """Compiles a student's file, which lies in a folder that may be written to."""
    try:
        if task.kind in OF_SYSTEMS:
            return OF_SYSTEMS[task.kind].compile(task, source, debug)
        attack = task.judged_attack()
        return system_of(attack).compile_for(attack, source, debug)
    except CompileError as error:
        raise WorkError(error.cause) from error


def compile_text(task: Task, text: str, debug: bool = False) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder) / STUDENTS_FOLDER / task.file
        source.parent.mkdir()
        source.write_text(text)
        try:
            return compile_file(task, source, debug)
        except WorkError as error:
            raise WorkError(re.sub(rf"\S*/(?={re.escape(task.file)})", "", str(error))) from error


def likely_causes(task: Task, work: str, trouble: str) -> dict[str, str]:
    return OF_SYSTEMS[task.kind].likely_causes(work, trouble) if task.kind in OF_SYSTEMS else {}


@contextmanager
def build(task: Task, compiled: bytes, viewing: Viewing = UNVIEWED) -> Iterator[WorkBuild]:
    """Puts a student's compiled defense into its system."""
    kind = OF_SYSTEMS[task.kind]
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder) / kind.compiled_name
        work.write_bytes(compiled)
        yield kind.build(task, work, viewing)


def reference_trial(built: WorkBuild, seed: int, onlooker: Onlooker | None = None) -> Verdict:
    """Judges the reference of the task's attack against the student's defense."""
    attack = built.task.judged_attack()
    return built.trial(attack, reference_program(attack, built.defenses), seed, onlooker)
