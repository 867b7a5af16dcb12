"""The layouts really differ, and the intervals are as wide as they claim."""

import random

import pytest

from vexlab.bench import estimates, kernel_cost, layouts, method
from vexlab.bench.estimates import Estimate
from vexlab.bench.measure import Cost, Sample
from vexlab.model.defenses import Defenses
from vexlab.systems.linux import kernel
from vexlab.systems.linux.symbols import KernelSymbols


@pytest.mark.parametrize("count", estimates.SAMPLE_COUNTS)
def test_an_interval_holds_the_truth_as_often_as_it_claims(count):
    draw, tries = random.Random(count), 2000
    held = sum(
        Estimate.of([draw.gauss(0, 7) for _ in range(count)]).holds_zero for _ in range(tries)
    )
    assert 100 * held / tries == pytest.approx(estimates.CONFIDENCE_PERCENT, abs=1.5)


def test_what_a_layout_does_to_both_sides_cancels():
    baseline = [Cost(cycles, 50, 0) for cycles in (900, 1100, 800, 1200)]
    found = method.difference(baseline, [Cost(one.cycles + 10, 50, 0) for one in baseline])
    assert found["extra_cycles_percent"] == {
        "mean": 1,
        "low": 1,
        "high": 1,
        "too_small_to_tell": False,
    }
    assert found["extra_instructions"]["too_small_to_tell"]


def test_a_layout_moves_code_and_data_and_keeps_the_order_of_initcalls():
    def in_order(folder, wanted):
        names = (line.split()[2] for line in (folder / "System.map").read_text().splitlines())
        return [name for name in names if wanted(name)]

    kernels = [layouts.kernel_in(layout, kernel.lab_kernel()) for layout in (1, 2)]
    for prefix in ("__riscv_sys_", "sysctl_"):
        before, after = (in_order(k, lambda n, p=prefix: n.startswith(p)) for k in kernels)
        assert before != after
        assert sorted(before) == sorted(after)
    before, after = (in_order(k, lambda n: n.startswith("__initcall__")) for k in kernels)
    assert len(before) > 50
    assert before == after


@pytest.mark.parametrize("name", ["handle_exception", "do_trap_ecall_u", "__schedule"])
def test_code_with_a_section_of_its_own_moves_all_over_the_cache(name):
    kernels = (layouts.kernel_in(n, kernel.lab_kernel()) for n in range(method.LAYOUTS))
    quarters = {KernelSymbols(one)[name] % 4096 // 1024 for one in kernels}
    assert len(quarters) >= 3


def test_each_sample_has_its_own_phase_of_the_timer(system):
    def phase(layout):
        with Sample(system("none"), layout).guest() as guest:
            guest.machine.run(2)
            return guest.machine.time

    phases = sorted(phase(layout) - phase(0) for layout in range(method.LAYOUTS))
    gaps = [after - before for before, after in zip(phases, [*phases[1:], 500_000], strict=True)]
    assert max(gaps) < 2 * 500_000 / method.LAYOUTS


@pytest.mark.full
def test_a_kernel_is_no_faster_than_other_layouts_of_itself():
    """The halves share no layout, just as a kernel and one with a defense compiled out do not."""
    side, _baselines = method.sides(Defenses(), [method.OFF])
    names = ("syscall", "open-close", "fork")
    benchmarks = {name: lambda sample, n=name: kernel_cost.cost_of(sample, n) for name in names}
    for costs in method.costs(benchmarks, [side], 2 * method.LAYOUTS).values():
        found = method.difference(costs[: method.LAYOUTS], costs[method.LAYOUTS :])["extra_cycles"]
        assert found["low"] < 0 < found["high"]


def test_a_mean_of_benchmarks_takes_one_sample_from_each_layout():
    def costs(*cycles):
        return [Cost(one, 1, 0) for one in cycles]

    baseline = {"short": costs(100, 100), "long": costs(1000, 1000)}
    defended = {"short": costs(110, 102), "long": costs(1020, 1100)}
    found = method.Measured(defended, {"off": baseline}).mean_against(baseline)
    estimate = found["off"]["extra_cycles_percent"]
    assert (estimate["low"], estimate["high"]) == (6, 6)


def test_only_ptstores_baseline_gets_its_shortcuts_and_gains_by_them():
    def baseline(defenses):
        return method.sides(Defenses.parse(defenses), [method.OFF])[1][method.OFF]

    assert baseline("xmp-pt").parameters == ()
    plain, quick = (
        kernel_cost.micro_cost(baseline(defenses).sample(0), "fork", 5)
        for defenses in ("xmp-pt", "tokens")
    )
    assert quick.instructions < plain.instructions - 2000
