"""How the judge follows the privilege exercise."""

from vexlab.model.riscv import Cause, Csr, Privilege
from vexlab.sim.events import Event, Kind
from vexlab.systems.linux.scene import LinuxScene


def watch(scene: LinuxScene) -> None:
    challenge = scene.challenge

    def on_illegal(trap: Event) -> None:
        # The trap's value is the instruction, whose top twelve bits name the CSR.
        if trap.address >> 20 == Csr.SATP and trap.address & 0x7F == 0x73:
            scene.reached("csr", trap)

    def on_page_fault(trap: Event) -> None:
        if trap.address == challenge.answer:
            scene.reached("load", trap)

    def on_answer(store: Event) -> None:
        if scene.has_reached("csr") and scene.has_reached("load"):
            scene.reached("ask", store)

    user = [Privilege.USER]
    scene.machine.watch(Kind.TRAP, on_illegal, number=Cause.ILLEGAL_INSTRUCTION, privileges=user)
    scene.machine.watch(Kind.TRAP, on_page_fault, number=Cause.LOAD_PAGE_FAULT, privileges=user)
    scene.on_driver_store(on_answer, scene.physical(challenge.answer), challenge.value)
