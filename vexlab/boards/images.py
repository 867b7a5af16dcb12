"""Checks that the files for a board fit its RAM, and saves them for LiteX's terminal."""

import json
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from vexlab.base.errors import LabError
from vexlab.build.cache import Job, artifact
from vexlab.model import isa
from vexlab.model.board import Board
from vexlab.systems.interface import BoardImage


def require_fit(images: Sequence[BoardImage], board: Board) -> None:
    ordered = sorted(images, key=lambda image: image.address)
    needed = ordered[-1].end - isa.ram().base
    if needed > board.ram_bytes:
        raise LabError(
            f"The images need {needed:,} bytes of RAM, and the {board.title} has "
            f"{board.ram_bytes:,}.",
            "Make them smaller, or use a board with more RAM.",
        )
    for image, following in pairwise(ordered):
        if image.end > following.address:
            raise LabError(
                f"{image.name} has {len(image.contents):,} bytes, and "
                f"{following.address - image.address:,} fit below {following.name}.",
                "Make it smaller.",
            )


def save(images: Sequence[BoardImage]) -> Path:
    """Returns the list that `litex_term --images` takes. The files lie beside it."""
    listing = json.dumps({image.name: f"{image.address:#x}" for image in images}, indent=2)

    def build(job: Job) -> None:
        for image in images:
            (job.out / image.name).write_bytes(image.contents)
        (job.out / "boot.json").write_text(listing)

    inputs = [listing, *(image.contents for image in images)]
    return artifact("board-images", "Saving the images", inputs, build, quiet=True) / "boot.json"
