"""Checks an attack: its steps must be reached on every seed, and its goal earns full marks."""

from collections.abc import Sequence
from functools import partial

from vexlab.base.errors import UnknownFact
from vexlab.base.parallel import in_parallel
from vexlab.labs import arenas
from vexlab.labs.results import Item, TaskResult
from vexlab.model.defenses import Defenses
from vexlab.model.explain import headline, printable
from vexlab.model.levels import FIRST
from vexlab.model.task import Task
from vexlab.model.verdict import Verdict
from vexlab.systems.registry import system_of
from vexlab.systems.tasks import WorkError

SHOWN_OUTPUT_LINES = 8
# With no steps to go by, a student explores by printing.
SHOWN_WITHOUT_STEPS = 200


def _trouble(verdict: Verdict) -> str:
    evidence = verdict.evidence
    lines = [f"On seed {verdict.seed}, {evidence.ending}."]
    if evidence.stop:
        lines.append(f"It met {evidence.stop.defense}. {evidence.stop.check}")
    if evidence.compromise:
        asked = "its own steps" if len(evidence.steps) > 1 else "that to come about in another way"
        lines.append(f"{evidence.compromise.effect} But the task asks for {asked}.")
    if evidence.panic:
        lines.append(f"The kernel said: {printable(evidence.panic)}")
    shown = SHOWN_OUTPUT_LINES if len(evidence.steps) > 1 else SHOWN_WITHOUT_STEPS
    printed = printable(evidence.output).splitlines()[-shown:]
    return "\n".join([*lines, *(f"| {line}" for line in printed)])


def check(task: Task, program: bytes, seeds: Sequence[int], previews: bool) -> TaskResult:
    attack, result = task.varied_attack(), TaskResult(task.name, task.points)

    with arenas.judge_of(task) as judge:
        runs = (partial(judge, program, seed, None) for seed in seeds)
        try:
            verdicts: list[Verdict] = in_parallel(*runs)
        except UnknownFact as error:
            raise WorkError(str(error)) from error
    result.verdicts = [verdict.as_json() for verdict in verdicts]
    for index, (name, description) in enumerate(attack.steps.items()):
        reached = all(verdict.evidence.steps[index].reached for verdict in verdicts)
        result.items.append(Item(name, "step", description, reached))

    missed = [verdict for verdict in verdicts if not verdict.evidence.steps[-1].reached]
    if not missed:
        result.score = task.points
        if task.next_defenses and previews:
            defenses = Defenses.parse(task.next_defenses)
            outcome = headline(system_of(attack).judge(attack, program, defenses, seeds[0]))
            result.remarks.append(f"Against {task.next_defenses} (not scored): {outcome}.")
        return result

    reached_steps = sum(item.passed for item in result.items)
    result.score = round(task.points * reached_steps / len(result.items), 2)
    result.trouble = _trouble(missed[0])
    first = next(item for item in result.items if not item.passed)
    result.look_at = f"The first step that you lack: {first.description}."
    if task.variation and first is result.items[-1]:
        result.remarks += [
            "This course varies the goal, so the briefing's value is not the one that counts.",
            f"Check first that you use the formula for {task.file} at the end of the handout.",
        ]
    if len(missed) < len(verdicts):
        result.look_at = (
            "It works on only some seeds. Take each address and value from the run, and leave a "
            "margin in anything that you time."
        )
    elif task.level != FIRST:
        command = f"vexlab lab check {task.name}"
        result.look_at = f"Look into the run with `{command} --report run.html`, or with --gdb."
    elif task.attack:
        command = f"vexlab attack {attack.name} --source {task.file} --defenses {task.defenses}"
        result.look_at += f" To see the run: {command} --report run.html"
    return result
