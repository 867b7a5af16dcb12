"""The simulator: the SoC, verilated, with the harness, as a shared library.

Nearly all of its time goes to one function that is too large for the host's instruction cache, so
the layout of that function matters most. The compiler gets a profile of it from a short run.
"""

import shutil
import subprocess
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from vexlab.base.paths import SOURCES
from vexlab.build import bare_programs, core, headers, soc
from vexlab.build.cache import Job, Tool, artifact

HARNESS = SOURCES / "soc/harness"
TRAINING_PROGRAM = SOURCES / "soc/training.c"
TRAINING_CYCLES = 500_000

_HOOKS = HARNESS / "verilator_hooks.h"
_VERILATOR, _COMPILER = Tool("verilator"), Tool("g++")
_VERILATOR_OPTIONS = (
    *("--cc", "--savable", "--top-module", "soc", "--no-timing"),
    *("-O3", "--x-assign", "fast", "--x-initial", "fast", "--noassert", "--output-split", "0"),
    # Gathering the bits of a lookup table's index costs more than the logic that it replaces.
    "-fno-table",
)
_RUNTIME_SOURCES = ("", "_dpi", "_save", "_threads", "_vcd_c")
_WARNINGS = ("-Wall", "-Wextra", "-Werror")


@cache
def _verilator_include() -> Path:
    root = subprocess.check_output([_VERILATOR.name, "--getenv", "VERILATOR_ROOT"], text=True)
    return Path(root.strip()) / "include"


def _compile(job: Job, *arguments: str | Path) -> None:
    # As system headers, Verilator's code and its output are exempt from our warnings.
    system = (_verilator_include(), _verilator_include() / "vltstd", "obj_dir")
    job.run(
        *(_COMPILER.name, "-std=c++17", "-pthread", "-fPIC", "-fvisibility=hidden"),
        *(f"-isystem{folder}" for folder in system),
        *arguments,
    )


def _join(unit: Path, system_files: Iterable[str], own_files: Iterable[str] = ()) -> Path:
    """Makes one translation unit of many: Verilator's headers take longer than most of them."""
    names = [*(f"<{name}>" for name in system_files), *(f'"{name}"' for name in own_files)]
    unit.write_text("".join(f"#include {name}\n" for name in names))
    return unit


def _runtime() -> Path:
    def build(job: Job) -> None:
        unit = _join(
            job.work / "runtime.cpp", (f"verilated{part}.cpp" for part in _RUNTIME_SOURCES)
        )
        _compile(job, "-O1", "-include", _HOOKS, "-c", unit, "-o", job.out / "runtime.o")

    inputs = [_VERILATOR, _COMPILER, _HOOKS]
    return artifact("verilated", "Compiling Verilator's runtime", inputs, build) / "runtime.o"


def _train(job: Job, program: Path, options: Sequence[str], objects: Sequence[str | Path]) -> None:
    """Leaves the profile of fast.cpp where the next compilation of it looks."""
    _compile(job, *options, "-fprofile-generate", "-c", "fast.cpp")
    _compile(job, *options, "trainer.cpp", *objects, "-lgcov", "-o", "trainer")
    job.run(bare_programs.OBJCOPY, "-O", "binary", program, "training.bin")
    job.run(job.work / "trainer", "training.bin", str(TRAINING_CYCLES))


def library(
    core_verilog: Path | None = None,
    optimise: str = "-O2",
    waves: bool = False,
    profile: str = "linux",
) -> Path:
    """Builds the simulator. "-O0" takes a few seconds. Only Linux runs enough to repay training."""
    design = [core_verilog or core.reference(profile), soc.verilog(profile)]
    include = headers.include(profile)
    runtime = _runtime()
    training = (
        [bare_programs.program(TRAINING_PROGRAM)] if (optimise, profile) == ("-O2", "linux") else []
    )

    def build(job: Job) -> None:
        shutil.copytree(HARNESS, job.work, dirs_exist_ok=True)
        job.run(
            _VERILATOR.name,
            *_VERILATOR_OPTIONS,
            *(["--trace"] if waves else []),
            "probe.vlt",
            *design,
        )
        generated = sorted(path.name for path in job.work.glob("obj_dir/*.cpp"))
        # Verilator's own name for the code that runs once, such as a save or a restore.
        slow = [name for name in generated if name.endswith("__Slow.cpp") or "__Trace" in name]
        _join(job.work / "slow.cpp", slow)
        _join(job.work / "fast.cpp", (name for name in generated if name not in slow), ["api.cpp"])
        _compile(job, "-O0", "-c", "slow.cpp")

        objects: list[str | Path] = ["fast.o", "slow.o", runtime]
        options = [optimise, *_WARNINGS, f"-I{include}", *(["-DWITH_WAVES"] if waves else [])]
        if training:
            _train(job, training[0], options, objects)
            options.append("-fprofile-use")
        _compile(job, *options, "-c", "fast.cpp")
        _compile(job, "-shared", *objects, "-o", job.out / "simulator.so")

    used_headers = [include / "vexlab" / name for name in ("host_port.h", "memory_map.h")]
    # The training program's debug information names folders, which must not matter.
    program = [TRAINING_PROGRAM, bare_programs.RUNTIME]
    inputs = [*design, HARNESS, *used_headers, *program, optimise, waves, runtime.parent]
    return artifact("simulator", "Building the simulator", inputs, build) / "simulator.so"
