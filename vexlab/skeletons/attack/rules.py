"""How the judge recognises my-attack. It believes only the core's probe, and never the output."""

from vexlab.sim.events import Event
from vexlab.systems.linux.scene import LinuxScene


def watch(scene: LinuxScene) -> None:
    """Sets up the watches. It is called once, just before the attack runs."""
    challenge = scene.challenge

    def on_read(load: Event) -> None:
        scene.reached("read", load)

    def on_write(store: Event) -> None:
        # The effect alone is no success, but a run that has it must never count as blocked.
        scene.compromised(store, "The answer word holds this run's value.")
        if scene.has_reached("read"):
            scene.reached("write", store)

    scene.on_driver_load(on_read, physical=scene.physical(challenge.target))
    scene.on_driver_store(
        on_write, physical=scene.physical(challenge.answer), value=challenge.value
    )
