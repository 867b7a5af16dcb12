"""Counts the cycles and instructions of one run in a guest."""

import io
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import astuple, dataclass
from functools import partial
from pathlib import Path
from statistics import fmean

from vexlab.base.errors import LabError
from vexlab.build import soc
from vexlab.build.cache import Job, artifact
from vexlab.model.riscv import Privilege
from vexlab.sim.elf import Executable
from vexlab.sim.events import Event, Kind
from vexlab.sim.guest import Ending, Result
from vexlab.sim.machine import Channel, Machine
from vexlab.systems.linux import guest as linux_guest
from vexlab.systems.linux.boot import BOOT_CYCLE_LIMIT, BootedLinux
from vexlab.systems.linux.guest import LinuxGuest
from vexlab.systems.linux.rootfs import STUDENT_UID

CYCLE_LIMIT = 4_000_000_000
_TICKS_A_SECOND = 100
# The multiples of this fraction spread evenly, however many of them are taken.
_GOLDEN_RATIO = (5**0.5 - 1) / 2


def timer_phase(layout: int) -> int:
    """Gives the cycles by which a layout's run starts later, within one tick of the timer."""
    tick_cycles = soc.memory_map().clock_hz // _TICKS_A_SECOND
    return int(layout * _GOLDEN_RATIO % 1 * tick_cycles)


@dataclass(frozen=True)
class Sample:
    """A booted system in one link layout. That number also picks the seed and the timer's phase."""

    system: BootedLinux
    layout: int = 0

    def guest(self) -> LinuxGuest:
        guest = LinuxGuest(self.system, seed=self.layout)
        guest.machine.skip(timer_phase(self.layout))
        return guest


@dataclass(frozen=True)
class Cost:
    cycles: float
    instructions: float
    user_instructions: float

    def since(self, start: "Cost", operations: int = 1) -> "Cost":
        pairs = zip(astuple(start), astuple(self), strict=True)
        return Cost(*((after - before) / operations for before, after in pairs))

    @classmethod
    def mean(cls, costs: Sequence["Cost"]) -> "Cost":
        return cls(*map(fmean, zip(*map(astuple, costs), strict=True)))


def reading(machine: Machine) -> Cost:
    """Reads the counters, which have run since reset."""
    return Cost(machine.cycles, machine.instructions, machine.instructions_in(Privilege.USER))


@dataclass(frozen=True)
class Overhead:
    """In percent."""

    cycles: float
    instructions: float

    @classmethod
    def between(cls, baseline: Cost, defended: Cost) -> "Overhead":
        return cls(
            100 * (defended.cycles / baseline.cycles - 1),
            100 * (defended.instructions / baseline.instructions - 1),
        )

    @classmethod
    def mean(cls, overheads: Sequence["Overhead"]) -> "Overhead":
        return cls(fmean(o.cycles for o in overheads), fmean(o.instructions for o in overheads))


def remembered(sample: Sample, work: Sequence[object], run: Callable[[], Cost]) -> Cost:
    """Keeps a run's cost in the cache, since the same run always costs the same.

    Several reports then share their baselines, and an interrupted one goes on where it stopped.
    """

    def build(job: Job) -> None:
        (job.out / "cost.json").write_text(json.dumps(astuple(run())))

    inputs = [sample.system.snapshot.parent, sample.layout, Path(linux_guest.__file__), *work]
    folder = artifact("cost", "Measuring", inputs, build, quiet=True)
    return Cost(*json.loads((folder / "cost.json").read_text()))


def measure(
    sample: Sample,
    command: Sequence[str],
    files: Mapping[str, bytes],
    operations: int = 1,
    uid: int = STUDENT_UID,
) -> Cost:
    """Runs a command in a new guest, and gives the cost of one of its operations."""
    work = [*command, *files, *files.values(), operations, uid]
    run = partial(_between_lines, sample, command, files, operations, uid)
    return remembered(sample, work, run)


def _between_lines(
    sample: Sample, command: Sequence[str], files: Mapping[str, bytes], operations: int, uid: int
) -> Cost:
    readings: list[Cost] = []
    complaints = bytearray()

    with sample.guest() as guest:

        def on_output(channel: Channel, data: bytes) -> None:
            if channel is Channel.STDOUT:
                readings.append(reading(guest.machine))
            else:
                complaints.extend(data)

        guest.write_output = on_output
        for path, contents in files.items():
            guest.add_file(path, contents)
        result = guest.run(command, uid=uid, limit=CYCLE_LIMIT)

    if result.status != 0 or len(readings) != 2:
        raise LabError(
            f"The benchmark `{' '.join(command)}` failed: {result.ending.value}, with status "
            f"{result.status}, after {len(readings)} writes. {complaints.decode(errors='replace')}",
            "It must exit with status 0, and write to standard output just twice: as the measured "
            "part starts, and as it ends.",
        )
    return readings[1].since(readings[0], operations)


@dataclass(frozen=True)
class WholeRun:
    cost: Cost
    result: Result
    ending_in_words: str


def whole_run(
    sample: Sample, program: Executable, command: Sequence[str], stdin: bytes, limit: int
) -> WholeRun:
    """Counts from a program's first instruction to the end of its exit."""
    with sample.guest() as guest:
        start = reading(guest.machine)

        def on_entry(_retire: Event) -> None:
            nonlocal start
            guest.machine.unwatch(watch)
            start = reading(guest.machine)

        watch = guest.machine.watch(
            Kind.RETIRE, on_entry, pc=program.entry, privileges=[Privilege.USER]
        )
        guest.read_stdin = io.BytesIO(stdin).read
        guest.add_file(command[0], program.contents)
        result = guest.run(command, limit=limit)
        return WholeRun(reading(guest.machine).since(start), result, guest.in_words(result))


def cycles_to_prompt(system: BootedLinux) -> int:
    """Counts from reset until a shell on the console has shown its prompt and gone to sleep."""
    shown = bytearray()
    with LinuxGuest(system) as guest:
        machine = guest.machine

        def on_idle(idle: Event) -> None:
            shown.extend(machine.receive(Channel.CONSOLE))
            if shown.endswith(b"$ "):
                guest.stop()
            machine.skip(idle.value)

        machine.on_idle = on_idle
        result = guest.run(["sh", "-l"], on_console=True, limit=BOOT_CYCLE_LIMIT)
        if result.ending is not Ending.STOPPED:
            raise LabError("The shell showed no prompt.", "Run `make test` to find what is broken.")
        return machine.cycles


def shell_command(prepare: str, run: str) -> list[str]:
    return ["sh", "-ec", f"{prepare}\necho\n{run}\necho"]
