"""`vexlab doctor`, `setup`, `cache` and `pack`."""

import platform
import sys
from argparse import Namespace
from collections import defaultdict
from pathlib import Path

from vexlab.base import installation, prerequisites, private_tools
from vexlab.base.paths import cache_root
from vexlab.base.prerequisites import Need
from vexlab.base.tables import table
from vexlab.build import cache_upkeep, downloads
from vexlab.cli.options import Commands, whole_number
from vexlab.course import course as courses
from vexlab.course import packs

_NEWEST_PYTHON = (3, 13)


def _for_boards() -> tuple[Need, ...]:
    return prerequisites.for_building_boards() + prerequisites.FOR_LOADING_BOARDS


def _needs(options: Namespace) -> tuple[Need, ...]:
    return (
        prerequisites.FOR_A_COURSE
        + (prerequisites.FOR_THE_TESTS if options.tests else ())
        + (_for_boards() if options.boards or options.tests else ())
        + (prerequisites.FOR_ZEPHYR if options.zephyr else ())
    )


def _fault(need: Need) -> str | None:
    return need.wrong_version() if need.is_present() else f"MISSING: {need.source}"


def _doctor(options: Namespace) -> int:
    faults = {need: _fault(need) for need in _needs(options)}
    rows = [
        (need.program, need.purpose, fault or f"ok {need.found_version() or ''}".strip())
        for need, fault in faults.items()
    ]
    untried = ", newer than any that was tried" * (sys.version_info[:2] > _NEWEST_PYTHON)
    rows.append(("python", "runs vexlab", f"ok {platform.python_version()}{untried}"))
    damaged = []
    if root := private_tools.in_use():
        damaged = private_tools.damaged_packages(root)
        rows.append(
            ("private tools", str(root), f"DAMAGED: {', '.join(damaged)}" if damaged else "ok")
        )
    width = max(25, *(len(row[0]) + 1 for row in rows))
    for name, purpose, state in rows:
        print(f"{name:<{width}}{purpose:<55} {state}")
    for stand_in in downloads.stand_ins():
        print(downloads.difference(stand_in))

    if damaged or any(faults.values()):
        for_boards = any(faults.get(need) for need in _for_boards())
        option = " --tests" if options.tests else " --boards" * for_boards
        option += " --zephyr" * options.zephyr
        print(f"Run `vexlab setup{option}` to install what is missing or unfit.")
        return 1
    print("Nothing is missing.")
    return 0


def _setup(options: Namespace) -> int:
    installation.setup(_needs(options))
    return 0


def _megabytes(entries: list[cache_upkeep.Entry]) -> str:
    return f"{sum(entry.bytes for entry in entries) / 1e6:,.0f} MB"


def _cache(options: Namespace) -> int:
    entries = list(cache_upkeep.entries(options.days))
    unused = [entry for entry in entries if entry.is_unused]
    if options.action == "prune":
        removed = list(filter(cache_upkeep.remove, unused))
        left = _megabytes(list(cache_upkeep.entries(options.days)))
        print(f"Removed {len(removed)} of {len(entries)} folders. {cache_root()} now takes {left}.")
        return 0

    kinds = defaultdict(list)
    for entry in entries:
        kinds[entry.kind].append(entry)
    largest_first = sorted(kinds.items(), key=lambda kind: -sum(one.bytes for one in kind[1]))
    rows = [(kind, str(len(found)), _megabytes(found)) for kind, found in largest_first]
    print(table(("kind", "folders", "size"), rows))
    print(f"{cache_root()} takes {_megabytes(entries)}.")
    print(
        f"`vexlab cache prune` would remove {len(unused)} folders ({_megabytes(unused)}) that are "
        f"unfinished or were not used in {options.days} days."
    )
    return 0


def _pack(options: Namespace) -> int:
    course = courses.load(options.course) if options.course else None
    packs.write(options.output, course)
    print(f"{options.output} takes {options.output.stat().st_size / 1e6:,.0f} MB.")
    print(f"Students unpack it with `tar xf`, and read {packs.FOLDER}/README.md.")
    if not course:
        print("It holds the reference solutions. With --course, a pack holds none.")
    return 0


def add_commands(commands: Commands) -> None:
    shared = ("--tests", "--boards", "--zephyr")
    commands.add("doctor", _doctor, *shared, builds=False)
    commands.add("setup", _setup, *shared, builds=False)

    cache = commands.add("cache", _cache, builds=False)
    cache.add_argument("action", nargs="?", choices=["prune"], help="remove what is unused")
    cache.add_argument(
        "--days",
        type=whole_number,
        default=cache_upkeep.DEFAULT_DAYS,
        metavar="N",
        help=f"unused means not used for this long (default: {cache_upkeep.DEFAULT_DAYS})",
    )

    pack = commands.add("pack", _pack, builds=False)
    pack.add_argument(
        "output",
        nargs="?",
        type=Path,
        default=Path(f"{packs.FOLDER}.tar.gz"),
        metavar="FILE.tar.gz",
        help=f"default: {packs.FOLDER}.tar.gz",
    )
    pack.add_argument(
        "--course", type=Path, metavar="FILE", help="make it for this course's bundles only"
    )
