"""What a program cost, as the core's probe counted it. The hardware has no such counters."""

from vexlab.model.riscv import Privilege
from vexlab.sim.events import Counters

FORMAT = 1
_MODES = {
    "user": Privilege.USER,
    "supervisor": Privilege.SUPERVISOR,
    "machine": Privilege.MACHINE,
}
_EVENTS = (
    *("icache_misses", "dcache_misses", "itlb_misses", "dtlb_misses"),
    *("loads", "stores", "exceptions", "interrupts"),
)


def between(before: Counters, after: Counters) -> dict[str, int]:
    """Gives the fields of `vexlab run --stats`, for the time between two readings."""
    counts = {"format": FORMAT}
    for total in ("cycles", "instructions"):
        first, last = getattr(before, total), getattr(after, total)
        by_mode = {f"{name}_{total}": last[mode] - first[mode] for name, mode in _MODES.items()}
        counts |= {total: sum(by_mode.values())} | by_mode
    counts |= {name: getattr(after, name) - getattr(before, name) for name in _EVENTS}
    return counts | {"traps": counts["exceptions"] + counts["interrupts"]}
