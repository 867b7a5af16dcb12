"""How a file of this package declares its commands, and the options that several share."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Mapping
from typing import Any

# It does a command's work, and gives the exit status.
Handler = Callable[[Namespace], int]


def whole_number(text: str) -> int:
    if not text.isascii() or not text.isdigit() or len(text) > 19:
        raise ArgumentTypeError(f"'{text}' is not a whole number of at most 19 digits")
    return int(text)


def _defenses(text: str) -> object:
    # Reading the manifests takes longer than the whole of a command that needs none.
    from vexlab.model.defenses import Defenses

    return Defenses.parse(text)


SHARED: dict[str, dict[str, Any]] = {
    "--defenses": {
        "type": _defenses,
        "default": "none",
        "metavar": "LIST",
        "help": "names, or folders of defenses, with commas between them (default: none)",
    },
    "--seed": {
        "type": whole_number,
        "default": 1,
        "metavar": "N",
        "help": "the same seed gives the same run (default: 1)",
    },
    "--json": {"action": "store_true", "help": "print JSON"},
    "--gdb": {"action": "store_true", "help": "wait for GDB before the program starts"},
    "--zephyr": {"action": "store_true", "help": "include what building Zephyr needs"},
    "--boards": {"action": "store_true", "help": "include what FPGA boards need"},
    "--tests": {"action": "store_true", "help": "include what the test suite needs"},
}


class Commands:
    """The commands under one parser. Each is listed at once, and does nothing until it is added."""

    def __init__(self, parser: ArgumentParser, summaries: Mapping[str, str]) -> None:
        subparsers = parser.add_subparsers(metavar="COMMAND", required=True)
        self._parsers: dict[str, ArgumentParser] = {
            name: subparsers.add_parser(name, help=summary, description=summary)
            for name, summary in summaries.items()
        }

    def add(self, name: str, handler: Handler, *shared: str, builds: bool = True) -> ArgumentParser:
        """Adds a command with some of the SHARED options. One that `builds` needs the tools."""
        command = self._parsers[name]
        command.set_defaults(handler=handler, builds=builds)
        for flag in shared:
            command.add_argument(flag, **SHARED[flag])
        return command

    def group(self, name: str, summaries: Mapping[str, str]) -> "Commands":
        """Adds a command that only has commands of its own."""
        return Commands(self._parsers[name], summaries)
