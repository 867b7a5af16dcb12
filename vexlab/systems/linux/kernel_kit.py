"""A built kernel, taken apart so that it can be linked again without Linux's build.

A lab replaces one of our files in it, and a benchmark links it in other orders. That takes seconds,
needs no source tree to write in, and cannot drift with Linux's point releases.
"""

import json
import re
import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path

from vexlab.base import prebuilt
from vexlab.build.cache import Job, Tool, artifact
from vexlab.build.toolchain import CROSS

OWN_FOLDER = "arch/riscv/vexlab"
HEADERS, OBJECTS, SCRIPT = "headers", "objects", "vmlinux.lds"
# The same objects with their debug information, which is thirty times their size.
_DEBUG_OBJECTS = "debug-objects.tar.gz"
# What GCC makes of types.c.
TYPES = "types.o"
# Noting where each macro's tokens came from takes an eighth of the build, and changes no code.
# Without those notes, the pragma that silences this warning in a system call's macro is lost.
QUICK_OPTIONS = "-ftrack-macro-expansion=0 -Wno-attribute-alias"
_OPTIONS = "options.json"
_NOT_FOR_STUDENTS = re.compile(r"-g$|-f\w+-prefix-map|-ftrack-macro")
_LIBRARIES = ("arch/riscv/lib/lib.a", "lib/lib.a")


def _members(job: Job, tree: Path, archive: str) -> list[str]:
    """Lists the objects of one of Linux's archives, which are thin: they hold only names."""
    job.run("sh", "-c", f'{CROSS}ar t {archive} > "$0"', job.work / "members", cwd=tree)
    return [name.removeprefix("./") for name in (job.work / "members").read_text().split()]


def _gather_headers(tree: Path, objects: list[str], folder: Path) -> None:
    """Copies every header that any of our files includes, and records each file's options."""
    options, headers = {}, set()
    for name in objects:
        recorded = (tree / name).with_name(f".{Path(name).name}.cmd").read_text()
        _compiler, _dependencies, *words = shlex.split(recorded.splitlines()[0].split(":=")[1])
        flags = words[: words.index("-c")]
        options[name] = [flag for flag in flags if not _NOT_FOR_STUDENTS.match(flag)]
        headers |= set(re.findall(r"^  (\S+\.h) ", recorded, re.MULTILINE))
    for name in {*headers, "include/generated/autoconf.h"}:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(tree / name, folder / name)
    (folder / _OPTIONS).write_text(json.dumps(options))


def gather(job: Job, tree: Path, is_for_labs: bool) -> None:
    """Adds both halves of the kit to a kernel's artifact. A lab's may be debugged."""
    members = _members(job, tree, "vmlinux.a")
    own = [name for name in members if name.startswith(OWN_FOLDER)]
    _gather_headers(tree, [*own, f"{OWN_FOLDER}/{TYPES}"], job.out / HEADERS)

    folder = job.out / OBJECTS
    (folder / "own").mkdir(parents=True)
    rest = [*(name for name in members if name not in own), "init/version-timestamp.o"]
    job.run(f"{CROSS}ar", "qcSD", folder / "rest.a", *rest, cwd=tree)
    libraries = [name for archive in _LIBRARIES for name in _members(job, tree, archive)]
    job.run(f"{CROSS}ar", "qcsD", folder / "libraries.a", *libraries, cwd=tree)
    for name in own:
        shutil.copy(tree / name, folder / "own" / _flat(name))
    shutil.copy(tree / "arch/riscv/kernel" / SCRIPT, folder)
    if is_for_labs:
        job.run("tar", "--create", "--file", job.out / _DEBUG_OBJECTS, "-Igzip -1", ".", cwd=folder)
    job.run(f"{CROSS}strip", "-gD", *folder.glob("*.a"), *folder.glob("own/*.o"))


def objects_of(kernel: Path, debug: bool) -> Path:
    """Gives the folder for `relink`. A bundle's objects never have debug information."""
    if not debug or prebuilt.index():
        return kernel / OBJECTS

    def build(job: Job) -> None:
        archive = kernel / _DEBUG_OBJECTS
        job.run("tar", "--extract", "--no-same-owner", "--file", archive, cwd=job.out)

    return artifact("debug-objects", "Unpacking Linux's objects", [kernel], build, quiet=True)


def _flat(object_name: str) -> str:
    return object_name.removeprefix(f"{OWN_FOLDER}/").replace("/", "-")


def object_of(source: str) -> str:
    return source[source.index(OWN_FOLDER) :].removesuffix(".c") + ".o"


def options_for(source: str, headers: Path) -> list[str]:
    """Gives the compiler options for a file that stands in for `source`."""
    name = object_of(source)
    flags = json.loads((headers / _OPTIONS).read_text())[name]
    placed = [re.sub(r"^(-I)?\./", lambda match: f"{match[1] or ''}{headers}/", f) for f in flags]
    return [*placed, "-iquote", str((headers / name).parent)]


def _link(job: Job, objects: Path, own: list[Path], script: Path, *options: str) -> None:
    """Links as Linux's build does, except that Linux must then sort its exception table at boot."""
    job.run(
        *(f"{CROSS}ld", "-melf32lriscv", "--no-warn-rwx-segments", "-z", "noexecstack"),
        *options,
        *("-T", script, "--whole-archive", objects / "rest.a", *own),
        *("--no-whole-archive", objects / "libraries.a", "-o", "vmlinux"),
        cwd=job.out,
        remedy="Define every function that the starter did, and call only what exists.",
    )
    job.run(f"{CROSS}objcopy", "-Obinary", "-R.comment", "vmlinux", "Image", cwd=job.out)
    job.run("sh", "-c", f"{CROSS}nm -n vmlinux | grep -v ' [aNUw] ' > System.map", cwd=job.out)


def relink(objects: Path, source: str, replacement: Path) -> Path:
    """Links a kernel with one object replaced."""
    replaced = _flat(object_of(source))

    def build(job: Job) -> None:
        own = [replacement if o.name == replaced else o for o in sorted(objects.glob("own/*.o"))]
        _link(job, objects, own, objects / SCRIPT)

    inputs = [objects, replaced, replacement, Tool(f"{CROSS}ld")]
    return artifact("relinked", "Linking Linux", inputs, build, quiet=True)


def relink_with(objects: Path, addition: Path, wrapped: Sequence[str]) -> Path:
    """Links a kernel with one more object, whose `__wrap_NAME` gets the calls of each NAME."""

    def build(job: Job) -> None:
        own = [*sorted(objects.glob("own/*.o")), addition]
        _link(job, objects, own, objects / SCRIPT, *(f"--wrap={name}" for name in wrapped))

    inputs = [objects, addition, *wrapped, Tool(f"{CROSS}ld")]
    return artifact("relinked", "Linking Linux", inputs, build, quiet=True)


def relink_by(objects: Path, script: str) -> Path:
    """Links a kernel by the text of another linker script."""

    def build(job: Job) -> None:
        (job.work / SCRIPT).write_text(script)
        _link(job, objects, sorted(objects.glob("own/*.o")), job.work / SCRIPT)

    inputs = [objects, script, Tool(f"{CROSS}ld")]
    return artifact("relinked", "Linking Linux", inputs, build, quiet=True)
