"""A handout as HTML. Markup in it stays text, and it can load nothing."""

import re
from functools import lru_cache
from html import unescape

from markdown_it import MarkdownIt
from markupsafe import Markup

from vexlab.course.bundled_labs import WHERE_THE_VARIATION_IS
from vexlab.model.lab import Lab
from vexlab.model.levels import FIRST
from vexlab.model.task import Task

_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
# A browser's user has no use for the commands that make the workspace, or for the tests' marks.
_NOT_SHOWN = re.compile(r"^<!--.*?-->\n|^```console\n\$ vexlab lab start .*?^```\n", re.M | re.S)


def _with_its_width(block: re.Match[str]) -> str:
    lines = unescape(re.sub("<.*?>", "", block[1])).splitlines()
    return f'<pre style="--columns: {max(map(len, lines), default=0) or 1}">{block[1]}</pre>'


@lru_cache(maxsize=256)
def as_html(text: str) -> Markup:
    html = _MARKDOWN.render(_NOT_SHOWN.sub("", text))
    # A box that scrolls must take the keyboard's focus.
    html = re.sub("<pre>(.*?)</pre>", _with_its_width, html, flags=re.S)
    html = re.sub("<(pre|table)", r'<\1 tabindex="0"', html)
    return Markup(html.replace('<a href="http', '<a target="_blank" rel="noreferrer" href="http'))


def opening_of(lab: Lab) -> Markup:
    """Gives what the handout says before its first task, less the title."""
    opening = re.split(r"^## ", lab.handout, flags=re.M)[0].partition("\n")[2]
    return as_html(opening.replace(WHERE_THE_VARIATION_IS, "The end of its task's page says how."))


def of_task(lab: Lab, task: Task) -> Markup:
    """Gives a task's own section, and any that the course has added about its file."""
    if task.level != FIRST:
        return as_html(task.handout)
    tasks = [one.name for one in lab.tasks if one.level == FIRST]
    _opening, *sections = re.split(
        r"^(?=## Task\b|## This course's variation)", lab.handout, flags=re.M
    )
    own = [section for section in sections if section.startswith("## Task")]
    if len(own) != len(tasks):
        return as_html(lab.handout)
    added = (
        one for one in sections if one not in own and f"`{task.file}`" in one.partition("\n")[0]
    )
    return as_html("\n".join([own[tasks.index(task.name)], *added]))
