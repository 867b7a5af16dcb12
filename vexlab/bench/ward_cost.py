"""What `kpti` and `ward` cost, against the same kernel with neither."""

from itertools import product
from statistics import fmean, geometric_mean
from typing import Any

from vexlab.base import progress
from vexlab.base.errors import LabError
from vexlab.base.parallel import on_every_core
from vexlab.bench import cost_tables, layouts, method
from vexlab.bench.measure import Cost, reading, timer_phase
from vexlab.model.defenses import Defenses
from vexlab.sim.events import Event
from vexlab.systems.ward import recipes
from vexlab.systems.ward.guest import MODES, WardGuest

# The benchmarks of lebench.c, and how many operations each does.
OPERATIONS = {
    "getppid": 1000,
    "small-read": 50,
    "small-write": 50,
    "mid-read": 10,
    "mid-write": 10,
    "mmap": 200,
    "munmap": 20,
    "page-fault": 320,
    "send-receive": 200,
    "context-switch": 100,
    "fork": 8,
}
DEFENDED = MODES[1:]
CYCLE_LIMIT = 50_000_000


def measure(name: str, mode: str, layout: int = 0) -> tuple[Cost, float]:
    """Gives one operation's cost and world switches. Under kpti, each trap is one."""
    program = recipes.program([recipes.FOLDER / "bench/lebench.c"]).read_bytes()
    operations = OPERATIONS[name]
    switches: list[Event] = []
    readings: list[tuple[Cost, int]] = []

    with WardGuest(Defenses.parse(mode), layouts.ward_kernel_in(layout)) as guest:
        guest.on_entering_k(switches.append)
        guest.on_mark(lambda _: readings.append((reading(guest.machine), len(switches))))
        guest.boot_with(program, [name, str(operations)])
        guest.machine.skip(timer_phase(layout))
        result = guest.resume(CYCLE_LIMIT)
    if result.status != 0 or len(readings) != 2:
        raise LabError(
            f"The benchmark {name} failed under {mode}: {result.ending.value}, with status "
            f"{result.status}. {result.stderr.decode(errors='replace')}",
            "Run `make test` to find what is broken.",
        )
    (start, switched_before), (end, switched) = readings
    return end.since(start, operations), (switched - switched_before) / operations


def run(plan: method.Plan) -> dict[str, Any]:
    """The defenses are how this kernel is built, so there is none with them compiled out."""
    each_layout = range(plan.layouts or method.LAYOUTS)
    runs = list(product(OPERATIONS, MODES, each_layout))
    with progress.counting("Measuring kpti and ward", len(runs)) as counted:
        results = dict(zip(runs, on_every_core(counted(lambda r: measure(*r)), runs), strict=True))

    costs = {
        mode: {name: [results[name, mode, n][0] for n in each_layout] for name in OPERATIONS}
        for mode in MODES
    }
    found = {mode: method.Measured(costs[mode], {method.OFF: costs["none"]}) for mode in DEFENDED}

    def row(name: str) -> dict[str, Any]:
        by_mode = {
            mode: {
                "cycles": Cost.mean(costs[mode][name]).cycles,
                "world_switches": fmean(results[name, mode, n][1] for n in each_layout),
            }
            for mode in MODES
        }
        return by_mode | {
            "overhead_percent": {mode: found[mode].overhead(name).cycles for mode in DEFENDED},
            "against": {mode: found[mode].against(name) for mode in DEFENDED},
            "stays_in_q": by_mode["ward"]["world_switches"] == 0,
        }

    rows = {name: row(name) for name in OPERATIONS}
    overheads = {m: [one["overhead_percent"][m] for one in rows.values()] for m in DEFENDED}
    return {
        **found["ward"].method(),
        "micro": rows,
        "mean_percent": {mode: fmean(each) for mode, each in overheads.items()},
        "mean_against": {mode: found[mode].mean_against(OPERATIONS) for mode in DEFENDED},
        "geometric_mean_percent": {
            mode: geometric_mean(100 + percent for percent in each) - 100
            for mode, each in overheads.items()
        },
    }


def table(report: dict[str, Any]) -> cost_tables.Table:
    def percentages(by_mode: dict[str, Any]) -> list[str]:
        return [cost_tables.percent(by_mode[mode][method.OFF]) for mode in DEFENDED]

    rows = [
        [
            *(name, f"{row['none']['cycles']:,.0f}", *percentages(row["against"])),
            *(f"{row[mode]['world_switches']:.2f}" for mode in DEFENDED),
        ]
        for name, row in report["micro"].items()
    ]
    geometric = (f"{report['geometric_mean_percent'][mode]:+.2f}%" for mode in DEFENDED)
    rows.append(["mean", "", *percentages(report["mean_against"]), "", ""])
    rows.append(["geometric mean", "", *geometric, "", ""])
    headings = ["benchmark", "cycles", *DEFENDED, "kpti's switches", "ward's switches"]
    return cost_tables.Table(headings, rows)


def as_text(report: dict[str, Any]) -> str:
    return f"{table(report).as_text()}\n{cost_tables.legend(report)}"
