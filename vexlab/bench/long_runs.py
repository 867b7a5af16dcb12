"""PT-Rand on the CPU-bound commands with more text, where starting and exiting count for less."""

from dataclasses import asdict
from typing import Any

from vexlab.bench import commands, cost_tables, method
from vexlab.model.defenses import Defenses

TEXT_LINES = 10 * commands.TEXT_LINES
# Each run is long, and the program lies alike on both sides.
LAYOUTS = 4


def run(plan: method.Plan) -> dict[str, Any]:
    benchmarks = commands.benchmarks(line_count=TEXT_LINES)
    found = method.measured(benchmarks, Defenses.parse("ptrand"), plan.with_default(LAYOUTS))
    return {
        **found.method(),
        "lines": TEXT_LINES,
        "overhead_percent": {name: asdict(found.overhead(name)) for name in benchmarks},
        "against": {name: found.against(name) for name in benchmarks},
        "mean_percent": asdict(found.mean_overhead(benchmarks)),
        "mean_against": found.mean_against(benchmarks),
    }


def table(report: dict[str, Any]) -> cost_tables.Table:
    rows = report["against"] | {"mean": report["mean_against"]}
    return cost_tables.by_baseline(f"ptrand, on {report['lines']:,} lines", rows)


def as_text(report: dict[str, Any]) -> str:
    return f"{table(report).as_text()}\n{cost_tables.legend(report)}"
