"""`vexlab bench` and `vexlab compare`."""

import json
from argparse import Namespace
from pathlib import Path
from typing import Any

from vexlab.base.errors import LabError
from vexlab.bench import comparison, estimates, list_cost, method, suite, user_program
from vexlab.cli.options import SHARED, Commands, whole_number


def _refuse_idle_options(options: Namespace) -> None:
    """Refuses an option that would have no effect, and names the one that it goes with."""
    goes_with = {
        "--defenses": (options.defenses, "program"),
        "--program": (options.program, "input", "max_cycles"),
    }
    for needed, (given, *names) in goes_with.items():
        for name in names:
            if given is None and getattr(options, name) not in (None, False):
                flag = f"--{name.replace('_', '-')}"
                raise LabError(f"{flag} has no effect without {needed}.", f"Add {needed}.")
    if options.program and options.parts:
        raise LabError(
            f"--program is measured in place of any part, and '{options.parts[0]}' was given too.",
            "Put the program's own arguments after --.",
        )


def _cost(options: Namespace, plan: method.Plan) -> dict[str, Any]:
    limit = user_program.MAX_CYCLES if options.max_cycles is None else options.max_cycles
    program = None
    if options.program:
        program = user_program.UserProgram(options.program, options.arguments, options.input, limit)
    return list_cost.run(options.defenses, plan, program)


def _bench(options: Namespace) -> int:
    if not options.program:
        # Without a program, what follows `--` is more parts.
        options.parts, options.arguments = options.parts + options.arguments, []
    _refuse_idle_options(options)
    plan = method.Plan(options.layouts, [method.OFF] if options.only_off else method.BASELINES)
    if options.defenses is None:
        report = suite.run(options.parts, plan)
    else:
        report = suite.run_for(options.defenses, options.parts, plan, lambda: _cost(options, plan))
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
        "help": "measure only these; the parts are then cost, redis and area",
    }
    bench.add_argument("--defenses", **SHARED["--defenses"] | only)
    bench.add_argument(
        "--layouts",
        type=whole_number,
        choices=estimates.SAMPLE_COUNTS,
        help=f"more link layouts give a narrower interval (default: {method.LAYOUTS})",
    )
    bench.add_argument(
        "--only-off",
        action="store_true",
        help="compare only with the defenses off, and build no kernel without them",
    )
    bench.add_argument(
        "--program", type=Path, metavar="FILE.c|ELF", help="measure this; its arguments follow --"
    )
    bench.add_argument("--input", type=Path, metavar="FILE", help="the program's standard input")
    bench.add_argument(
        "--max-cycles",
        type=whole_number,
        metavar="N",
        help=f"give up on a longer run of the program (default: {user_program.MAX_CYCLES})",
    )
    bench.set_defaults(arguments=[])

    compare = commands.add("compare", _compare)
    for name, metavar in (("matrix", "MATRIX.json"), ("bench", "BENCH.json"), ("output", "FOLDER")):
        compare.add_argument(name, type=Path, metavar=metavar)
