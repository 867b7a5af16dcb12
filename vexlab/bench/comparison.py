"""`vexlab compare`: the defenses side by side, from the matrix and the benchmark."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import jinja2

from vexlab.base import plots
from vexlab.base.errors import LabError
from vexlab.base.user_files import read_user_file, replace_user_file
from vexlab.bench import guessing, side_by_side
from vexlab.model import attacks
from vexlab.model.defense_folders import built_in
from vexlab.model.defenses import Defenses

PARTS = ("defenses", "guessing", "ward", "area")
MAX_BYTES = 16 << 20
_HERE = Path(__file__).parent


def _markdown(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _outcome(cells: list[dict[str, Any]], attack: str, column: str) -> str:
    """Gives the outcome against a column's defenses, or else against the largest part of them."""
    whole = set(Defenses.parse(column).enabled)
    runs = [c for c in cells if c["attack"] == attack and set() < set(c["defenses"]) <= whole]
    if not runs:
        return ""
    fullest = max(runs, key=lambda cell: len(cell["defenses"]))
    return {"blocked": "stops", "succeeded": "**does not**"}.get(fullest["outcome"], "no verdict")


def attack_table(cells: list[dict[str, Any]], columns: Sequence[str]) -> str:
    rows = (
        [f"`{name}`", *(_outcome(cells, name, c) for c in columns)]
        for name in attacks.all_attacks()
    )
    return _markdown(["Attack", *(f"`{column}`" for column in columns)], rows)


def _cost_plot(report: dict[str, Any]) -> str:
    measured, names = report["overhead_percent"], (*side_by_side.MICRO, side_by_side.CPU_BOUND)
    axes, width = plots.new_axes(3.4), 0.85 / len(measured)
    for place, (defense, overheads) in enumerate(measured.items()):
        places = [n + (place - len(measured) / 2 + 0.5) * width for n in range(len(names))]
        axes.bar(places, [overheads[name]["cycles"] for name in names], width, label=defense)
    axes.set_xticks(range(len(names)), names)
    axes.set_yscale("symlog", linthresh=10)
    axes.yaxis.set_major_formatter("{x:g}")
    axes.axhline(0, color=plots.GREY, linewidth=0.6)
    axes.set(ylabel="more cycles, in percent")
    axes.legend(frameon=False, ncols=len(measured), loc="lower center", bbox_to_anchor=(0.5, 1))
    return plots.as_svg(axes)


def pages(cells: list[dict[str, Any]], bench: dict[str, Any]) -> dict[str, str]:
    papers = {name: (f, row) for f in built_in() for name, row in f.published.items()}
    luts = {plugin: counts["luts"] for plugin, counts in bench["area"]["plugins"].items()}
    rows = [
        [
            f"`{name}`",
            f"{sum(luts[plugin] for plugin in row.plugins or folder.plugins):,}",
            *(row.area, row.cost, row.machine),
        ]
        for name, (folder, row) in papers.items()
    ]
    costs = bench["defenses"]
    template = jinja2.Template((_HERE / "comparison.md").read_text(), keep_trailing_newline=True)
    page = template.render(
        attacks=attack_table(cells, list(papers)),
        seed=cells[0]["seed"],
        costs=_markdown(
            ["", *(f"`{name}`" for name in costs["overhead_percent"])], side_by_side.rows(costs)
        ),
        baseline=costs["baseline"],
        ward=bench["ward"]["mean_percent"],
        papers=_markdown(
            ["", "LUTs here", "The paper's hardware", "The paper's cost", "Measured on"], rows
        ),
        guessing=guessing.as_text(bench["guessing"]),
    )
    return {
        "comparison.md": page,
        "comparison.svg": _cost_plot(costs),
        "guessing.svg": guessing.plot(bench["guessing"]),
    }


def write_pages(matrix: Path, benchmarks: Path, output: Path) -> list[Path]:
    """Writes the page and its plots from two saved reports, and lists those files."""
    try:
        cells, bench = (json.loads(read_user_file(p, MAX_BYTES)) for p in (matrix, benchmarks))
        written = pages(cells, bench)
    except (LookupError, TypeError, ValueError) as error:
        raise LabError(
            f"{matrix} and {benchmarks} lack some figures ({error!r}).",
            f"Save `vexlab matrix --json` and `vexlab bench {' '.join(PARTS)} --json`.",
        ) from error
    for name, text in written.items():
        replace_user_file(output / name, text.encode())
    return [output / name for name in written]
