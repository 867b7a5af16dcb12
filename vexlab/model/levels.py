"""A lab's levels. Each task is on one, and a course chooses which count and for how much."""

from typing import Literal, get_args

from vexlab.model.manifests import Amount

Level = Literal["guided", "unguided", "flawed", "design"]
LEVELS: tuple[Level, ...] = get_args(Level)
FIRST: Level = "guided"
DESIGN: Level = "design"

# What the points of each chosen level are multiplied by.
Weights = dict[Level, Amount]
ONLY_THE_FIRST: Weights = {FIRST: 1}


def weighted(points: Amount, weight: Amount) -> Amount:
    product = round(points * weight, 2)
    return int(product) if product == int(product) else product


def in_words(weights: Weights) -> str:
    return ", ".join(f"{level} = {weights[level]:g}" for level in LEVELS if level in weights)
