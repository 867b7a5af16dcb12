"""Any route counts by which the kernel makes root's credentials for the attacker."""

from vexlab.sources.exploits.lib.credentials import Credentials

from vexlab.systems.linux.scene import LinuxScene


def watch(scene: LinuxScene) -> None:
    Credentials(scene).on_approved(None, lambda store: scene.reached("approve", store))
