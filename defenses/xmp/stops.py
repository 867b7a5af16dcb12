"""xMP's stopping events in the kernel."""

from collections.abc import Callable

from vexlab.model.riscv import Cause
from vexlab.sim.events import Event, Kind
from vexlab.systems.linux.scene import LinuxScene


def closed_domain(scene: LinuxScene, defense: str, is_right: Callable[[Event], bool]) -> None:
    def on_fault(trap: Event) -> None:
        if trap.key_refused and is_right(trap):
            check = f"The page is in domain {trap.key}, which sdomain does not have open."
            cause = str(Cause.STORE_PAGE_FAULT)
            scene.stopped_by(defense, cause, trap.pc, trap.address, trap.physical, check)

    scene.machine.watch(Kind.TRAP, on_fault, number=Cause.STORE_PAGE_FAULT, pc=scene.driver_store)


def _refused_pointer(
    scene: LinuxScene, defense: str, alarm: str, what: str, is_right: Callable[[int, int], bool]
) -> None:
    def explain(pc: int, task: int, pointer: int) -> None:
        physical = scene.physical(pointer)
        if is_right(task, physical):
            check = f"The tag of the task at {task:#x} was not made for the {what} at this address."
            scene.stopped_by(defense, "failed authentication", pc, pointer, physical, check)

    scene.on_kernel_alarm(alarm, explain)


def refused_root(scene: LinuxScene, is_right: Callable[[int, int], bool]) -> None:
    """Watches for a root that fails authentication. `is_right` is given the task and the root."""
    _refused_pointer(scene, "xmp-pt", "root_alarm", "root table", is_right)


def refused_credentials(scene: LinuxScene, is_right: Callable[[int, int], bool]) -> None:
    _refused_pointer(scene, "xmp-cred", "cred_alarm", "credentials", is_right)
