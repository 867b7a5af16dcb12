"""What SealPK costs: a change of rights, a context switch without keys, and the shadow stack."""

from dataclasses import asdict, replace
from typing import Any

from vexlab.base.parallel import on_every_core
from vexlab.bench import commands, cost_tables, kernel_cost, method
from vexlab.bench.measure import Sample
from vexlab.model.defenses import Defenses
from vexlab.systems.linux import boot
from vexlab.systems.linux.shadow_stack import FORMS

RIGHTS_SWITCHES = 100_000
# That form runs thirty times as long, and no layout could hide it.
MPROTECT_LAYOUTS = 2


def _shadow_stacks(sealpk: Defenses, plan: method.Plan) -> dict[str, Any]:
    on_every_core(commands.busybox_with, (*FORMS, None))
    plans = dict.fromkeys(FORMS, plan) | {"mprotect": replace(plan, layouts=MPROTECT_LAYOUTS)}
    forms = {f: method.measured(commands.benchmarks(f), sealpk, plans[f]) for f in FORMS}
    names = list(commands.definitions())
    means = {form: found.mean_overhead(names) for form, found in forms.items()}
    return {
        "programs": {
            name: {
                "baseline": asdict(forms["key"].usual(name)),
                "overhead_percent": {f: asdict(found.overhead(name)) for f, found in forms.items()},
                "against": {form: found.against(name) for form, found in forms.items()},
            }
            for name in names
        },
        "mean_percent": {form: asdict(mean) for form, mean in means.items()},
        "mean_against": {form: found.mean_against(names) for form, found in forms.items()},
        "mprotect_over_key": means["mprotect"].cycles / means["key"].cycles,
    }


def run(plan: method.Plan) -> dict[str, Any]:
    sealpk = Defenses.parse("sealpk")
    sample = Sample(boot.booted(sealpk))
    switch = method.measured(kernel_cost.benchmarks(["context-switch"]), sealpk, plan)
    return {
        **switch.method(),
        "rights_switch": asdict(kernel_cost.micro_cost(sample, "rights-switch", RIGHTS_SWITCHES)),
        "context_switch_without_keys": switch.row("context-switch"),
        "shadow_stack": _shadow_stacks(sealpk, plan),
    }


def table(report: dict[str, Any]) -> cost_tables.Table:
    stacks = report["shadow_stack"]
    rows = {"context-switch, with no keys": report["context_switch_without_keys"]["against"]}
    for form in FORMS:
        rows |= {
            f"{name}, {form}": row["against"][form] for name, row in stacks["programs"].items()
        }
        rows[f"mean, {form}"] = stacks["mean_against"][form]
    return cost_tables.by_baseline("sealpk", rows)


def as_text(report: dict[str, Any]) -> str:
    return (
        f"{table(report).as_text()}\n{cost_tables.legend(report)}\n"
        f"mprotect has only {MPROTECT_LAYOUTS} layouts. Its overhead is "
        f"{report['shadow_stack']['mprotect_over_key']:.0f} times the key's.\n"
        f"A rights switch takes {report['rights_switch']['cycles']:.1f} cycles."
    )
