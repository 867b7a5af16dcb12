"""The microcontroller as a `System`."""

from collections.abc import Callable, Sequence
from pathlib import Path

from vexlab.base.errors import LabError
from vexlab.build import core, simulator
from vexlab.build.soc import MemoryMap
from vexlab.model import attacks, isa
from vexlab.model.attacks import Attack
from vexlab.model.defenses import Defenses
from vexlab.systems.interface import BoardImage, System
from vexlab.systems.mcu import recipes
from vexlab.systems.mcu.board_image import flat_image
from vexlab.systems.mcu.guest import PROFILE
from vexlab.systems.mcu.image import papers_in
from vexlab.systems.mcu.tasks import BareTask, McuTask
from vexlab.systems.mcu.trial import McuTrial

DEFAULT_BOARD_ATTACK = "mcu-tamper"
_TASK_KINDS = {"mcu": McuTask(), "mcu-bare": BareTask()}


class Microcontroller(System):
    name = "mcu"
    task_kinds = _TASK_KINDS
    board_profile = PROFILE

    def attack_options(self) -> list[str]:
        return recipes.attack_options()

    def compile_attack(self, source: Path, debug: bool = False) -> bytes:
        return recipes.user_attack(source)

    def own_attack(self, source: Path, options: Sequence[str] = ()) -> Path:
        return recipes.own_attack(source, options)

    def enabled(self, defenses: Defenses) -> list[str]:
        return papers_in(defenses)

    def prepare(self, attack: Attack, defenses: Defenses) -> object:
        papers_in(defenses)
        return simulator.library(profile=PROFILE), recipes.service_image()

    def trial(
        self, attack: Attack, program: bytes, defenses: Defenses, seed: int, waves: bool = False
    ) -> McuTrial:
        return McuTrial(attack, program, defenses, seed, waves=waves)

    def references(self) -> dict[str, Path]:
        return {
            f"core-{PROFILE}.v": core.reference(PROFILE),
            recipes.TOKENS_OBJECT: recipes.reference_tokens(),
        }

    def board_images(
        self, memory_map: Callable[[], MemoryMap], defenses: Defenses, attack: str | None
    ) -> list[BoardImage]:
        chosen = attacks.find(attack or DEFAULT_BOARD_ATTACK)
        if chosen.target != self.name:
            raise LabError(
                f"{chosen.name} does not run on the microcontroller, which this profile is.",
                "Name an attack that begins with mcu-.",
            )
        image = flat_image(chosen, self.reference_program(chosen, defenses), defenses)
        return [BoardImage(f"{chosen.name}.bin", isa.ram(PROFILE).base, image)]


MCU = Microcontroller()
