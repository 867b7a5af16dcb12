"""Plots, as SVG text. Matplotlib takes a second to import, so that waits until one is drawn."""

import io
from collections.abc import Mapping, Sequence
from typing import Any

BLUE, RED, GREY = "#31578f", "#b3261e", "#566173"


def new_axes(height: float) -> Any:
    from matplotlib.figure import Figure

    axes = Figure(figsize=(7.5, height), layout="constrained", facecolor="white").subplots()
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def as_svg(axes: Any) -> str:
    """Renders a plot as SVG, with no date in it, so the same plot gives the same text."""
    import matplotlib

    text = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "vexlab"}):
        axes.figure.savefig(
            text, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
        )
    return text.getvalue()[text.getvalue().index("<svg") :]


def histogram(values: Sequence[float], top: int, across: str, up: str) -> str:
    axes = new_axes(2.6)
    axes.hist(values, bins=[edge - 0.5 for edge in range(top + 2)], color=BLUE, rwidth=0.85)
    axes.set(xlabel=across, ylabel=up)
    axes.locator_params(integer=True)
    return as_svg(axes)


def histograms(series: Mapping[str, Sequence[int]], across: str, up: str) -> str:
    """Draws several sets of whole numbers over one another."""
    axes = new_axes(3.2)
    low, high = min(map(min, series.values())), max(map(max, series.values()))
    width = (high - low) // 120 + 1
    edges = [edge - 0.5 for edge in range(low, high + width + 1, width)]
    drawn = [axes.hist(values, bins=edges, alpha=0.7)[2][0] for values in series.values()]
    # A dollar sign would begin a formula.
    axes.legend(drawn, [label.replace("$", r"\$") for label in series], frameon=False)
    axes.set(xlabel=across, ylabel=up)
    return as_svg(axes)


def bars(percents: Mapping[str, float], across: str) -> str:
    axes = new_axes(0.8 + 0.26 * len(percents))
    drawn = axes.barh(list(percents), list(percents.values()), color=BLUE)
    axes.bar_label(drawn, fmt="%.3g", padding=3)
    axes.invert_yaxis()
    axes.margins(x=0.08)
    axes.set(xlabel=across)
    return as_svg(axes)
