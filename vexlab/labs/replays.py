"""The page about one task's work: the marks, and a report of the run that shows most."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import jinja2

from vexlab.base.errors import BootError, DesignError
from vexlab.debug.replay.pairing import counterpart
from vexlab.debug.replay.places import Listing
from vexlab.debug.report import Reporter
from vexlab.labs import arenas, feedback, kinds
from vexlab.labs.results import TaskResult
from vexlab.model.defenses import NONE, Defenses
from vexlab.model.task import Task
from vexlab.systems.registry import reference_program, system_of

ADVICE_TO_REPLAY = r"(To see the run: |Look into the run with ).*"
_MARKS_ALONE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>{{ title }}</title>
<h1>{{ title }}</h1><pre id="marks">{{ marks }}</pre></html>
"""


def _report(
    task: Task, compiled: bytes, seeds: Sequence[int], result: TaskResult, listing: Listing | None
) -> str:
    """Reports an attack, on a seed that it missed if any, or the reference attack on a defense."""
    attack, reporter, seed = task.varied_attack(), Reporter(listing), seeds[0]
    defenses, other = Defenses.parse(task.defenses), None
    if task.kind == "attack":
        seed = next((v["seed"] for v in result.verdicts if v["outcome"] != "succeeded"), seed)
        with arenas.judge_of(task) as judge:
            program, verdict = compiled, judge(compiled, seed, reporter)
        if task.next_defenses:
            other = Defenses.parse(task.next_defenses)
        elif not task.flawed:
            other = counterpart(attack, defenses, verdict)
    else:
        with kinds.build(task, compiled) as build:
            verdict = kinds.reference_trial(build, seed, reporter)
        attack, program = task.judged_attack(), reference_program(task.judged_attack(), defenses)
        other = Defenses.parse(NONE)
    judge_on_ours = system_of(attack).judge
    reporter.compare_with(other, lambda on, seen: judge_on_ours(attack, program, on, seed, seen))
    whose = task.defenses
    if task.flawed or task.kind != "attack":
        whose = "the flawed defense" if task.flawed else f"your {task.file}"
    # Its advice would be to make this very page.
    marks = replace(result, look_at=re.sub(ADVICE_TO_REPLAY, "", result.look_at))
    return reporter.page(attack, verdict, whose, feedback.task_as_text(marks))


def page(
    task: Task,
    compiled: bytes | None,
    seeds: Sequence[int],
    result: TaskResult,
    listing: Listing | None = None,
) -> str:
    if compiled and result.items and task.has_attack:
        with suppress(BootError, DesignError):
            return _report(task, compiled, seeds, result, listing)
    template = jinja2.Environment(autoescape=True).from_string(_MARKS_ALONE)
    return template.render(title=task.title, marks=feedback.task_as_text(result))
