"""`vexlab doctor` and `vexlab setup`."""

from argparse import Namespace

from vexlab.base import prerequisites
from vexlab.base.prerequisites import Need
from vexlab.cli.options import Commands


def _for_boards() -> tuple[Need, ...]:
    return prerequisites.for_building_boards() + prerequisites.FOR_LOADING_BOARDS


def _needs(options: Namespace) -> tuple[Need, ...]:
    return (
        prerequisites.FOR_THE_LAB
        + prerequisites.FOR_THE_SHADOW_STACK
        + prerequisites.FOR_DEBUGGING
        + prerequisites.FOR_PROOFS
        + prerequisites.FOR_GRADING
        + (prerequisites.FOR_THE_TESTS if options.tests else ())
        + (_for_boards() if options.boards or options.tests else ())
    )


def _doctor(options: Namespace) -> int:
    needs = _needs(options)
    absent = prerequisites.missing(needs)
    width = max(25, *(len(need.program) + 1 for need in needs))
    for need in needs:
        state = f"MISSING: {need.source}" if need in absent else "ok"
        print(f"{need.program:<{width}}{need.purpose:<56}{state}")
    no_sources = prerequisites.lacks_package_lists()
    state = "MISSING: apt's lists, or VEXLAB_TARBALLS" if no_sources else "ok"
    print(f"{'Debian mirror':<{width}}{'has Linux, OpenSBI, musl and BusyBox':<56}{state}")

    if absent or no_sources:
        option = " --boards" if set(absent) & set(_for_boards()) else ""
        print(f"Run `vexlab setup{option}` to install what is missing.")
        return 1
    print("Nothing is missing.")
    return 0


def _setup(options: Namespace) -> int:
    prerequisites.setup(_needs(options))
    return 0


def add_commands(commands: Commands) -> None:
    shared = ("--tests", "--boards")
    commands.add("doctor", _doctor, "name what this machine is missing", *shared, builds=False)
    commands.add("setup", _setup, "install what this machine is missing", *shared, builds=False)
