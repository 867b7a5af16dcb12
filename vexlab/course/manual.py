"""The manual's pages for students, who then need not visit the repository and its solutions."""

import posixpath
import re
from collections.abc import Collection

from vexlab.base.paths import SOURCES
from vexlab.build.cache import files_under

_FOR_STAFF = ("graders", "grading", "submissions", "teaching", "testing", "writing-labs")
# The README's picture shows a lab's answer.
_TELLING = ("report",)
_LINK = re.compile(r"!?\[([^\]]*)\]\(([^)#:]+)(#[^)]*)?\)")


def _without_dead_links(name: str, page: str, present: Collection[str]) -> str:
    def mended(link: re.Match[str]) -> str:
        target = posixpath.normpath(posixpath.join(posixpath.dirname(name), link[2]))
        return link[0] if target in present else link[1]

    return _LINK.sub(mended, page)


def pages(beside: Collection[str] = ()) -> dict[str, bytes]:
    """Gives the files of docs/. A link that leads to neither those nor `beside` becomes text."""
    files = {
        f"docs/{name}": path.read_bytes()
        for name, path in files_under(SOURCES / "docs").items()
        if path.suffix in (".md", ".png", ".svg") and path.stem not in _FOR_STAFF + _TELLING
    }
    present = {*files, *beside}
    return {
        name: _without_dead_links(name, saved.decode(), present).encode()
        if name.endswith(".md")
        else saved
        for name, saved in files.items()
    }
