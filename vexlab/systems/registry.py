"""The one list of systems."""

from vexlab.base.errors import unknown_name
from vexlab.model.attacks import Attack
from vexlab.model.defense_folders import DEFAULT_SYSTEM
from vexlab.model.defenses import Defenses
from vexlab.systems.interface import System
from vexlab.systems.linux.system import LINUX
from vexlab.systems.mcu.system import MCU
from vexlab.systems.mcu.zephyr.system import ZEPHYR
from vexlab.systems.ward.system import WARD

SYSTEMS: dict[str, System] = {system.name: system for system in (LINUX, MCU, WARD, ZEPHYR)}
DEFAULT = SYSTEMS[DEFAULT_SYSTEM]
RUNNING_PROGRAMS = [name for name, system in SYSTEMS.items() if system.runs_programs]


def find(name: str) -> System:
    if name not in SYSTEMS:
        raise unknown_name("system", name, SYSTEMS)
    return SYSTEMS[name]


def system_of(attack: Attack) -> System:
    """Finds the system that an attack aims at, and checks the attack's manifest against it."""
    with attack.manifest.at("target"):
        system = find(attack.target)
    system.check(attack)
    return system


def reference_program(attack: Attack, defenses: Defenses | None = None) -> bytes:
    """Compiles the program that comes with an attack."""
    return system_of(attack).reference_program(attack, defenses or Defenses())
