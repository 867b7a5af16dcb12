"""What `ptstore` costs, against a kernel with the defenses compiled out."""

import tomllib
from dataclasses import asdict
from pathlib import Path
from typing import Any

from vexlab.base import progress
from vexlab.base.parallel import on_every_core
from vexlab.base.tables import table
from vexlab.bench.measure import Cost, Overhead, Sample, cycles_to_prompt, measure, shell_command
from vexlab.build import programs
from vexlab.model.defenses import Defenses
from vexlab.systems.linux import boot, kernel

FOLDER = kernel.LINUX / "bench"
_MICRO_PATH = "/tmp/micro"


def definitions() -> dict[str, Any]:
    return tomllib.loads((FOLDER / "benchmarks.toml").read_text())


def _undefended_kernel() -> Path:
    return kernel.linux(compiled_in=[])


def undefended_system() -> boot.BootedLinux:
    return boot.booted(Defenses(), boot.images(_undefended_kernel))


def micro_cost(sample: Sample, name: str, operations: int) -> Cost:
    files = {_MICRO_PATH: programs.own_program([FOLDER / "micro.c"]).read_bytes()}
    return measure(sample, [_MICRO_PATH, name, str(operations)], files, operations)


def cost_of(sample: Sample, name: str) -> Cost:
    if name in definitions()["micro"]:
        return micro_cost(sample, name, definitions()["micro"][name])
    script = definitions()["workloads"][name]
    return measure(sample, shell_command(script.get("prepare", ""), script["run"]), {})


def compare(name: str, baseline: boot.BootedLinux, defended: boot.BootedLinux) -> dict[str, Any]:
    """Measures one microbenchmark or workload on both systems."""
    return comparison(cost_of(Sample(baseline), name), cost_of(Sample(defended), name))


def comparison(before: Cost, after: Cost) -> dict[str, Any]:
    return {
        "baseline": asdict(before),
        "defended": asdict(after),
        "overhead_percent": asdict(Overhead.between(before, after)),
    }


def run() -> dict[str, Any]:
    baseline, defended = undefended_system(), boot.booted(Defenses.parse("ptstore"))
    report: dict[str, Any] = {"boot_cycles": cycles_to_prompt(defended)}
    for group in ("micro", "workloads"):
        names = list(definitions()[group])
        with progress.step(f"Measuring ptstore: {group}"):
            rows = on_every_core(lambda name: compare(name, baseline, defended), names)
        report[group] = dict(zip(names, rows, strict=True))
    overheads = [Overhead(**row["overhead_percent"]) for row in report["workloads"].values()]
    return report | {"workload_mean_percent": asdict(Overhead.mean(overheads))}


def as_text(report: dict[str, Any]) -> str:
    def cells(name: str, row: dict[str, Any]) -> list[str]:
        before, extra = row["baseline"], row["overhead_percent"]
        in_kernel = 1 - before["user_instructions"] / before["instructions"]
        return [
            *(name, f"{in_kernel:.0%}"),
            *(f"{before['instructions']:,.0f}", f"{extra['instructions']:+.2f}%"),
            *(f"{before['cycles']:,.0f}", f"{extra['cycles']:+.2f}%"),
        ]

    mean = report["workload_mean_percent"]
    rows = [cells(*item) for group in ("micro", "workloads") for item in report[group].items()]
    rows.append(
        ["workloads' mean", "", "", f"{mean['instructions']:+.2f}%", "", f"{mean['cycles']:+.2f}%"]
    )
    headings = ("benchmark", "in kernel", "instructions", "ptstore", "cycles", "ptstore")
    return f"{table(headings, rows)}\nReset to a shell takes {report['boot_cycles']:,} cycles."
