"""The commands that a page's console runs: those that handouts use to look round the machine."""

import re
import shlex

from vexlab.labs import kinds
from vexlab.model.task import Task
from vexlab.systems import registry
from vexlab.web.limits import Refusal

MAX_CHARACTERS = 300
_OFFERED = ("shell", "walk", "offsets", "source", "attack")
# No other option is safe for a class: each names a file, or runs a student's work beside solutions.
_OPTIONS = ("--defenses", "--seed", "--kernel", "--header", "--json", "--help", "-h")
_NAME, _LINUX_FILE = re.compile(r"\w[\w.,+-]*", re.A), re.compile(r"\w[\w./-]*", re.A)


def usual_for(task: Task) -> str:
    """Gives a shell with the task's defenses, or no text if its system has none."""
    system = kinds.SYSTEM_OF.get(task.kind) or registry.system_of(task.judged_attack())
    return f"vexlab shell --defenses {task.defenses}" * system.has_shell


def words_of(line: str, is_class: bool) -> list[str]:
    """Gives the arguments for vexlab. No shell of the server's ever sees them."""
    if len(line) > MAX_CHARACTERS:
        raise Refusal(413, f"The limit of a command is {MAX_CHARACTERS} characters.")
    try:
        words = shlex.split(re.sub(r"^\s*(\$\s+)?(vexlab\b)?", "", line.replace("\0", "")))
    except ValueError as error:
        raise Refusal(400, "That command has a quote with no end.") from error
    if not words or words[0] not in _OFFERED:
        raise Refusal(
            400,
            f"This console runs vexlab's {', '.join(_OFFERED[:-1])} and {_OFFERED[-1]}.",
            "For `vexlab lab`, use Check, Hints and Hand in.",
        )
    allowed = _LINUX_FILE if words[0] == "source" else _NAME
    for word in words[1:] if is_class else ():
        option, _, value = word.partition("=")
        if not (allowed.fullmatch(word) or (option in _OPTIONS and _NAME.fullmatch(value or "0"))):
            raise Refusal(
                403,
                f"A class's console does not take {word!r}.",
                "To run your own file without and with its defense, press Replay.",
            )
    return words
