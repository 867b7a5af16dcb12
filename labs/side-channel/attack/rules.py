"""The steps are those of bounds-bypass, and only the noisy call may be used."""

from vexlab.sources.exploits.lib import noisy

from vexlab.systems.ward.scene import WardScene


def watch(scene: WardScene) -> None:
    lookup = scene.symbols.extent("sys_lab_lookup")
    noisy.allow_only(scene, "lab_noisy_lookup")
    noisy.remark_on_wrong_answers(scene)
    scene.follow_leak(lambda load: load.pc in lookup)
