"""Builds an application with our module, on the Zephyr tree that ZEPHYR_BASE names."""

import os
import re
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from vexlab.base import prerequisites
from vexlab.base.errors import LabError
from vexlab.base.paths import SOURCES
from vexlab.build import bare_programs, headers
from vexlab.build.cache import Job, Tool, artifact
from vexlab.systems.mcu import recipes

VARIABLE = "ZEPHYR_BASE"
MODULE = SOURCES / "os/zephyr"
ATTACK_LIBRARY = SOURCES / "exploits/lib/zephyr"
BOARD = "litex_vexriscv"

# Hashing a whole tree would take longer than an attack. These parts are what the module meets.
_PARTS_IN_USE = ("VERSION", "arch/riscv", "kernel")
_GET_ONE = "Set it to the zephyr folder of a Zephyr 3.7 workspace. docs/zephyr.md has the steps."


def is_named() -> bool:
    return bool(os.environ.get(VARIABLE))


def base() -> Path:
    if not is_named():
        raise LabError(f"This needs Zephyr's sources, and {VARIABLE} is not set.", _GET_ONE)
    folder = Path(os.environ[VARIABLE]).expanduser().resolve()
    if not all((folder / part).exists() for part in _PARTS_IN_USE):
        raise LabError(f"{VARIABLE} is {folder}, which is not a Zephyr tree.", _GET_ONE)
    return folder


def version() -> str:
    return ".".join(re.findall(r"= *(\d+)", (base() / "VERSION").read_text())[:3])


def _cmake(job: Job, *arguments: str) -> None:
    environment = {
        VARIABLE: str(base()),
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
    }
    remedy = f"The module is written for Zephyr 3.7, and {base()} is {version()}."
    job.run("cmake", *arguments, env=environment, remedy=remedy)


def configure(job: Job, application: Path, settings: Sequence[str]) -> None:
    """Makes the job's work folder a build folder. Each setting is as CMake's -D takes it."""
    prerequisites.require(prerequisites.FOR_ZEPHYR, "vexlab setup --zephyr")
    fixed = {
        "BOARD": BOARD,
        "SNIPPET": "vexlab",
        # The other modules of a workspace would only slow the build.
        "ZEPHYR_MODULES": MODULE,
        # The environment may name another checkout's.
        "EXTRA_ZEPHYR_MODULES": MODULE,
        "ZEPHYR_TOOLCHAIN_VARIANT": "cross-compile",
        "CROSS_COMPILE": str(shutil.which(bare_programs.COMPILER)).removesuffix("gcc"),
        "USER_CACHE_DIR": job.work / "cache",
        "Python3_EXECUTABLE": sys.executable,
        "VEXLAB_PYTHON": sys.executable,
    }
    defined = [*(f"{name}={value}" for name, value in fixed.items()), *settings]
    _cmake(job, "-GNinja", "-B.", f"-S{application}", *(f"-D{one}" for one in defined))


def compiled(job: Job) -> Path:
    """Brings the configured build up to date, and gives its zephyr.elf."""
    _cmake(job, "--build", ".")
    return job.work / "zephyr/zephyr.elf"


def inputs(application: Path, settings: Sequence[str]) -> list[object]:
    return [
        *(application, *settings, str(base()), *(base() / part for part in _PARTS_IN_USE)),
        *(part for part in sorted(MODULE.iterdir()) if part.name not in ("samples", "tests")),
        *(recipes.FIRMWARE, ATTACK_LIBRARY / "briefing.h", headers.include("mcu")),
        *(Tool(bare_programs.COMPILER), Path(__file__)),
    ]


def image(application: Path, settings: Sequence[str] = ()) -> Path:
    def build(job: Job) -> None:
        configure(job, application, settings)
        shutil.copy(compiled(job), job.out)

    title = f"Building Zephyr with {application.name}"
    return artifact("zephyr", title, inputs(application, settings), build) / "zephyr.elf"
