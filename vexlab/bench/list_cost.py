"""Measures what any list of Linux's defenses costs: `vexlab bench --defenses`.

The baseline is the same core and the same kernel image with the defenses off. The two then lie
alike in the caches, so the difference is the defenses' own.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from vexlab.base import progress
from vexlab.base.parallel import on_every_core
from vexlab.base.tables import table
from vexlab.bench import kernel_cost, side_by_side
from vexlab.bench.measure import Cost, measure, shell_command
from vexlab.model.defense_folders import DefenseFolder
from vexlab.model.defenses import Defenses
from vexlab.sim.elf import program_from
from vexlab.sim.guest import PROGRAM_PATH
from vexlab.systems.linux.boot import BootedLinux
from vexlab.systems.linux.system import LINUX

Benchmarks = dict[str, Callable[[BootedLinux], Cost]]


def _standard(names: list[str]) -> Benchmarks:
    return {name: partial(kernel_cost.cost_of, name=name) for name in names}


def _of_folder(folder: DefenseFolder) -> Benchmarks:
    described, ours = folder.benchmark, kernel_cost.definitions()
    for name in described.standard:
        known = [*ours["micro"], *ours["workloads"]]
        folder.manifest.require_known("benchmark.standard", "benchmark", name, known)
    found = _standard(described.standard)
    for name, script in described.workloads.items():
        found[name] = partial(measure, command=shell_command(script.prepare, script.run), files={})
    for name, file in described.programs.items():
        files = {PROGRAM_PATH: program_from(folder.path / file)}
        found[name] = partial(measure, command=[PROGRAM_PATH], files=files)
    return found


def run(defenses: Defenses) -> dict[str, Any]:
    """Runs the benchmarks that the added folders name, or else the usual microbenchmarks."""
    benchmarks = {name: one for f in defenses.added for name, one in _of_folder(f).items()}
    benchmarks = benchmarks or _standard(list(side_by_side.MICRO))
    defended = LINUX.booted(defenses)
    baseline = LINUX.booted(replace(defenses, enabled=(), given=()))
    with progress.step(f"Measuring {defenses.as_given}"):
        rows = on_every_core(
            lambda cost_on: kernel_cost.comparison(cost_on(baseline), cost_on(defended)),
            benchmarks.values(),
        )
    return {
        "defenses": list(defenses.enabled),
        "benchmarks": dict(zip(benchmarks, rows, strict=True)),
    }


def as_text(report: dict[str, Any]) -> str:
    def cells(row: dict[str, Any], unit: str) -> list[str]:
        counts = (f"{row[side][unit]:,.0f}" for side in ("baseline", "defended"))
        return [*counts, f"{row['overhead_percent'][unit]:+.2f}%"]

    rows = [
        [name, *cells(row, "instructions"), *cells(row, "cycles")]
        for name, row in report["benchmarks"].items()
    ]
    headings = ("benchmark", "instructions off", "on", "change", "cycles off", "on", "change")
    units = "Our microbenchmarks count one operation, and any other benchmark its whole run."
    return f"{table(headings, rows)}\n{units}"
