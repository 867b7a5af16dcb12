"""The ward kernel as a `System`."""

from collections.abc import Sequence
from pathlib import Path

from vexlab.build import headers, libc, programs, simulator
from vexlab.model.attacks import Attack
from vexlab.model.defenses import Defenses
from vexlab.systems.interface import AttackLibrary, System
from vexlab.systems.ward import recipes
from vexlab.systems.ward.guest import NAME, WardGuest
from vexlab.systems.ward.tasks import WardTask
from vexlab.systems.ward.trial import WardTrial

_MARK = "miss_cycles"
# An attack gets its briefing and its threshold even if it calls nothing of the library's.
_WHOLE_LIBRARY = f"-Wl,--undefined={_MARK}"
_TASK_KINDS = {"ward": WardTask()}


class Ward(System):
    name = NAME
    task_kinds = _TASK_KINDS
    runs_programs = True

    def attack_options(self) -> list[str]:
        return [*libc.include_options(), f"-I{headers.include()}", *recipes.ATTACK_INCLUDES]

    def compile_attack(self, source: Path, debug: bool = False) -> bytes:
        options = [*recipes.ATTACK_INCLUDES, _WHOLE_LIBRARY, *["-g"] * debug]
        return programs.user_program(source, [recipes.attack_archive()], options)

    def compile_for(self, attack: Attack, source: Path, debug: bool = False) -> bytes:
        if attack.has_shortcuts:
            return self.compile_attack(source, debug)
        return programs.user_program(source, [], [*recipes.ATTACK_INCLUDES, *["-g"] * debug])

    def own_attack(self, source: Path, options: Sequence[str] = ()) -> Path:
        return recipes.program(
            [source, recipes.attack_archive()],
            [f"-I{recipes.ATTACK_LIBRARY}", _WHOLE_LIBRARY, *options],
        )

    def prepare(self, attack: Attack, defenses: Defenses) -> object:
        defenses.require_target(self.name)
        return simulator.library(), recipes.victim(), recipes.kernel()

    def trial(
        self, attack: Attack, program: bytes, defenses: Defenses, seed: int, waves: bool = False
    ) -> WardTrial:
        return WardTrial(attack, program, defenses, seed, waves=waves)

    def guest(self, defenses: Defenses, seed: int) -> WardGuest:
        return WardGuest(defenses)

    def attack_library(self) -> AttackLibrary:
        folders = [recipes.INCLUDE, recipes.ATTACK_LIBRARY]
        return AttackLibrary(folders, recipes.attack_archive(), _MARK)

    def shipped(self) -> dict[str, Path]:
        return recipes.shipped()

    def references(self) -> dict[str, Path]:
        return recipes.references()


WARD = Ward()
