"""Measures what a list of defenses costs, with an interval. docs/benchmarks.md has the reasons.

A benchmark runs once in each of several link layouts, on the defended system and on each baseline.
The differences within the layouts are the samples.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import product
from typing import Any

from vexlab.base import prebuilt, progress
from vexlab.base.fetching import UnavailableError
from vexlab.base.parallel import on_every_core
from vexlab.bench import layouts
from vexlab.bench.estimates import Estimate
from vexlab.bench.measure import Cost, Sample
from vexlab.model.defenses import Defenses
from vexlab.systems.linux import boot, kernel

LAYOUTS = 8
OFF, COMPILED_OUT = BASELINES = ("off", "compiled-out")

Benchmark = Callable[[Sample], Cost]


@dataclass(frozen=True)
class Side:
    """One of the systems that are compared, in any layout."""

    images: boot.Images
    defenses: Defenses

    def sample(self, layout: int) -> Sample:
        linked = replace(self.images, kernel=layouts.kernel_in(layout, self.images.kernel))
        return Sample(boot.booted(self.defenses, linked, quiet=True), layout)


def _compiled_out(images: boot.Images) -> Side | None:
    """Keeps the core, and takes a kernel with no defense in it, if one can be built here."""
    try:
        if prebuilt.index() is None:
            return Side(replace(images, kernel=kernel.linux(compiled_in=[])), Defenses())
    except UnavailableError:
        pass
    progress.say(f"Linux cannot be built here, so the baseline `{COMPILED_OUT}` is left out")
    return None


def sides(defenses: Defenses, baselines: Sequence[str]) -> tuple[Side, dict[str, Side]]:
    """Gives the defended side, and the baselines by their names. `off` is always one."""
    defenses.require_target("linux")
    images = boot.images_with(defenses.added)
    if not layouts.can_relink(images.kernel):
        progress.say("this bundle cannot link its kernel again, so only the timer's phase varies")
    found = {OFF: Side(images, replace(defenses, enabled=(), given=()))}
    if COMPILED_OUT in baselines and (bare := _compiled_out(images)):
        found[COMPILED_OUT] = bare
    return Side(images, defenses), found


def costs(
    benchmarks: Mapping[str, Benchmark], compared: Sequence[Side], layout_count: int
) -> dict[tuple[str, Side], list[Cost]]:
    """Runs each benchmark on each side, and lists its costs by layout."""
    # With no defense named, the defended side is one of the baselines.
    distinct = list(dict.fromkeys(compared))
    systems = list(product(range(layout_count), distinct))
    with progress.counting("Booting each layout", len(systems)) as counted:
        booted = on_every_core(counted(lambda system: system[1].sample(system[0])), systems)
    samples = dict(zip(systems, booted, strict=True))

    runs = list(product(systems, benchmarks))
    with progress.counting("Measuring", len(runs)) as counted:
        results = on_every_core(counted(lambda run: benchmarks[run[1]](samples[run[0]])), runs)
    found: dict[tuple[str, Side], list[Cost]] = {}
    for ((_layout, side), name), cost in zip(runs, results, strict=True):
        found.setdefault((name, side), []).append(cost)
    return found


def difference(baseline: Sequence[Cost], defended: Sequence[Cost]) -> dict[str, Any]:
    """Estimates what the defended runs cost more, from two lists that are in the same order."""
    usual = asdict(Cost.mean(baseline))
    extras = [asdict(after.since(before)) for before, after in zip(baseline, defended, strict=True)]
    report: dict[str, Any] = {"baseline": usual}
    for unit in ("cycles", "instructions"):
        extra = Estimate.of([each[unit] for each in extras])
        report[f"extra_{unit}"] = extra.as_json()
        report[f"extra_{unit}_percent"] = extra.percent_of(usual[unit]).as_json()
    return report
