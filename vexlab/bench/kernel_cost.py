"""The kernel's benchmarks, and what `ptstore` costs in them."""

import tomllib
from collections.abc import Iterable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from vexlab.bench import cost_tables, method
from vexlab.bench.measure import Cost, Sample, cycles_to_prompt, measure, shell_command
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


def benchmarks(names: Iterable[str]) -> dict[str, method.Benchmark]:
    return {name: partial(cost_of, name=name) for name in names}


def run(plan: method.Plan) -> dict[str, Any]:
    ptstore = Defenses.parse("ptstore")
    micro, workloads = (list(definitions()[group]) for group in ("micro", "workloads"))
    found = method.measured(benchmarks([*micro, *workloads]), ptstore, plan)
    return {
        **found.method(),
        "boot_cycles": cycles_to_prompt(boot.booted(ptstore)),
        "micro": {name: found.row(name) for name in micro},
        "workloads": {name: found.row(name) for name in workloads},
        "workload_mean_percent": asdict(found.mean_overhead(workloads)),
        "workload_mean_against": found.mean_against(workloads),
    }


def table(report: dict[str, Any]) -> cost_tables.Table:
    rows = {name: row["against"] for name, row in (report["micro"] | report["workloads"]).items()}
    rows["workloads' mean"] = report["workload_mean_against"]
    return cost_tables.by_baseline("ptstore", rows)


def as_text(report: dict[str, Any]) -> str:
    return (
        f"{table(report).as_text()}\n{cost_tables.legend(report)}\n"
        f"Reset to a shell takes {report['boot_cycles']:,} cycles."
    )
