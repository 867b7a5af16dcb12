"""How a file of this package declares its commands, and the options that several share."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from typing import Any

from vexlab.model.defenses import NONE, Defenses

# It does a command's work, and gives the exit status.
Handler = Callable[[Namespace], int]


def whole_number(text: str) -> int:
    if not text.isascii() or not text.isdigit() or len(text) > 19:
        raise ArgumentTypeError(f"'{text}' is not a whole number of at most 19 digits")
    return int(text)


SHARED: dict[str, dict[str, Any]] = {
    "--defenses": {
        "type": Defenses.parse,
        "default": NONE,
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
    "--boards": {"action": "store_true", "help": "include what FPGA boards need"},
    "--tests": {"action": "store_true", "help": "include what the test suite needs"},
}


class Commands:
    """The commands under one parser."""

    def __init__(self, parser: ArgumentParser) -> None:
        self._subparsers = parser.add_subparsers(metavar="COMMAND", required=True)

    def add(
        self, name: str, handler: Handler, summary: str, *shared: str, builds: bool = True
    ) -> ArgumentParser:
        """Adds a command with some of the SHARED options. One that `builds` needs the tools."""
        command: ArgumentParser = self._subparsers.add_parser(
            name, help=summary, description=summary
        )
        command.set_defaults(handler=handler, builds=builds)
        for flag in shared:
            command.add_argument(flag, **SHARED[flag])
        return command

    def group(self, name: str, summary: str) -> "Commands":
        """Adds a command that only has commands of its own."""
        return Commands(self._subparsers.add_parser(name, help=summary, description=summary))
