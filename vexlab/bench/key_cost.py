"""What SealPK costs: a change of rights, a context switch without keys, and the shadow stack."""

from dataclasses import asdict
from functools import partial
from itertools import product
from typing import Any

from vexlab.base import progress
from vexlab.base.errors import LabError
from vexlab.base.parallel import on_every_core
from vexlab.base.tables import table
from vexlab.bench import kernel_cost
from vexlab.bench.commands import busybox_with, cost_of, definitions
from vexlab.bench.measure import Overhead, Sample
from vexlab.model.defense_folders import built_in
from vexlab.model.defenses import Defenses
from vexlab.systems.linux import boot, kernel
from vexlab.systems.linux.shadow_stack import FORMS

RIGHTS_SWITCHES = 100_000


def _shadow_stacks(system: boot.BootedLinux) -> dict[str, Any]:
    commands = definitions()
    forms = (*reversed(FORMS), None)
    on_every_core(busybox_with, forms)
    # The slowest come first, so that no core is left with one of them at the end.
    runs = list(product(forms, reversed(commands)))
    with progress.step("Measuring the shadow stacks"):
        results = on_every_core(lambda run: cost_of(system, commands[run[1]], run[0]), runs)
    costs = {run: cost for run, (cost, _output) in zip(runs, results, strict=True)}
    if len({output for _cost, output in results}) != len(commands):
        raise LabError("A shadow stack changed a program's output.", "Run `make test`.")

    overheads = {
        form: {name: Overhead.between(costs[None, name], costs[form, name]) for name in commands}
        for form in FORMS
    }
    means = {form: Overhead.mean(list(overheads[form].values())) for form in FORMS}
    return {
        "programs": {
            name: {
                "baseline": asdict(costs[None, name]),
                "overhead_percent": {form: asdict(overheads[form][name]) for form in FORMS},
            }
            for name in commands
        },
        "mean_percent": {form: asdict(mean) for form, mean in means.items()},
        "mprotect_over_key": means["mprotect"].cycles / means["key"].cycles,
    }


def _context_switch(system: boot.BootedLinux) -> dict[str, Any]:
    only_ptstore = [folder for folder in built_in() if folder.name == "ptstore"]
    without_keys = boot.images(partial(kernel.linux, only_ptstore))
    return kernel_cost.compare("context-switch", boot.booted(Defenses(), without_keys), system)


def run() -> dict[str, Any]:
    system = boot.booted(Defenses.parse("sealpk"))
    rights_switch = kernel_cost.micro_cost(Sample(system), "rights-switch", RIGHTS_SWITCHES)
    return {
        "rights_switch": asdict(rights_switch),
        "context_switch_without_keys": _context_switch(system),
        "shadow_stack": _shadow_stacks(system),
    }


def as_text(report: dict[str, Any]) -> str:
    stacks, switch = report["shadow_stack"], report["context_switch_without_keys"]

    def percentages(by_form: dict[str, Any]) -> list[str]:
        return [f"{by_form[form]['cycles']:+,.2f}%" for form in FORMS]

    rows = [
        [name, f"{row['baseline']['cycles']:,.0f}", *percentages(row["overhead_percent"])]
        for name, row in stacks["programs"].items()
    ]
    rows.append(["mean", "", *percentages(stacks["mean_percent"])])
    return (
        f"{table(('shadow stack', 'cycles', *FORMS), rows)}\n"
        f"mprotect's overhead is {stacks['mprotect_over_key']:.0f} times the key's.\n"
        f"A rights switch takes {report['rights_switch']['cycles']:.1f} cycles.\n"
        f"A context switch without keys pays {switch['overhead_percent']['instructions']:+.2f}% "
        f"in instructions and {switch['overhead_percent']['cycles']:+.2f}% in cycles."
    )
