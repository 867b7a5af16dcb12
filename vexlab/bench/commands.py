"""The BusyBox commands that spend their time in user mode, each on the same text."""

import io
import random
import string

from vexlab.base.errors import LabError
from vexlab.bench import kernel_cost
from vexlab.bench.measure import CYCLE_LIMIT, Cost, reading
from vexlab.build.programs import MAX_PROGRAM_BYTES
from vexlab.sim.elf import Executable
from vexlab.sim.events import Event, Kind
from vexlab.systems.linux import boot, rootfs, shadow_stack
from vexlab.systems.linux.guest import LinuxGuest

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


def busybox_with(form: str | None) -> Executable:
    folder = rootfs.busybox(shadow_stack.compiler(form) if form else None)
    return Executable(folder / "busybox", MAX_PROGRAM_BYTES)


def cost_of(
    system: boot.BootedLinux, command: list[str], form: str | None, line_count: int = TEXT_LINES
) -> tuple[Cost, bytes]:
    """Runs a command, and gives its cost from its first instruction to its end, and its output."""
    busybox = busybox_with(form)
    starts: list[Cost] = []
    with LinuxGuest(system) as guest:

        def on_entry(_retire: Event) -> None:
            starts.append(reading(guest.machine))

        guest.machine.watch(Kind.RETIRE, on_entry, pc=busybox.entry)
        guest.read_stdin = io.BytesIO(_text(line_count)).read
        guest.add_file(_PATH, busybox.contents)
        result = guest.run([_PATH, *command], limit=CYCLE_LIMIT)
        if result.status != 0:
            raise LabError(f"{command[0]} failed with shadow stack {form}.", "Run `make test`.")
        return reading(guest.machine).since(starts[0]), result.stdout
