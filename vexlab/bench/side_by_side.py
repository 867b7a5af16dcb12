"""What each of Linux's defenses costs on the same benchmarks, against a kernel with none."""

from dataclasses import asdict
from itertools import product
from typing import Any

from vexlab.base import progress
from vexlab.base.parallel import on_every_core
from vexlab.base.tables import table
from vexlab.bench import commands, kernel_cost
from vexlab.bench.measure import Cost, Overhead, Sample
from vexlab.model.defense_folders import built_in
from vexlab.model.defenses import Defenses
from vexlab.systems.linux import boot

DEFENSES = tuple(name for folder in built_in() for name in folder.benchmark.compared)
MICRO = ("syscall", "open-close", "page-fault", "context-switch", "fork")
CPU_BOUND = "cpu-bound"


def _cost(defenses: str | None, name: str) -> Cost:
    system = boot.booted(Defenses.parse(defenses)) if defenses else kernel_cost.undefended_system()
    if name in MICRO:
        return kernel_cost.cost_of(Sample(system), name)
    return commands.cost_of(system, commands.definitions()[name], system.defenses.shadow_stack)[0]


def run() -> dict[str, Any]:
    names = [*MICRO, *commands.definitions()]
    runs = list(product(names, (None, *DEFENSES)))
    with progress.step("Measuring each defense"):
        costs = dict(zip(runs, on_every_core(lambda run: _cost(run[1], run[0]), runs), strict=True))

    def overheads(defense: str) -> dict[str, Any]:
        each = {name: Overhead.between(costs[name, None], costs[name, defense]) for name in names}
        each[CPU_BOUND] = Overhead.mean([each[name] for name in commands.definitions()])
        return {name: asdict(overhead) for name, overhead in each.items()}

    return {
        "baseline": {name: asdict(costs[name, None]) for name in names},
        "overhead_percent": {defense: overheads(defense) for defense in DEFENSES},
    }


def rows(report: dict[str, Any]) -> list[list[str]]:
    def cell(overhead: dict[str, float]) -> str:
        return f"{overhead['instructions']:+.2f}% / {overhead['cycles']:+.1f}%"

    measured = report["overhead_percent"].values()
    return [[name, *(cell(each[name]) for each in measured)] for name in (*MICRO, CPU_BOUND)]


def as_text(report: dict[str, Any]) -> str:
    return table(("instructions / cycles", *report["overhead_percent"]), rows(report))
