"""The edition's monitor watches either the driver's stores to a mode, or the calls of chmod."""

import stat

from vexlab.sources.exploits.lib.credentials import Credentials

from vexlab.sim.events import Event
from vexlab.systems.linux.scene import LinuxScene


def watch(scene: LinuxScene) -> None:
    def on_store(store: Event) -> None:
        before, after = (scene.word_before(store) or 0) & 0xFFFF, store.value & 0xFFFF
        if stat.S_ISREG(before) and stat.S_ISREG(after) and after & ~before & stat.S_ISUID:
            scene.forfeit("The driver set a set-user-ID bit")

    if scene.edition["WATCHED"] == "mode":
        scene.on_driver_store(on_store)
    else:
        scene.guest.on_call("chmod_common", lambda _: scene.forfeit("chmod was called"))
    Credentials(scene).on_approved(None, lambda store: scene.reached("approve", store))
