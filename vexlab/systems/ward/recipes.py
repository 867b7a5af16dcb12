"""The kernel in os/ward, and programs for it.

The keyring is a lab's task, so it is compiled apart from the rest and linked in last.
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
KEYRING_REFERENCE = "ward-keyring.o"
ELF = "ward.elf"
ATTACK_LIBRARY = SOURCES / "exploits/lib/ward"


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


def common_objects() -> list[Path]:
    sources = sorted(set(KERNEL.glob("*.[cS]")) - {KEYRING})
    return sorted(_compiled("ward-objects", sources).glob("*.o"))


def reference_keyring() -> Path:
    return prebuilt.reference(
        KEYRING_REFERENCE, lambda: _compiled("ward-keyring", [KEYRING]) / "keyring.o"
    )


def kernel(keyring: Path | None = None) -> Path:
    """Links the kernel. `keyring` is an object file to use in place of ours."""
    return link([*common_objects(), keyring or reference_keyring()])


def link(objects: Sequence[Path]) -> Path:
    script = KERNEL / "kernel.ld"

    def build(job: Job) -> None:
        cc, elf = libc.compiler(), job.out / ELF
        job.run(cc, *kernel_options(), "-E", "-P", "-xc", script, "-o", "script")
        linking = ("-nostdlib", "-Wl,-T,script,--build-id=none,--no-warn-rwx-segments")
        libraries = (libc.sysroot() / f"lib/{name}.a" for name in ("libc", "libgcc"))
        job.run(cc, *linking, *objects, *libraries, "-o", elf)

    inputs = [*objects, script]
    return artifact("ward-kernel", "Linking the ward kernel", inputs, build, quiet=True) / ELF


def program(sources: Sequence[Path], options: Sequence[str] = ()) -> Path:
    """Compiles one of this project's programs, which may include <ward/lab.h>."""

    def build(job: Job) -> None:
        job.run("cp", "--recursive", INCLUDE / "ward", job.out)

    # In the cache, the folder's name changes with its contents, and so the program is rebuilt.
    include = artifact("ward-headers", "Copying headers", [INCLUDE], build, quiet=True)
    return programs.own_program(sources, [f"-I{include}", *options])


def victim() -> Path:
    return program([FOLDER / "user/victim.c"])
