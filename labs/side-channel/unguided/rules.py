"""The program may use its edition's call, and may not read the table that the call reads."""

from vexlab.sources.exploits.lib import noisy

from vexlab.model.riscv import Privilege
from vexlab.sim.events import Event, Kind
from vexlab.systems.ward.scene import WardScene


def watch(scene: WardScene) -> None:
    def on_load(_load: Event) -> None:
        scene.forfeit("This task does not allow a load from the shared table")

    shared, user = noisy.shared_page(scene), [Privilege.USER]
    for kind in (Kind.LOAD, Kind.TRANSIENT_LOAD):
        scene.machine.watch(kind, on_load, physical=shared, privileges=user)
    noisy.allow_only(scene, scene.edition["CALL"])
    noisy.remark_on_wrong_answers(scene)
    scene.on_secret_handed_in(lambda call: scene.reached("answer", call))
