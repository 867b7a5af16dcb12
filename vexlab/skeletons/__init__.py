"""Copies the small working attack or defense beside this file into a folder of the user's."""

import re
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

from vexlab.base.errors import LabError
from vexlab.base.user_files import read_user_file, replace_user_file
from vexlab.build.cache import files_under
from vexlab.build.programs import MAX_SOURCE_BYTES
from vexlab.model import attacks
from vexlab.model.attacks import Attack
from vexlab.model.defenses import Defenses

_HERE = Path(__file__).parent
_NAME = re.compile(r"[a-z][a-z0-9]*(-[a-z0-9]+)*")
MAX_NAME_CHARACTERS = 40


def _name_of(folder: Path, kind: str, taken: Iterable[str]) -> str:
    name = folder.resolve().name
    if not _NAME.fullmatch(name) or len(name) > MAX_NAME_CHARACTERS:
        raise LabError(
            f"'{name}' cannot name {kind}.",
            f"Use up to {MAX_NAME_CHARACTERS} small letters, digits and dashes, and begin with a "
            "letter, as in my-idea.",
        )
    if name in taken:
        raise LabError(f"vexlab has {kind} named {name} already.", "Choose another name.")
    return name


def _write(folder: Path, files: dict[str, bytes]) -> list[Path]:
    if folder.is_file():
        raise LabError(f"{folder} is a file.", "Name a new folder.")
    if present := [folder / name for name in files if (folder / name).exists()]:
        raise LabError(f"{present[0]} exists already.", "Name a new folder. Nothing was changed.")
    with ExitStack() as undoing:
        for name, contents in files.items():
            replace_user_file(folder / name, contents)
            # After a full disk, half a folder would keep the command from being run again.
            undoing.callback((folder / name).unlink)
        undoing.pop_all()
    return [folder / name for name in files]


def _spellings(name: str) -> list[str]:
    """Spells a name for a manifest, for a C function, for a macro, and for a Scala class."""
    words = name.split("-")
    return [name, "_".join(words), "_".join(words).upper(), "".join(map(str.title, words))]


def _renamed(skeleton: str, name: str) -> dict[str, bytes]:
    spellings = dict(zip(_spellings(f"my-{skeleton}"), _spellings(name), strict=True))

    def rename(text: str) -> str:
        return re.sub("|".join(spellings), lambda found: spellings[found[0]], text)

    files = files_under(_HERE / skeleton)
    return {rename(file): rename(path.read_text()).encode() for file, path in files.items()}


def new_defense(folder: Path) -> list[Path]:
    """Writes a defense that is named after `folder`, and lists its files."""
    name = _name_of(folder, "a defense", Defenses().choices)
    return _write(folder, _renamed("defense", name))


def new_attack(folder: Path, model: Attack | None = None) -> list[Path]:
    """Writes an attack that is named after `folder`, as a copy of `model` if one is given."""
    name = _name_of(folder, "an attack", [*attacks.names(), *attacks.challenge_names()])
    if model is None:
        return _write(folder, _renamed("attack", name))
    own_files = () if model.techniques else (attacks.SOURCE, attacks.RULES)
    names = (attacks.MANIFEST, *own_files, *model.references.values())
    return _write(folder, {n: read_user_file(model.folder / n, MAX_SOURCE_BYTES) for n in names})
