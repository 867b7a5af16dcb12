"""Chooses a design: a board, its FPGA, the core's profile, and any added defenses."""

from dataclasses import dataclass

from vexlab.base.errors import LabError, unknown_name
from vexlab.model import isa
from vexlab.model.board import Board, all_boards
from vexlab.model.defense_folders import DefenseFolder
from vexlab.systems.interface import System
from vexlab.systems.registry import SYSTEMS

# The system that each profile runs, the largest first.
PROFILES = {system.board_profile: system for system in SYSTEMS.values() if system.board_profile}
# The default of soc/boards/target.py.
BAUD_RATE = 1_000_000


@dataclass(frozen=True)
class Design:
    board: Board
    device: str
    profile: str
    added: tuple[DefenseFolder, ...] = ()

    @property
    def system(self) -> System:
        return PROFILES[self.profile]

    def __str__(self) -> str:
        return f"{self.board.name} ({self.device}, {self.profile} profile)"


def _device(board: Board, asked: str | None) -> str:
    if asked is None:
        return board.devices[0]
    # The end of a name is enough: 85F.
    for device in board.devices:
        if f"-{device}".lower().endswith(f"-{asked}".lower()):
            return device
    raise unknown_name(f"device of {board.name}", asked, board.devices)


def design(
    name: str,
    device: str | None = None,
    profile: str | None = None,
    added: tuple[DefenseFolder, ...] = (),
) -> Design:
    """Checks the choices. With no profile named, a board gets the largest that fits its RAM."""
    if name.lower() not in all_boards():
        raise unknown_name("board", name, all_boards())
    board = all_boards()[name.lower()]
    fitting = [one for one in PROFILES if isa.ram(one).size <= board.ram_bytes]
    chosen = profile or next(iter(fitting), list(PROFILES)[-1])
    if chosen not in fitting:
        raise LabError(
            f"The {chosen} profile's images are laid out for {isa.ram(chosen).size >> 20} MiB of "
            f"RAM, and the {board.title} has {board.ram_bytes >> 20} MiB.",
            "".join(f"Use --profile {one}, or " for one in fitting[:1]) + "a board with more RAM.",
        )
    return Design(board, _device(board, device), chosen, added)
