"""`vexlab bench` and `vexlab compare`."""

import json
from argparse import Namespace
from pathlib import Path
from typing import Any

from vexlab.bench import comparison, suite
from vexlab.cli.options import SHARED, Commands


def _bench(options: Namespace) -> int:
    parts, defenses = options.parts, options.defenses
    report = suite.run(parts) if defenses is None else suite.run_for(defenses, parts)
    print(json.dumps(report) if options.json else suite.as_text(report))
    return 0


def _compare(options: Namespace) -> int:
    for path in comparison.write_pages(options.matrix, options.bench, options.output):
        print(path)
    return 0


def add_commands(commands: Commands) -> None:
    bench = commands.add("bench", _bench, "--json")
    bench.add_argument("parts", nargs="*", metavar="PART", help="only these parts (default: all)")
    only: dict[str, Any] = {
        "default": None,
        "help": "measure only these; the parts are then cost and area",
    }
    bench.add_argument("--defenses", **SHARED["--defenses"] | only)

    compare = commands.add("compare", _compare)
    for name, metavar in (("matrix", "MATRIX.json"), ("bench", "BENCH.json"), ("output", "FOLDER")):
        compare.add_argument(name, type=Path, metavar=metavar)
