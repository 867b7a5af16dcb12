"""The FPGA boards that soc/boards/boards.toml describes."""

from functools import cache
from typing import Annotated, Literal

import msgspec

from vexlab.base.paths import SOURCES
from vexlab.model.manifests import Count, Manifest, Table

FOLDER = SOURCES / "soc/boards"
UDEV_RULES = FOLDER / "70-vexlab.rules"


class _DescribedBoard(Table, frozen=True):
    title: str
    family: Literal["ecp5", "gowin", "vivado"]
    devices: Annotated[list[str], msgspec.Meta(min_length=1)]
    clock_hz: Count
    ram_bytes: Count
    programmer: list[str]
    port: str


class Board(_DescribedBoard, frozen=True, kw_only=True):
    name: str


@cache
def all_boards() -> dict[str, Board]:
    manifest = Manifest(FOLDER / "boards.toml", "list of boards", "docs/boards.md")
    described = manifest.read(dict[str, _DescribedBoard])
    return {
        name: Board(name=name, **msgspec.structs.asdict(board)) for name, board in described.items()
    }
