"""The kernel in os/ward, and programs for it.

Two of its files are solutions of labs' tasks, so they are compiled apart and linked in last.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from vexlab.base import prebuilt
from vexlab.base.paths import SOURCES
from vexlab.build import c_types, headers, libc, programs
from vexlab.build.cache import Job, artifact

FOLDER = SOURCES / "os/ward"
KERNEL = FOLDER / "kernel"
INCLUDE = FOLDER / "include"
KEYRING = KERNEL / "keyring.c"
SOLUTIONS = (KEYRING, KERNEL / "world_switch.c")
ELF = "ward.elf"
ATTACK_LIBRARY = SOURCES / "exploits/lib/ward"
ATTACK_INCLUDES = (f"-I{INCLUDE}", f"-I{ATTACK_LIBRARY}")
_ATTACK_ARCHIVE = "ward-attacks.a"


def kernel_options() -> list[str]:
    return [
        *("-O2", "-g", "-Wall", "-Wextra", "-Werror", "-fno-stack-protector"),
        # A kernel stack is one page.
        *("-Wstack-usage=1024", "-fno-asynchronous-unwind-tables"),
        # The address of a variable is formed where it is used, in or out of Q alike.
        *("-msmall-data-limit=0", "-fno-section-anchors"),
        *(f"-I{headers.include()}", f"-I{INCLUDE}", "-iquote", str(KERNEL)),
    ]


@cache
def shared_types() -> c_types.CTypes:
    """Gives the structures that the tool shares with the kernel."""
    inputs = [*sorted(KERNEL.glob("*.h")), INCLUDE, headers.include(), libc.sysroot()]
    return c_types.read([KERNEL / "kernel.h"], [libc.compiler(), *kernel_options()], inputs)


def _compiled(name: str, sources: Sequence[Path]) -> Path:
    def build(job: Job) -> None:
        job.run(libc.compiler(), *kernel_options(), "-c", *sources, cwd=job.out)

    inputs = [*sources, *sorted(KERNEL.glob("*.h")), INCLUDE, headers.include(), libc.sysroot()]
    return artifact(name, "Compiling the ward kernel", inputs, build, quiet=len(sources) == 1)


def _reference_name(solution: Path) -> str:
    return f"ward-{solution.stem}.o"


def _reference(solution: Path) -> Path:
    def compiled() -> Path:
        return _compiled(f"ward-{solution.stem}", [solution]) / f"{solution.stem}.o"

    return prebuilt.reference(_reference_name(solution), compiled)


def references() -> dict[str, Path]:
    return {_reference_name(solution): _reference(solution) for solution in SOLUTIONS}


def objects() -> dict[str, Path]:
    """Gives the kernel's object files in the order of linking, by the stems of their sources."""
    common = _compiled("ward-objects", sorted(set(KERNEL.glob("*.[cS]")) - set(SOLUTIONS)))
    found = {path.stem: path for path in sorted(common.glob("*.o"))}
    return found | {solution.stem: _reference(solution) for solution in SOLUTIONS}


def kernel(replacement: Path | None = None, source: Path = KEYRING) -> Path:
    """Links the kernel. `replacement` is an object file to use in place of that of `source`."""
    return link([*(objects() | ({source.stem: replacement} if replacement else {})).values()])


def link(parts: Sequence[Path]) -> Path:
    script = KERNEL / "kernel.ld"

    def build(job: Job) -> None:
        cc, elf = libc.compiler(), job.out / ELF
        job.run(cc, *kernel_options(), "-E", "-P", "-xc", script, "-o", "script")
        linking = ("-nostdlib", "-Wl,-T,script,--build-id=none,--no-warn-rwx-segments")
        libraries = (libc.sysroot() / f"lib/{name}.a" for name in ("libc", "libgcc"))
        job.run(cc, *linking, *parts, *libraries, "-o", elf)

    inputs = [*parts, script]
    return artifact("ward-kernel", "Linking the ward kernel", inputs, build, quiet=True) / ELF


def program(sources: Sequence[Path], options: Sequence[str] = ()) -> Path:
    """Compiles one of this project's programs, which may include <ward/lab.h>."""

    def build(job: Job) -> None:
        job.run("cp", "--recursive", INCLUDE / "ward", job.out)

    # In the cache, the folder's name changes with its contents, and so the program is rebuilt.
    include = artifact("ward-headers", "Copying headers", [INCLUDE], build, quiet=True)
    return programs.own_program(sources, [f"-I{include}", *options])


def _compiled_attack_library(*options: str) -> Path:
    sources = sorted(ATTACK_LIBRARY.glob("*.c"))
    return programs.own_archive(sources, [*ATTACK_INCLUDES, *options], INCLUDE)


def attack_archive() -> Path:
    """A bundle has it only compiled, since the side-channel lab asks for a timer like its own."""
    return prebuilt.shipped(_ATTACK_ARCHIVE, _compiled_attack_library)


def shipped() -> dict[str, Path]:
    return {_ATTACK_ARCHIVE: _compiled_attack_library("-g0")}


def victim() -> Path:
    return program([FOLDER / "user/victim.c"])
