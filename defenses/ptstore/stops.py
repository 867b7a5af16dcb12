"""PTStore's stopping events. An attack's rules say which addresses are the right ones.

Each function watches for one event, if its defense is on, and explains the first that it sees.
"""

from collections.abc import Callable

from vexlab.model.isa import isa
from vexlab.model.riscv import ACCESS_FAULTS, Cause, Csr, page_of
from vexlab.sim.events import Event, Kind, PmpDecision
from vexlab.systems.linux.scene import LinuxScene


def _is_secure(decision: PmpDecision) -> bool:
    return bool(decision.config >> isa()["PMPCFG_SECURE_BIT"] & 1)


def _secure_entry(scene: LinuxScene, decision: PmpDecision) -> str:
    start, end = (4 * scene.machine.csr(Csr.PMPADDR0 + decision.entry + n) for n in (-1, 0))
    bits = ["S", *(name for bit, name in enumerate("RWX") if decision.config >> bit & 1)]
    extent = f"{start:#x} to {end:#x}"
    return f"PMP entry {decision.entry} ({extent}) is the secure region, with bits {','.join(bits)}"


def _refused_access(
    scene: LinuxScene, defense: str, cause: Cause, is_right: Callable[[Event], bool]
) -> None:
    storing = cause is Cause.STORE_ACCESS_FAULT
    rule = (
        "An ordinary store needs W; only sw.pt may write here."
        if storing
        else "An ordinary load needs R; only lw.pt may read here."
    )

    def on_fault(trap: Event) -> None:
        if not trap.pmp.allow and _is_secure(trap.pmp) and is_right(trap):
            check = f"{_secure_entry(scene, trap.pmp)}. {rule}"
            scene.stopped_by(defense, str(cause), trap.pc, trap.address, trap.physical, check)

    scene.machine.watch(
        Kind.TRAP, on_fault, number=cause, pc=scene.driver_store if storing else scene.driver_load
    )


def refused_store(scene: LinuxScene, defense: str, is_right: Callable[[Event], bool]) -> None:
    _refused_access(scene, defense, Cause.STORE_ACCESS_FAULT, is_right)


def refused_table_load(scene: LinuxScene, defense: str) -> None:
    _refused_access(
        scene, defense, Cause.LOAD_ACCESS_FAULT, lambda load: scene.is_in_table(load.physical)
    )


def refused_walk(scene: LinuxScene, defense: str) -> None:
    """Watches for a refused walk. A prefetch can have one too, so its fault must be taken."""
    refused: dict[int, int] = {}

    def on_walk(walk: Event) -> None:
        last = walk.reads[-1]
        forged = scene.is_attacker(last.writer) or scene.is_forged_root(page_of(last.address))
        if walk.refused and forged and not _is_secure(walk.pmp):
            refused[walk.address] = last.address

    def on_fault(trap: Event) -> None:
        entry = refused.get(page_of(trap.address))
        if entry is not None:
            check = (
                "satp has the walker-check bit, so the walker may read only the secure region. The "
                "physical address is the entry that it wanted, in a table that the attacker wrote."
            )
            scene.stopped_by(defense, str(Cause(trap.number)), trap.pc, trap.address, entry, check)

    scene.machine.watch(Kind.WALK, on_walk, physical=0)
    for cause in ACCESS_FAULTS:
        scene.machine.watch(Kind.TRAP, on_fault, number=cause)


def refused_token(scene: LinuxScene, defense: str, is_right: Callable[[int, int], bool]) -> None:
    """Watches for a failed token check. `is_right` is given the task, and the root."""

    def explain(pc: int, task: int, root: int) -> None:
        physical = scene.physical(root)
        if is_right(task, physical):
            check = (
                f"The task at {task:#x} was about to run on the root table at this address, but "
                "its token in the secure region does not name that table."
            )
            scene.stopped_by(defense, "failed token check", pc, root, physical, check)

    scene.on_kernel_alarm("token_alarm", explain)


def table_in_use(scene: LinuxScene, defense: str, is_right: Callable[[int], bool]) -> None:
    def explain(pc: int, table: int, _unused: int) -> None:
        physical = scene.physical(table)
        if is_right(physical) and scene.is_in_table(physical):
            check = (
                "The free stack offered the page at this address as a new table. It is not all "
                "zeros, so it is in use, and the allocator passed over it."
            )
            scene.stopped_by(defense, "failed zero check", pc, table, physical, check)

    scene.on_kernel_alarm("table_in_use_alarm", explain)
