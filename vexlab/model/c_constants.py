"""Reads the plain numbers that a guest's C file defines, so that Python need not repeat them.

This compiles nothing, so a module may call it as it is imported. `build.c_types` reads structures.
"""

import re
from functools import cache

from vexlab.base.paths import SOURCES

_DEFINE = re.compile(r"^#define (\w+) +(\w+)[ \t]*(?:/\*.*)?$", re.MULTILINE)


@cache
def defines(file: str) -> dict[str, int]:
    """Gives each macro that is a number, or the name of one. `file` is from the project's root."""
    found: dict[str, int] = {}
    for name, value in _DEFINE.findall((SOURCES / file).read_text()):
        if value in found:
            found[name] = found[value]
        elif value[0].isdigit():
            found[name] = int(value.rstrip("uU"), 0)
    return found
