"""Tables of costs with their intervals, for the terminal and for the manual."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from vexlab.base import tables
from vexlab.bench import estimates

Against = Mapping[str, Mapping[str, Any]]


@dataclass(frozen=True)
class Table:
    headings: list[str]
    rows: list[list[str]]

    def as_text(self) -> str:
        return tables.table(self.headings, self.rows)

    def as_markdown(self) -> str:
        lines = [self.headings, ["---"] * len(self.headings), *self.rows]
        return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def percent(difference: Mapping[str, Any]) -> str:
    estimate = difference["extra_cycles_percent"]
    text = estimates.as_text(estimate, "%", 2 if abs(estimate["mean"]) < 100 else 0)
    return f"({text})" if estimate["too_small_to_tell"] else text


def by_baseline(title: str, rows: Mapping[str, Against]) -> Table:
    """Gives a row for each benchmark, and a column for each baseline. A mean has no cycles."""

    def cells(name: str, against: Against) -> list[str]:
        usual = next(iter(against.values())).get("baseline")
        return [name, f"{usual['cycles']:,.0f}" if usual else "", *map(percent, against.values())]

    baselines = [f"against {name}" for name in next(iter(rows.values()))]
    return Table([title, "cycles", *baselines], [cells(*row) for row in rows.items()])


def legend(report: Mapping[str, Any]) -> str:
    return (
        f"Extra cycles, as the mean of {report['layouts']} link layouts and timer phases, with its "
        f"{report['confidence_percent']}% interval.\nA figure in brackets is too small to tell."
    )
