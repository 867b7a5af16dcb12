"""musl and the kernel's headers, and a compiler command that builds static programs with them."""

import shlex
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from vexlab.base.paths import SOURCES
from vexlab.build import downloads
from vexlab.build.cache import MAKE, Job, apply_patches, artifact
from vexlab.build.toolchain import ARCH_FLAGS, BARE_GCC, CROSS, GCC

_PATCHES = SOURCES / "os/linux/user/musl_patches"

# Debian's compiler defaults to 64-bit, position-independent, dynamic programs with glibc.
_SPECS = """\
%rename cpp_options old_cpp_options

*cpp_options:
-nostdinc -isystem {root}/include -isystem include%s %(old_cpp_options)

*cc1:
-nostdinc -isystem {root}/include -isystem include%s

*link_libgcc:
-L{root}/lib

*libgcc:
{root}/lib/libgcc.a

*startfile:
{root}/lib/crt1.o {root}/lib/crti.o

*endfile:
{root}/lib/crtn.o

*link:
-melf32lriscv -static -nostdlib
"""


def _bare_libgcc() -> str:
    # With the _zicsr suffix, GCC 12 would choose the 64-bit library.
    query = [BARE_GCC.name, "-march=rv32im", "-mabi=ilp32", "-print-libgcc-file-name"]
    return subprocess.run(query, capture_output=True, text=True, check=True).stdout.strip()


def _kernel_headers() -> Path:
    linux = downloads.linux_tree()

    def build(job: Job) -> None:
        job.run(*MAKE, "-C", linux, f"O={job.work}", "ARCH=riscv", "headers")
        hidden = shutil.ignore_patterns(".*")
        shutil.copytree(job.work / "usr/include", job.out / "include", ignore=hidden)

    return artifact("linux-headers", "Exporting Linux's headers", [linux.parent], build)


def sysroot(options: Sequence[str] = ()) -> Path:
    """Builds musl with `options`, and a `cc` that links with it. That `cc` is not given them."""
    musl = downloads.source_tree(downloads.MUSL)
    kernel_headers = _kernel_headers()

    def build(job: Job) -> None:
        shutil.copytree(musl, job.work, dirs_exist_ok=True)
        apply_patches(job, _PATCHES, job.work)
        job.run(
            *("./configure", f"--prefix={job.out}", "--target=riscv32", "--disable-shared"),
            *(f"CROSS_COMPILE={CROSS}", f"CFLAGS={' '.join([*ARCH_FLAGS, *options])} -fno-pie"),
        )
        job.run(*MAKE, "install")
        shutil.copytree(kernel_headers / "include", job.out / "include", dirs_exist_ok=True)
        shutil.copy(_bare_libgcc(), job.out / "lib")

        specs, wrapper = job.out / "lib/static.specs", job.out / "cc"
        specs.write_text(_SPECS.format(root=job.out))
        command = [GCC.name, *ARCH_FLAGS, "-fno-pie", "-no-pie", "-static", f"-specs={specs}"]
        wrapper.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
        wrapper.chmod(0o755)

    return artifact(
        "musl", "Building musl", [musl, _PATCHES, kernel_headers, GCC, BARE_GCC, *options], build
    )


def compiler() -> Path:
    return sysroot() / "cc"


def include_options() -> list[str]:
    """Gives the compiler options with which an editor finds musl's headers and not the host's."""
    return ["-nostdinc", f"-isystem{sysroot()}/include"]
