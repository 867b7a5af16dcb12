"""An ELF file that is a whole system, such as an application of Zephyr's, as a board is sent it."""

from vexlab.base.errors import LabError
from vexlab.model import isa
from vexlab.model.board import Board
from vexlab.sim import bare
from vexlab.sim.elf import Executable
from vexlab.systems.interface import BoardImage

# Zephyr leaves each of its settings in the file, as a symbol.
_CLOCK_SETTING = "CONFIG_SYS_CLOCK_HW_CYCLES_PER_SEC"


def is_zephyr(image: Executable) -> bool:
    return image.entry in isa.ram() and _CLOCK_SETTING in image.symbols


def clock_problem(image: Executable, clock_hz: int) -> LabError | None:
    """Explains a Zephyr that counts on another clock than this one."""
    if not is_zephyr(image) or image.symbols[_CLOCK_SETTING] == clock_hz:
        return None
    return LabError(
        f"{image.path} was built for a clock of {image.symbols[_CLOCK_SETTING] / 1e6:g} MHz, and "
        f"this one is {clock_hz / 1e6:g} MHz, so its time would be wrong.",
        f"Build it with -D{_CLOCK_SETTING}={clock_hz}.",
    )


class _Pieces:
    """Memory that notes what is written to it."""

    def __init__(self, ram: isa.Region) -> None:
        self.ram = ram
        self.written: dict[int, bytes] = {}

    def read(self, physical: int, size: int) -> bytes:
        return bytes(size)

    def write(self, physical: int, data: bytes) -> None:
        self.written[physical] = data


def pieces(image: Executable, board: Board) -> list[BoardImage]:
    """Gives what is in the file, and no gaps. The last piece starts at the entry point."""
    if problem := clock_problem(image, board.clock_hz):
        raise problem
    memory = _Pieces(isa.Region(isa.ram().base, board.ram_bytes))
    bare.load(memory, image)
    found = memory.written
    start = next((at for at, data in found.items() if at <= image.entry < at + len(data)), None)
    if start is None:
        raise LabError(
            f"{image.path} starts at {image.entry:#x}, where it has no code.", "Link it again."
        )
    whole, before = found.pop(start), image.entry - start
    in_order = [*found.items(), (start, whole[:before]), (image.entry, whole[before:])]
    return [BoardImage(f"image-{at:x}.bin", at, data) for at, data in in_order if data]
