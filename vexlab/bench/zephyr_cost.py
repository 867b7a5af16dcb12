"""What the module adds to Zephyr: to a thread switch, to its code and to its RAM."""

import shutil
from functools import partial
from pathlib import Path
from typing import Any

from vexlab.base.errors import LabError
from vexlab.base.parallel import in_parallel, on_every_core
from vexlab.bench import cost_tables, layouts, method
from vexlab.bench.estimates import CONFIDENCE_PERCENT
from vexlab.bench.measure import Cost, reading
from vexlab.build import simulator
from vexlab.build.cache import Job, artifact
from vexlab.model.riscv import Register
from vexlab.sim import bare
from vexlab.sim.bare_guest import BareGuest
from vexlab.sim.elf import Executable
from vexlab.sim.events import Event, Kind
from vexlab.sim.machine import Machine
from vexlab.sim.symbols import Symbols
from vexlab.systems.mcu.guest import PROFILE
from vexlab.systems.mcu.zephyr import tree

APPLICATION = tree.MODULE / "tests/switch_cost"
GUARDS = {"with the stack guard": "y", "without it": "n"}
CYCLE_LIMIT = 50_000_000


def _switch_costs(image: Executable) -> dict[bool, Cost]:
    """Gives the mean cost of one switch, by whether the threads' partitions have keys."""
    rounds: dict[bool, list[Cost]] = {}
    starts: list[tuple[bool, Cost]] = []
    machine = Machine(simulator.library(profile=PROFILE), PROFILE)

    def on_start(_entry: Event) -> None:
        starts.append((bool(machine.register(Register.A0)), reading(machine)))

    def on_end(_entry: Event) -> None:
        has_keys, start = starts.pop()
        each = reading(machine).since(start, machine.register(Register.A0))
        rounds.setdefault(has_keys, []).append(each)

    with BareGuest(machine, image, can_be_reset=True) as guest:
        machine.watch(Kind.RETIRE, on_start, pc=image.symbols["round_starts"])
        machine.watch(Kind.RETIRE, on_end, pc=image.symbols["round_ends"])
        result = guest.resume(CYCLE_LIMIT)
        if result.status != 0:
            raise LabError(
                f"Zephyr's benchmark failed: {guest.in_words(result)}.",
                f"Run `vexlab run --bare --profile {PROFILE} {image.path}` to see its console.",
            )
    return {has_keys: Cost.mean(costs) for has_keys, costs in rounds.items()}


def _built(guard: str, module: str, layout_count: int) -> list[Executable]:
    """Compiles the application once, and links it in each layout."""
    settings = [f"CONFIG_HW_STACK_PROTECTION={guard}", f"CONFIG_VEXLAB={module}"]

    def build(job: Job) -> None:
        order = job.work / "layout.ld"
        order.touch()
        tree.configure(job, APPLICATION, [*settings, f"LAYOUT_FILE={order}"])
        shutil.copy(tree.compiled(job), usual := job.out / "0.elf")
        functions = [name for name, _extent in Symbols(usual).functions()]
        for layout in range(1, layout_count):
            order.write_text(layouts.function_order(layout, functions))
            shutil.copy(tree.compiled(job), job.out / f"{layout}.elf")

    inputs = [*tree.inputs(APPLICATION, settings), layout_count, Path(layouts.__file__)]
    folder = artifact("zephyr-layouts", "Linking Zephyr in each layout", inputs, build)
    return [Executable(folder / f"{n}.elf", bare.MAX_FILE_BYTES) for n in range(layout_count)]


def _code_bytes(image: Executable) -> int:
    return image.symbols["__text_region_end"] - image.symbols["__rom_region_start"]


def _ram_bytes(image: Executable) -> int:
    """Counts the kernel's data, with any padding inside it."""
    return image.symbols["__kernel_ram_end"] - image.symbols["__kernel_ram_start"]


def _compared(guard: str, layout_count: int) -> dict[str, Any]:
    stock, ours = in_parallel(*(partial(_built, guard, on, layout_count) for on in "ny"))
    usual = [costs[False] for costs in on_every_core(_switch_costs, stock)]
    defended = on_every_core(_switch_costs, ours)
    return {
        "without_keys": method.difference(usual, [costs[False] for costs in defended]),
        "with_keys": method.difference(usual, [costs[True] for costs in defended]),
        "added_code_bytes": _code_bytes(ours[0]) - _code_bytes(stock[0]),
        "added_ram_bytes": _ram_bytes(ours[0]) - _ram_bytes(stock[0]),
        "secure_region_bytes": len(ours[0].symbols.extent("vexlab_secure")),
    }


def run(plan: method.Plan) -> dict[str, Any]:
    count = plan.layouts or method.LAYOUTS
    return {
        "layouts": count,
        "confidence_percent": CONFIDENCE_PERCENT,
        "version": tree.version(),
        "switch": {name: _compared(guard, count) for name, guard in GUARDS.items()},
    }


def table(report: dict[str, Any]) -> cost_tables.Table:
    rows = [
        [
            name,
            f"{row['without_keys']['baseline']['cycles']:,.0f}",
            *(cost_tables.percent(row[which]) for which in ("without_keys", "with_keys")),
            *(f"{row[added]:+,}" for added in ("added_code_bytes", "added_ram_bytes")),
        ]
        for name, row in report["switch"].items()
    ]
    headings = ["cycles", "the module", "and keys", "bytes of code", "bytes of RAM"]
    return cost_tables.Table([f"a switch in Zephyr {report['version']}", *headings], rows)


def as_text(report: dict[str, Any]) -> str:
    legend = cost_tables.legend(report).replace(" and timer phases", "")
    return f"{table(report).as_text()}\n{legend}"
