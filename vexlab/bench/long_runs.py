"""PT-Rand on the CPU-bound commands with more text, where starting and exiting count for less."""

from dataclasses import asdict
from typing import Any

from vexlab.base import progress
from vexlab.base.parallel import on_every_core
from vexlab.base.tables import table
from vexlab.bench import commands, kernel_cost
from vexlab.bench.measure import Overhead
from vexlab.model.defenses import Defenses
from vexlab.systems.linux import boot

TEXT_LINES = 10 * commands.TEXT_LINES


def run() -> dict[str, Any]:
    systems = kernel_cost.undefended_system(), boot.booted(Defenses.parse("ptrand"))

    def overhead(command: list[str]) -> Overhead:
        return Overhead.between(
            *(commands.cost_of(system, command, None, TEXT_LINES)[0] for system in systems)
        )

    definitions = commands.definitions()
    with progress.step("Measuring PT-Rand on a longer text"):
        overheads = on_every_core(overhead, list(definitions.values()))
    return {
        "lines": TEXT_LINES,
        "overhead_percent": dict(zip(definitions, map(asdict, overheads), strict=True)),
        "mean_percent": asdict(Overhead.mean(overheads)),
    }


def as_text(report: dict[str, Any]) -> str:
    rows = [
        [name, f"{overhead['instructions']:+.2f}%", f"{overhead['cycles']:+.1f}%"]
        for name, overhead in (
            *report["overhead_percent"].items(),
            ("mean", report["mean_percent"]),
        )
    ]
    return table((f"ptrand, on {report['lines']:,} lines", "instructions", "cycles"), rows)
