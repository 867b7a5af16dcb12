"""Watches for the stopping events that a defense declares itself, and that no attack knows of."""

from functools import partial

from vexlab.judge import rule_files
from vexlab.judge.base_scene import BaseScene
from vexlab.model.defense_folders import STOPS, DefenseFolder
from vexlab.sim.events import Event


class _Alarms:
    """Counts an alarm only once the attack has begun, so that a false one blocks nothing."""

    def __init__(self, scene: BaseScene) -> None:
        self._scene, self._has_used_bug = scene, False
        self._watches = [scene.guest.on_call(name, self._on_bug) for name in scene.bug_functions]

    def _on_bug(self, _entry: Event) -> None:
        self._has_used_bug = True
        for watch in self._watches:
            self._scene.machine.unwatch(watch)

    def watch(self, folder: DefenseFolder, defense: str) -> None:
        for function, meaning in folder.defense[defense].alarms.items():
            if function not in self._scene.symbols:
                raise folder.manifest.error(
                    f"defense.{defense}.alarms.{function}",
                    "The kernel has no such function",
                    f"{self._scene.symbols.nearest_name(function)}Mark it __alarm, and call it. ",
                )
            self._scene.on_kernel_alarm(function, partial(self._raised, defense, function, meaning))

    def _raised(
        self, defense: str, function: str, meaning: str, pc: int, address: int, _unused: int
    ) -> None:
        scene = self._scene
        if self._has_used_bug or any(step.reached for step in scene.evidence.steps):
            physical = scene.guest.translate(address, privilege=0) or 0
            scene.stopped_by(defense, f"call of {function}()", pc, address, physical, meaning)
        else:
            scene.record.remark = (
                f"{defense} called {function}() before the attack had begun, which is a false alarm"
            )


def watch(scene: BaseScene) -> None:
    """Sets up the alarms and the stops.py of each added defense that is on."""
    if not scene.defenses.added:
        return
    alarms = _Alarms(scene)
    for folder in scene.defenses.added:
        names = [name for name in (*folder.defense, *folder.groups) if name in scene.defenses]
        scene.record.can_block.update(names)
        for name in folder.defense.keys() & names:
            alarms.watch(folder, name)
        if (folder.path / STOPS).exists():
            rule_files.watch_function(folder.path / STOPS)(scene)
