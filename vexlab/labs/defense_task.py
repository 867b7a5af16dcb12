"""Checks a defense, or a worksheet, against the cases of its lab."""

import runpy
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial

from vexlab.base.errors import BootError, DesignError, Mismatch
from vexlab.base.parallel import on_every_core
from vexlab.labs import kinds
from vexlab.labs.results import Item, OnCase, TaskResult, unshown
from vexlab.labs.rig import Case, NeedsABoot, Rig
from vexlab.model.explain import headline, printable
from vexlab.model.lab import READING_FOLDER
from vexlab.model.task import Task
from vexlab.systems.tasks import WorkBuild

SHARES = {"allowed": 0.3, "denied": 0.4, "boundary": 0.3, "answer": 1.0}
# In a task that has a budget, the other groups share the rest.
BUDGET_SHARE = 0.4
NO_BOOT = "The system no longer boots"
CONSOLE_LINES = 6


def cases_of(task: Task) -> dict[str, Case]:
    defined = runpy.run_path(str(task.cases_file))
    return {name: case for name, case in defined.items() if isinstance(case, Case)}


def place_of(task: Task, name: str) -> str:
    """Says where a workspace has a case."""
    line = cases_of(task)[name].function.__code__.co_firstlineno
    return f"{name}(), at {READING_FOLDER}/{task.cases_file.name}:{line}"


def rig_seed(name: str, seeds: Sequence[int]) -> str:
    return f"{name} {list(seeds)}"


def try_case(name: str, case: Case, rig: Rig) -> Item:
    failed = partial(Item, name, case.group, case.description, False)
    try:
        case.function(rig)
    except (Mismatch, AssertionError) as mismatch:
        return failed(printable(str(mismatch)))
    except BootError:
        return failed(NO_BOOT)
    except DesignError as error:
        return failed(printable(error.cause))
    return Item(name, case.group, case.description, True, rig.measured)


def _hardest_first(task: Task) -> list[tuple[str, Case]]:
    """Lists the cases from the last. A proof stands last, and needs no simulator to be built."""
    return list(cases_of(task).items())[::-1]


def _try_all(
    task: Task, build: WorkBuild, seeds: Sequence[int], on_case: OnCase, spare: Callable[[], object]
) -> list[Item]:
    """Tries the cases side by side, and those that need no boot before the others.

    If all have passed so far, a core that has no case left calls `spare`.
    """
    cases = _hardest_first(task)
    waiting = deque((name, case, False) for name, case in cases)
    items: dict[str, Item] = {}

    def try_next() -> None:
        while True:
            name, case, may_boot = waiting.popleft()
            try:
                items[name] = try_case(name, case, Rig(build, rig_seed(name, seeds), may_boot))
            except NeedsABoot:
                waiting.append((name, case, True))
            else:
                on_case(items[name])
                return

    def use_spare_time() -> None:
        if all(item.passed for item in list(items.values())):
            spare()

    on_every_core(lambda turn: turn(), [*[try_next] * len(cases), use_spare_time])
    return [items[name] for name, _case in reversed(cases)]


def first_failure(task: Task, compiled: bytes, seeds: Sequence[int]) -> Item | None:
    """Tries the cases until one fails. None means full marks."""
    with kinds.build(task, compiled) as build:
        items = (
            try_case(name, case, Rig(build, rig_seed(name, seeds)))
            for name, case in _hardest_first(task)
        )
        return next((item for item in items if not item.passed), None)


def boot_trouble(build: WorkBuild) -> str:
    try:
        build.start()
    except BootError as error:
        first, *console, log = printable(error.cause).splitlines()
        return "\n".join([f"{NO_BOOT}. {first}", *console[-CONSOLE_LINES:], log])
    return ""


def _score(task: Task, result: TaskResult) -> None:
    groups = {
        group: [item.passed for item in result.items if item.group == group]
        for group in {item.group for item in result.items}
    }
    for group, fault in (("allowed", "lets nothing through"), ("denied", "refuses nothing")):
        if not any(groups.get(group, [True])):
            result.remarks.append(f"A check that {fault} earns nothing.")
            return
    met = groups.pop("budget", None)
    share = sum(SHARES[group] * sum(passes) / len(passes) for group, passes in groups.items())
    if met:
        share *= 1 - BUDGET_SHARE
        if all(map(all, groups.values())):
            share += BUDGET_SHARE * sum(met) / len(met)
        elif any(met):
            result.remarks.append("The budget earns nothing until every other case passes.")
    result.score = round(task.points * share, 2)


def check(
    task: Task, compiled: bytes, seeds: Sequence[int], previews: bool, on_case: OnCase = unshown
) -> TaskResult:
    result = TaskResult(task.name, task.points)
    with kinds.build(task, compiled) as build:

        @cache
        def preview() -> list[str]:
            if task.attack and previews:
                with suppress(BootError, DesignError):
                    outcome = headline(kinds.reference_trial(build, seeds[0]))
                    return [f"The reference {task.attack} (not scored): {outcome}."]
            return []

        result.items = _try_all(task, build, seeds, on_case, preview)
        _score(task, result)
        if any(item.detail == NO_BOOT for item in result.items):
            result.trouble = boot_trouble(build)
        elif result.score:
            result.remarks += preview()

    failed = [item for item in result.items if not item.passed]
    if failed and task.kind == "worksheet":
        result.look_at = (
            f"Look again at {failed[0].description}, or run `vexlab lab hint {task.name}`."
        )
    elif failed:
        alone = f"To run it alone: vexlab lab check --case {failed[0].name}"
        result.look_at = f"The first case that fails is {place_of(task, failed[0].name)}. {alone}"
    return result
