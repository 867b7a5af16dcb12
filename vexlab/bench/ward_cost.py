"""What `kpti` and `ward` cost, against the same kernel with neither."""

from statistics import fmean, geometric_mean
from typing import Any

from vexlab.base import progress
from vexlab.base.errors import LabError
from vexlab.base.parallel import on_every_core
from vexlab.base.tables import table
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


def measure(name: str, mode: str) -> dict[str, float]:
    """Measures one operation. Under kpti, each entry to the kernel counts as a world switch."""
    program = recipes.program([recipes.FOLDER / "bench/lebench.c"]).read_bytes()
    operations = OPERATIONS[name]
    switches: list[Event] = []
    readings: list[tuple[int, int]] = []

    with WardGuest(Defenses.parse(mode)) as guest:
        guest.on_entering_k(switches.append)
        guest.on_mark(lambda _: readings.append((guest.machine.cycles, len(switches))))
        result = guest.run_program(program, [name, str(operations)], limit=CYCLE_LIMIT)
    if result.status != 0 or len(readings) != 2:
        raise LabError(
            f"The benchmark {name} failed under {mode}: {result.ending.value}, with status "
            f"{result.status}. {result.stderr.decode(errors='replace')}",
            "Run `make test` to find what is broken.",
        )
    cycles, switched = ((end - start) / operations for start, end in zip(*readings, strict=True))
    return {"cycles": cycles, "world_switches": switched}


def compare(name: str) -> dict[str, Any]:
    costs = {mode: measure(name, mode) for mode in MODES}
    baseline = costs["none"]["cycles"]
    overheads = {mode: 100 * (costs[mode]["cycles"] / baseline - 1) for mode in DEFENDED}
    stays_in_q = costs["ward"]["world_switches"] == 0
    return costs | {"overhead_percent": overheads, "stays_in_q": stays_in_q}


def run() -> dict[str, Any]:
    recipes.kernel()
    with progress.step("Measuring kpti and ward"):
        rows = on_every_core(compare, OPERATIONS)
    overheads = {mode: [row["overhead_percent"][mode] for row in rows] for mode in DEFENDED}
    return {
        "micro": dict(zip(OPERATIONS, rows, strict=True)),
        "mean_percent": {mode: fmean(each) for mode, each in overheads.items()},
        "geometric_mean_percent": {
            mode: geometric_mean(100 + percent for percent in each) - 100
            for mode, each in overheads.items()
        },
    }


def as_text(report: dict[str, Any]) -> str:
    def percentages(overheads: dict[str, float]) -> list[str]:
        return [f"{overheads[mode]:+.1f}%" for mode in DEFENDED]

    rows = [
        [
            *(name, f"{row['none']['cycles']:,.0f}", *percentages(row["overhead_percent"])),
            *(f"{row[mode]['world_switches']:.2f}" for mode in DEFENDED),
        ]
        for name, row in report["micro"].items()
    ]
    rows.append(["mean", "", *percentages(report["mean_percent"]), "", ""])
    rows.append(["geometric mean", "", *percentages(report["geometric_mean_percent"]), "", ""])
    return table(("benchmark", "cycles", *DEFENDED, "kpti's switches", "ward's switches"), rows)
