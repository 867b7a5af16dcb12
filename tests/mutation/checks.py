"""Finds the security checks in the sources, and writes a source file with one of them changed.

A check is one statement on one line that ends in `// check: NAME` (Scala) or `/* check: NAME */`
(C). In a patch, only added lines count.
"""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from vexlab.build.cache import files_under

_MARKER = re.compile(r"(//|/\*) check: ")
_CHECK = re.compile(
    r"(?P<margin>\+?\s*)(?P<statement>[^\s+].*?)\s*"
    r"(// check: (?P<scala>[\w-]+)|/\* check: (?P<c>[\w-]+) \*/)"
)


@dataclass(frozen=True)
class Check:
    name: str
    path: Path
    line: int
    margin: str
    statement: str

    def replaced(self, statement: str) -> str:
        """The text of the check's file with another statement there. Patches still apply."""
        lines = self.path.read_text().split("\n")
        lines[self.line - 1] = self.margin + statement
        return "\n".join(lines)

    def removed(self) -> str:
        """An empty statement stays, so that an `if` above does not capture the next line."""
        return self.replaced(";")


def _checks_in(path: Path) -> list[Check]:
    found = []
    for number, line in enumerate(path.read_text(errors="replace").split("\n"), start=1):
        if not _MARKER.search(line) or (path.suffix == ".patch" and not line.startswith("+")):
            continue
        match = _CHECK.fullmatch(line)
        if match is None or match["statement"].count("(") != match["statement"].count(")"):
            raise ValueError(f"{path}:{number}: a marker must end the line of its statement")
        name = match["scala"] or match["c"]
        found.append(Check(name, path, number, match["margin"], match["statement"]))
    return found


def discover(*folders: Path) -> list[Check]:
    """Every check below the folders, in a fixed order."""
    paths = (path for folder in folders for path in files_under(folder).values())
    found = [check for path in paths for check in _checks_in(path)]
    repeated = [name for name, count in Counter(c.name for c in found).items() if count > 1]
    if repeated:
        raise ValueError(f"more than one check is named {', '.join(repeated)}")
    return found
