"""How often `pt-guess` succeeds, beside what the secret's entropy predicts."""

import math
from itertools import accumulate
from typing import Any

from vexlab.base import plots, progress
from vexlab.base.parallel import on_every_core
from vexlab.model import attacks
from vexlab.model.verdict import Outcome
from vexlab.systems.matrix import Matchup

# Each defense's bits of entropy, and how many seeds it is tried on.
TRIALS = {"ptrand-weak": (4, 192), "ptrand": (17, 48)}
_DEVIATIONS = 2


def _successes(defense: str, trials: int) -> list[int]:
    case = Matchup(attacks.find("pt-guess"), defense)
    verdicts = on_every_core(case.run, range(trials))
    return [verdict.seed for verdict in verdicts if verdict.outcome is Outcome.SUCCEEDED]


def run() -> dict[str, Any]:
    with progress.step("Guessing"):
        return {
            defense: {"bits": bits, "trials": trials, "lucky_seeds": _successes(defense, trials)}
            for defense, (bits, trials) in TRIALS.items()
        }


def prediction(bits: int, trials: int) -> tuple[float, float]:
    """Gives the mean number of successes, and its standard deviation."""
    chance = 2.0**-bits
    return trials * chance, math.sqrt(trials * chance * (1 - chance))


def as_text(report: dict[str, Any]) -> str:
    return "\n".join(
        f"pt-guess beat {defense} ({row['bits']} bits) on {len(row['lucky_seeds'])} of "
        f"{row['trials']} seeds; {prediction(row['bits'], row['trials'])[0]:.2g} were predicted."
        for defense, row in report.items()
    )


def plot(report: dict[str, Any]) -> str:
    axes = plots.new_axes(3.2)
    for (defense, row), colour in zip(report.items(), (plots.RED, plots.BLUE), strict=True):
        tried = range(1, row["trials"] + 1)
        predicted = [prediction(row["bits"], count) for count in tried]
        low = [max(0, mean - _DEVIATIONS * spread) for mean, spread in predicted]
        high = [mean + _DEVIATIONS * spread for mean, spread in predicted]
        axes.fill_between(tried, low, high, color=colour, alpha=0.12, linewidth=0)
        axes.plot(tried, [mean for mean, _spread in predicted], color=colour, linestyle=":")
        wins = list(accumulate(int(seed in row["lucky_seeds"]) for seed in range(row["trials"])))
        axes.step(tried, wins, where="post", color=colour, label=f"{defense}, {row['bits']} bits")
    axes.set(xlabel="boots attacked", ylabel="right guesses so far")
    axes.legend(frameon=False, title="Dotted and shaded: predicted, within two deviations")
    return plots.as_svg(axes)
