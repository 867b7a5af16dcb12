"""Lays the kernel files and patches of added defenses over our own changes to Linux."""

import re
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from vexlab.base.errors import LabError
from vexlab.build import downloads, headers
from vexlab.build.cache import Job, artifact
from vexlab.model import defense_folders
from vexlab.model.defense_folders import KERNEL, DefenseFolder
from vexlab.systems.linux import defense_table
from vexlab.systems.linux.kernel_kit import OWN_FOLDER

# Where an added folder's files lie in Linux's tree, under the name of its first defense.
ADDED = f"{OWN_FOLDER}/added"
HOOKS = f"{KERNEL}/hooks.h"

_PATCHED_FILE = re.compile(r"^(?:---|\+\+\+) [^/\s]+/(\S+)", re.MULTILINE)


def _place_of(folder: DefenseFolder, file: Path) -> str:
    """Gives a file's name in Linux's tree. It is the same in a copy of the folder."""
    return f"{ADDED}/{next(iter(folder.defense))}/{file.relative_to(folder.path)}"


def _generated(added: Sequence[DefenseFolder], ours: Mapping[str, Path]) -> dict[str, str]:
    files = [(f, file, _place_of(f, file)) for f in added for file in f.kernel_files]
    hooks = (place for folder, file, place in files if file == folder.path / HOOKS)
    generated = {
        "include/vexlab/defense_table.h": defense_table.header(
            [*defense_folders.built_in(), *added]
        ),
        "include/vexlab/added_hooks.h": "".join(f'#include "../../{place}"\n' for place in hooks),
        "include/vexlab/isa.h": headers.isa_header(added),
    }
    if added:
        sources = (Path(place).relative_to(OWN_FOLDER) for _f, _file, place in files)
        objects = " ".join(str(s.with_suffix(".o")) for s in sources if s.suffix != ".h")
        symbols = (symbol for folder in added for symbol in folder.switches)
        for name, more in (
            ("Makefile", f"obj-y += {objects}\n"),
            ("Kconfig", "".join(f"config {symbol}\n\tdef_bool y\n" for symbol in symbols)),
        ):
            generated[f"{OWN_FOLDER}/{name}"] = ours[f"{OWN_FOLDER}/{name}"].read_text() + more
    return generated


def _put(tree: Path, name: str, source: Path) -> None:
    (tree / name).parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, tree / name)


def _apply(job: Job, patch: Path, tree: Path, ours: Mapping[str, Path], pristine: Path) -> None:
    # Linux's files have Unix line ends, whichever the patch was saved with.
    text = patch.read_text(encoding="utf-8-sig", errors="replace")
    if not (names := _PATCHED_FILE.findall(text)):
        raise LabError(
            f"{patch} is not a unified diff whose paths begin with a/ and b/.",
            "Make it with `diff -u a/FILE b/FILE`, as docs/new-defense.md shows.",
        )
    for name in names:
        if ".." in Path(name).parts or Path(name).is_absolute():
            raise LabError(f"{patch} changes {name}, which is outside Linux.", "Correct that path.")
        original = ours.get(name, pristine / name)
        if original.is_file() and not (tree / name).exists():
            _put(tree, name, original)
    copy = job.work / patch.name
    copy.write_text(text.removesuffix("\n") + "\n")
    job.run(
        *("patch", "-p1", "--fuzz=0", "--force", "--no-backup-if-mismatch", "--reject-file=-"),
        *("--input", copy),
        cwd=tree,
        remedy=f"{patch} does not fit, or is damaged. Make it again with `diff -u a/FILE b/FILE`, "
        "from what `vexlab source FILE` prints.",
    )


def tree_with(added: Sequence[DefenseFolder], ours: Mapping[str, Path]) -> Path:
    """Builds a folder of the generated, added and patched files, laid out as Linux's tree is.

    `ours` has the files that differ from upstream's already.
    """
    generated = _generated(added, ours)
    copied = {_place_of(folder, file): file for folder in added for file in folder.kernel_files}
    patches = [patch for folder in added for patch in folder.patches]

    def build(job: Job) -> None:
        tree = job.out / "tree"
        for name, text in generated.items():
            (tree / name).parent.mkdir(parents=True, exist_ok=True)
            (tree / name).write_text(text)
        for name, file in copied.items():
            _put(tree, name, file)
        for patch in patches:
            _apply(job, patch, tree, ours, downloads.linux_tree())

    inputs = [*generated.items(), *copied, *copied.values(), *patches]
    inputs += [downloads.linux().sha256, *ours.values()] if patches else []
    folder = artifact("linux-added", "Adding the defenses to Linux", inputs, build, quiet=True)
    return folder / "tree"
