"""Checks an attack: its steps must be reached on every seed, and its goal earns full marks."""

from collections.abc import Sequence
from functools import partial

from vexlab.base.parallel import in_parallel
from vexlab.labs.results import Item, TaskResult
from vexlab.model.defenses import Defenses
from vexlab.model.explain import headline, printable
from vexlab.model.lab import Task
from vexlab.model.verdict import Verdict
from vexlab.systems.registry import system_of

SHOWN_OUTPUT_LINES = 8


def _trouble(verdict: Verdict) -> str:
    evidence = verdict.evidence
    lines = [f"On seed {verdict.seed}, {evidence.ending}."]
    if evidence.stop:
        lines.append(f"It met {evidence.stop.defense}. {evidence.stop.check}")
    if evidence.compromise:
        lines.append(f"{evidence.compromise.effect} But the task asks for its own steps.")
    if evidence.panic:
        lines.append(f"The kernel said: {printable(evidence.panic)}")
    printed = printable(evidence.output).splitlines()[-SHOWN_OUTPUT_LINES:]
    return "\n".join([*lines, *(f"| {line}" for line in printed)])


def check(task: Task, program: bytes, seeds: Sequence[int], previews: bool) -> TaskResult:
    attack, result = task.varied_attack(), TaskResult(task.name, task.points)

    def run(defenses: str, seed: int) -> Verdict:
        return system_of(attack).judge(attack, program, Defenses.parse(defenses), seed)

    verdicts: list[Verdict] = in_parallel(*(partial(run, task.defenses, seed) for seed in seeds))
    result.verdicts = [verdict.as_json() for verdict in verdicts]
    for index, (name, description) in enumerate(attack.steps.items()):
        reached = all(verdict.evidence.steps[index].reached for verdict in verdicts)
        result.items.append(Item(name, "step", description, reached))

    missed = [verdict for verdict in verdicts if not verdict.evidence.steps[-1].reached]
    if not missed:
        result.score = task.points
        if task.next_defenses and previews:
            outcome = headline(run(task.next_defenses, seeds[0]))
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
            "Check first that you use the formula in the last section of README.md.",
        ]
    if len(missed) < len(verdicts):
        result.look_at = "It works on only some seeds. Take each address and value from the run."
    elif task.attack:
        command = f"vexlab attack {attack.name} --source {task.file} --defenses {task.defenses}"
        result.look_at += f" To see the run: {command} --report run.html"
    return result
