"""The one file that a board with the `mcu` profile is sent: the service and one attack."""

import tempfile
from pathlib import Path

from vexlab.model import isa
from vexlab.model.attacks import Attack
from vexlab.model.defenses import Defenses
from vexlab.systems.mcu.guest import PROFILE
from vexlab.systems.mcu.image import Draws, McuImage

BOARD_SEED = 1


class _FlatMemory:
    """The start of RAM, as the bytes of a file."""

    def __init__(self, end: int) -> None:
        self.ram = isa.ram(PROFILE)
        self.contents = bytearray(end - self.ram.base)

    def read(self, physical: int, size: int) -> bytes:
        return bytes(self.contents[physical - self.ram.base :][:size])

    def write(self, physical: int, data: bytes) -> None:
        start = physical - self.ram.base
        self.contents[start : start + len(data)] = data


def flat_image(attack: Attack, program: bytes, defenses: Defenses) -> bytes:
    """Gives the bytes to be loaded and entered at the start of RAM."""
    with tempfile.TemporaryDirectory() as folder:
        image = McuImage(attack, program, Path(folder))
        memory = _FlatMemory(image.end)
        image.load(memory, defenses, Draws.from_seed(BOARD_SEED, attack.name))
    return bytes(memory.contents)
