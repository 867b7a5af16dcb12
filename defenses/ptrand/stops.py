"""PT-Rand's stopping events."""

from vexlab.model.riscv import Cause
from vexlab.sim.events import Event, Kind
from vexlab.systems.linux.scene import LinuxScene

_NAMES = ("ptrand", "ptrand-weak")


def missed_table(scene: LinuxScene) -> None:
    """Watches for the driver looking for a table where the linear map would have had it."""

    def on_fault(trap: Event) -> None:
        physical = scene.physical(trap.address)
        if not trap.physical and scene.is_in_table(physical):
            check = (
                "A page table lies at this physical address, but it has left the linear map. Only "
                "an address with the secret added reaches it."
            )
            for name in _NAMES:
                cause = str(Cause(trap.number))
                scene.stopped_by(name, cause, trap.pc, trap.address, physical, check)

    scene.machine.watch(Kind.TRAP, on_fault, number=Cause.LOAD_PAGE_FAULT, pc=scene.driver_load)
    scene.machine.watch(Kind.TRAP, on_fault, number=Cause.STORE_PAGE_FAULT, pc=scene.driver_store)


def wrong_guess(scene: LinuxScene) -> None:
    """Watches for the kernel stopping the machine over a fault of the driver's."""
    guesses: dict[int, int] = {}

    def explain(_caller: int, address: int, _unused: int) -> None:
        if address in guesses:
            check = (
                "The address is where the tables could have been, and are not. The kernel panics."
            )
            for name in _NAMES:
                scene.stopped_by(name, "wrong guess", guesses[address], address, 0, check)

    for driver in (scene.driver_load, scene.driver_store):
        scene.machine.watch(
            Kind.TRAP, lambda trap: guesses.update({trap.address: trap.pc}), pc=driver
        )
    scene.on_kernel_alarm("wrong_guess_alarm", explain)
