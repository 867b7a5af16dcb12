"""Measures what any list of Linux's defenses costs: `vexlab bench --defenses`."""

from functools import partial
from typing import Any

from vexlab.base import progress
from vexlab.base.tables import table
from vexlab.bench import estimates, kernel_cost, method, side_by_side
from vexlab.bench.measure import Sample, measure, shell_command
from vexlab.bench.user_program import UserProgram
from vexlab.model.defense_folders import DefenseFolder
from vexlab.model.defenses import Defenses
from vexlab.sim.elf import program_from
from vexlab.sim.guest import PROGRAM_PATH
from vexlab.systems.linux.system import LINUX

Benchmarks = dict[str, method.Benchmark]

_UNCLEAR = "too small to tell"


def _of_folder(folder: DefenseFolder) -> Benchmarks:
    described, ours = folder.benchmark, kernel_cost.definitions()
    for name in described.standard:
        known = [*ours["micro"], *ours["workloads"]]
        folder.manifest.require_known("benchmark.standard", "benchmark", name, known)
    found = kernel_cost.benchmarks(described.standard)
    for name, script in described.workloads.items():
        found[name] = partial(measure, command=shell_command(script.prepare, script.run), files={})
    for name, file in described.programs.items():
        files = {PROGRAM_PATH: program_from(folder.path / file)}
        found[name] = partial(measure, command=[PROGRAM_PATH], files=files)
    return found


def _benchmarks(defenses: Defenses, program: UserProgram | None) -> Benchmarks:
    if not program:
        named = {name: one for f in defenses.added for name, one in _of_folder(f).items()}
        return named or kernel_cost.benchmarks(side_by_side.MICRO)
    # A program that cannot be measured should say so before minutes of building and booting.
    with progress.step(f"Trying {program.path}"):
        program(Sample(LINUX.booted(defenses)))
    return {program.path.name: program}


def run(
    defenses: Defenses, plan: method.Plan, program: UserProgram | None = None
) -> dict[str, Any]:
    """Runs the program, or else what the added folders name, or else the usual microbenchmarks."""
    benchmarks = _benchmarks(defenses, program)
    found = method.measured(benchmarks, defenses, plan)
    rows = {name: found.row(name, method.OFF) for name in benchmarks}
    return {"defenses": list(defenses.enabled), **found.method(), "benchmarks": rows}


def _cells(difference: dict[str, Any]) -> list[str]:
    cycles = difference["extra_cycles"]
    in_words = "slower" if cycles["mean"] > 0 else "faster"
    return [
        f"{difference['baseline']['cycles']:,.0f}",
        estimates.as_text(cycles),
        estimates.as_text(difference["extra_cycles_percent"], "%", 2),
        estimates.as_text(difference["extra_instructions_percent"], "%", 2),
        _UNCLEAR if cycles["too_small_to_tell"] else in_words,
    ]


def as_text(report: dict[str, Any]) -> str:
    rows = [
        [name, baseline, *_cells(difference)]
        for name, row in report["benchmarks"].items()
        for baseline, difference in row["against"].items()
    ]
    headings = ("benchmark", "against", "its cycles", "extra", "in percent", "instructions")
    lines = [
        table((*headings, "effect"), rows),
        f"Each is the mean of {report['layouts']} link layouts and timer phases, with its "
        f"{report['confidence_percent']}% interval.",
    ]
    if report["benchmarks"].keys() & set(side_by_side.MICRO):
        lines.append("Our microbenchmarks count one operation, and any other its whole run.")
    if any(row[-1] == _UNCLEAR for row in rows):
        lines.append(
            f"An effect that is {_UNCLEAR} may lie anywhere in its interval. To narrow that, "
            "use more --layouts, or a run of some millions of cycles."
        )
    return "\n".join(lines)
