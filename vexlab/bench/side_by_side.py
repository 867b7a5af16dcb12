"""What each of Linux's defenses costs on the same benchmarks."""

from dataclasses import asdict
from typing import Any

from vexlab.bench import commands, cost_tables, kernel_cost, method
from vexlab.model.defense_folders import built_in
from vexlab.model.defenses import Defenses

DEFENSES = tuple(name for folder in built_in() for name in folder.benchmark.compared)
MICRO = ("syscall", "open-close", "page-fault", "context-switch", "fork")
CPU_BOUND = "cpu-bound"


def run(plan: method.Plan) -> dict[str, Any]:
    cpu_bound = commands.benchmarks()
    benchmarks = kernel_cost.benchmarks(MICRO) | cpu_bound
    each = {name: method.measured(benchmarks, Defenses.parse(name), plan) for name in DEFENSES}

    def overheads(found: method.Measured) -> dict[str, Any]:
        rows = {name: asdict(found.overhead(name)) for name in benchmarks}
        return rows | {CPU_BOUND: asdict(found.mean_overhead(cpu_bound))}

    def against(found: method.Measured) -> dict[str, Any]:
        rows = {name: found.against(name) for name in benchmarks}
        return rows | {CPU_BOUND: found.mean_against(cpu_bound)}

    last = each[DEFENSES[-1]]
    return {
        **last.method(),
        "baseline": {name: asdict(last.usual(name)) for name in benchmarks},
        "overhead_percent": {name: overheads(found) for name, found in each.items()},
        "against": {name: against(found) for name, found in each.items()},
    }


def _without_intervals(columns: dict[str, Any]) -> cost_tables.Table:
    """Shows a report that was saved by a release that measured one layout."""
    rows = [
        [name, *(f"{each[name]['cycles']:+.1f}%" for each in columns.values())]
        for name in (*MICRO, CPU_BOUND)
    ]
    return cost_tables.Table(["against compiled-out, in one layout", *columns], rows)


def tables(report: dict[str, Any]) -> list[cost_tables.Table]:
    """Gives a table for each baseline, with a column for each defense."""
    if "against" not in report:
        return [_without_intervals(report["overhead_percent"])]
    columns = report["against"]

    def against(baseline: str) -> cost_tables.Table:
        rows = [
            [name, *(cost_tables.percent(each[name][baseline]) for each in columns.values())]
            for name in (*MICRO, CPU_BOUND)
        ]
        return cost_tables.Table([f"against {baseline}", *columns], rows)

    return [against(baseline) for baseline in next(iter(columns.values()))[CPU_BOUND]]


def as_text(report: dict[str, Any]) -> str:
    return "\n\n".join(one.as_text() for one in tables(report)) + f"\n{cost_tables.legend(report)}"
