"""The BusyBox commands that spend their time in user mode, each on the same text."""

import random
import string
from functools import cache, partial
from pathlib import Path

from vexlab.base.errors import LabError
from vexlab.bench import kernel_cost, layouts
from vexlab.bench.measure import CYCLE_LIMIT, Cost, Sample, WholeRun, remembered, whole_run
from vexlab.bench.method import Benchmark
from vexlab.build import libc
from vexlab.build.cache import Job, artifact
from vexlab.build.programs import MAX_PROGRAM_BYTES
from vexlab.sim.elf import Executable
from vexlab.systems.linux import rootfs
from vexlab.systems.linux.system import LINUX

TEXT_LINES = 200
_PATH = "/tmp/busybox"


def definitions() -> dict[str, list[str]]:
    commands: dict[str, list[str]] = kernel_cost.definitions()["cpu-bound"]
    return commands


def _text(line_count: int) -> bytes:
    """Lines of about 40 bytes, of words of which some are much commoner than others."""
    choose = random.Random(1)
    words = [
        "".join(choose.choices(string.ascii_lowercase, k=choose.randint(2, 9))) for _ in range(300)
    ]
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    lines = (" ".join(choose.choices(words, weights, k=6)) + "\n" for _ in range(line_count))
    return "".join(lines).encode()


def _linked(form: str | None, options: list[str]) -> Path:
    compiler = LINUX.compiler(form) or libc.compiler()
    objects = rootfs.busybox(compiler) / "busybox.o"

    def build(job: Job) -> None:
        job.run(compiler, objects, "-Wl,--gc-sections", *options, "-o", job.out / "busybox")

    inputs = [objects.parent, *options]
    return artifact("busybox-linked", "Linking BusyBox", inputs, build, quiet=True) / "busybox"


@cache
def busybox_with(form: str | None, layout: int = 0) -> Executable:
    symbols = Executable(_linked(form, []), MAX_PROGRAM_BYTES).symbols
    options = layouts.program_options(layout, (name for name, _extent in symbols.functions()))
    return Executable(_linked(form, ["-s", *options]), MAX_PROGRAM_BYTES)


def run(sample: Sample, name: str, form: str | None, line_count: int = TEXT_LINES) -> WholeRun:
    command = [_PATH, *definitions()[name]]
    busybox = busybox_with(form, sample.layout)
    done = whole_run(sample, busybox, command, _text(line_count), CYCLE_LIMIT)
    if done.result.status != 0:
        raise LabError(f"{name} failed with shadow stack {form}.", "Run `make test`.")
    return done


def _cost(sample: Sample, name: str, form: str | None, line_count: int) -> Cost:
    defenses = sample.system.defenses
    form = (form or defenses.shadow_stack) if defenses.enabled else None
    work = [busybox_with(form, sample.layout).contents, *definitions()[name], _text(line_count)]
    return remembered(sample, work, lambda: run(sample, name, form, line_count).cost)


def benchmarks(form: str | None = None, line_count: int = TEXT_LINES) -> dict[str, Benchmark]:
    """With `form`, a defended system runs that shadow stack in place of its own."""
    return {n: partial(_cost, name=n, form=form, line_count=line_count) for n in definitions()}
