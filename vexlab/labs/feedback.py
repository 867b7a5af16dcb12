"""A check's results in words."""

import textwrap

from vexlab.labs.results import Item, LabResult, TaskResult

_WIDTH = 100


def _wrapped(text: str, first: str, rest: str) -> str:
    return textwrap.fill(
        text,
        _WIDTH,
        initial_indent=first,
        subsequent_indent=rest,
        break_long_words=False,
        break_on_hyphens=False,
    )


def _item(item: Item) -> list[str]:
    group = "" if item.group in ("step", "answer") else f"{item.group}: "
    lines = [f"  [{'x' if item.passed else ' '}] {group}{item.description}"]
    return [*lines, _wrapped(item.detail, " " * 8, " " * 8)] if item.detail else lines


def case_as_text(item: Item) -> str:
    return "\n".join(_item(item)).lstrip()


def task_as_text(result: TaskResult) -> str:
    lines = [f"{result.task}: {result.score:g} of {result.points} points"]
    lines += [line for item in result.items for line in _item(item)]
    lines += [f"  {line}" for line in (*result.remarks, *result.trouble.splitlines())]
    lines += [_wrapped(text, "  Likely cause: ", "    ") for text in result.mistakes.values()]
    if result.look_at:
        lines.append(f"  Next: {result.look_at}")
    return "\n".join(lines)


def as_text(result: LabResult) -> str:
    total = [f"Total: {result.score:g} of {result.points} points"] * (len(result.tasks) > 1)
    return "\n".join([*map(task_as_text, result.tasks), *total])
