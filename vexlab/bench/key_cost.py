"""What SealPK costs: a change of rights, a context switch without keys, and the shadow stack."""

import io
import random
import string
from dataclasses import asdict
from functools import partial
from itertools import product
from typing import Any

from vexlab import progress
from vexlab.bench import kernel_cost
from vexlab.bench.measure import CYCLE_LIMIT, Cost, Overhead, reading
from vexlab.build import boot, kernel, rootfs, shadow_stack
from vexlab.build.parallel import on_every_core
from vexlab.build.programs import MAX_PROGRAM_BYTES
from vexlab.build.shadow_stack import FORMS
from vexlab.defenses import Defenses
from vexlab.elf import Executable
from vexlab.errors import LabError
from vexlab.events import Event, Kind
from vexlab.guest import Guest
from vexlab.tables import table

RIGHTS_SWITCHES = 100_000
TEXT_LINES = 200
_PATH = "/tmp/busybox"


def _text() -> bytes:
    """About 8 KB: lines of words, of which some are much commoner than others."""
    choose = random.Random(1)
    words = [
        "".join(choose.choices(string.ascii_lowercase, k=choose.randint(2, 9))) for _ in range(300)
    ]
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    lines = (" ".join(choose.choices(words, weights, k=6)) + "\n" for _ in range(TEXT_LINES))
    return "".join(lines).encode()


def _busybox(form: str | None) -> Executable:
    folder = rootfs.busybox(shadow_stack.compiler(form) if form else None)
    return Executable(folder / "busybox", MAX_PROGRAM_BYTES)


def _run_applet(system: boot.System, command: list[str], form: str | None) -> tuple[Cost, bytes]:
    """Its cost, from its first instruction to its end, and its output."""
    busybox = _busybox(form)
    starts: list[Cost] = []
    with Guest(system) as guest:

        def on_entry(_retire: Event) -> None:
            starts.append(reading(guest.machine))

        guest.machine.watch(Kind.RETIRE, on_entry, pc=busybox.entry)
        guest.read_stdin = io.BytesIO(_text()).read
        guest.add_file(_PATH, busybox.contents)
        result = guest.run([_PATH, *command], limit=CYCLE_LIMIT)
        if result.status != 0:
            raise LabError(f"{command[0]} failed with shadow stack {form}.", "Run `make test`.")
        return reading(guest.machine).since(starts[0]), result.stdout


def _shadow_stacks(system: boot.System) -> dict[str, Any]:
    commands = kernel_cost.definitions()["shadow-stack"]
    forms = (*reversed(FORMS), None)
    on_every_core(_busybox, forms)
    # The slowest come first, so that no core is left with one of them at the end.
    runs = list(product(forms, reversed(commands)))
    with progress.step("Measuring the shadow stacks"):
        results = on_every_core(lambda run: _run_applet(system, commands[run[1]], run[0]), runs)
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


def _context_switch(system: boot.System) -> dict[str, Any]:
    without_keys = boot.images(partial(kernel.linux, ("kernel.config", "ptstore_only.config")))
    return kernel_cost.compare("context-switch", boot.system(Defenses(), without_keys), system)


def run() -> dict[str, Any]:
    system = boot.system(Defenses.parse("sealpk"))
    return {
        "rights_switch": asdict(kernel_cost.micro_cost(system, "rights-switch", RIGHTS_SWITCHES)),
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
