"""Turns a few samples into a mean, with an interval that says how far to trust it."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from statistics import fmean, stdev
from typing import Any

CONFIDENCE_PERCENT = 95
# Student's t for that confidence, on both sides, by the number of samples.
_T = {2: 12.706, 4: 3.182, 8: 2.365, 16: 2.131, 32: 2.040}
SAMPLE_COUNTS = tuple(_T)


@dataclass(frozen=True)
class Estimate:
    mean: float
    low: float
    high: float

    @classmethod
    def of(cls, samples: Sequence[float]) -> "Estimate":
        mean = fmean(samples)
        margin = _T[len(samples)] * stdev(samples) / math.sqrt(len(samples))
        return cls(mean, mean - margin, mean + margin)

    @property
    def holds_zero(self) -> bool:
        return self.low <= 0 <= self.high

    def percent_of(self, whole: float) -> "Estimate":
        return Estimate(*(100 * value / whole for value in (self.mean, self.low, self.high)))

    def as_json(self) -> dict[str, Any]:
        return asdict(self) | {"too_small_to_tell": self.holds_zero}


def as_text(estimate: dict[str, Any], unit: str = "", places: int = 0) -> str:
    """Writes an estimate's JSON as its mean and half of its interval's width."""
    mean, margin = estimate["mean"], estimate["high"] - estimate["mean"]
    return f"{mean:+z,.{places}f}{unit} +/- {margin:,.{places}f}"
