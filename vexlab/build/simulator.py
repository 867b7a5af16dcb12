"""The simulator: the SoC, verilated, with the harness, as a shared library.

Nearly all of its time goes to one function, the clock cycle, which `fusion` rearranges. For the
reference core, the compiler also gets a profile of that function from a short run, and optimises
harder. That gains a fifth, and would treble the wait for a student's core.
"""

import re
import shutil
import subprocess
from collections.abc import Iterable, Sequence
from functools import cache, partial
from pathlib import Path

from vexlab.base.parallel import in_parallel
from vexlab.base.paths import SOURCES
from vexlab.build import bare_programs, core, fusion, headers, soc
from vexlab.build.cache import Job, Tool, artifact

HARNESS = SOURCES / "soc/harness"
TRAINING_PROGRAM = SOURCES / "soc/training.c"
TRAINING_CYCLES = 500_000

_HOOKS = HARNESS / "verilator_hooks.h"
_VERILATOR, _COMPILER = Tool("verilator"), Tool("g++")
_VERILATOR_OPTIONS = (
    *("--cc", "--savable", "--top-module", "soc", "--no-timing"),
    # Both files are generated, so their style is nobody's concern. `fusion` must know of a latch.
    *("-Wno-fatal", "-Wno-lint", "-Wno-COMBDLY", "-Wno-INITIALDLY", "-Wwarn-LATCH"),
    *("-O3", "--x-assign", "fast", "--x-initial", "fast", "--noassert", "--output-split", "0"),
    # Gathering the bits of a lookup table's index costs more than the logic that it replaces.
    "-fno-table",
)
_CYCLES = ("busy.o", "quiet.o")
_RUNTIME_SOURCES = ("", "_dpi", "_save", "_threads", "_vcd_c")
# A cycle is fastest when it is small, so the compiler must not copy code or run any of it early.
_LAYOUT = (
    *("-freorder-blocks-algorithm=stc", "-fno-thread-jumps", "-fno-tracer"),
    *("-fno-tree-vectorize", "-fno-tree-pre", "-fno-code-hoisting"),
)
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
        _compile(job, "-O0", "-include", _HOOKS, "-c", unit, "-o", job.out / "runtime.o")

    inputs = [_VERILATOR, _COMPILER, _HOOKS]
    return artifact("verilated", "Compiling Verilator's runtime", inputs, build) / "runtime.o"


def _used_headers(include: Path) -> list[Path]:
    return [include / "vexlab" / name for name in ("host_port.h", "memory_map.h")]


def _harness(include: Path) -> Path:
    """Compiles the part of the harness that is the same for every core."""

    def build(job: Job) -> None:
        unit = _join(job.work / "harness.cpp", [], ["api.cpp", "observer.cpp", "ram.cpp"])
        options = ("-O2", *_WARNINGS, f"-I{HARNESS}", f"-I{include}")
        _compile(job, *options, "-c", unit, "-o", job.out / "harness.o")

    inputs = [_VERILATOR, _COMPILER, HARNESS, *_used_headers(include)]
    return artifact("harness", "Compiling the harness", inputs, build) / "harness.o"


def _cycle_compilers(job: Job, *options: str) -> list[partial[None]]:
    return [
        partial(_compile, job, *options, f"-DQUIET={quiet}", "-c", "cycle.cpp", "-o", name)
        for quiet, name in enumerate(_CYCLES)
    ]


def _train(job: Job, program: Path, objects: Sequence[str | Path]) -> None:
    """Leaves the profile of each cycle where the next compilation of it looks."""
    _compile(job, f"-I{headers.include()}", "trainer.cpp", *objects, "-lgcov", "-o", "trainer")
    job.run(bare_programs.OBJCOPY, "-O", "binary", program, "training.bin")
    job.run(job.work / "trainer", "training.bin", str(TRAINING_CYCLES))


def library(
    core_verilog: Path | None = None,
    optimise: str = "-O1",
    waves: bool = False,
    profile: str = "linux",
) -> Path:
    """Builds the simulator. One for `waves` keeps every signal, and runs as Verilator wrote it."""
    design = [core_verilog or core.reference(profile), soc.verilog(profile)]
    include = headers.include(profile)
    shared = [_runtime(), _harness(include)]
    # Only Linux runs for long enough to repay training.
    is_trained = (optimise, waves, profile) == ("-O1", False, "linux") and (
        core_verilog is None or core_verilog.read_bytes() == core.reference().read_bytes()
    )
    training = [bare_programs.program(TRAINING_PROGRAM)] if is_trained else []

    def build(job: Job) -> None:
        shutil.copytree(HARNESS, job.work, dirs_exist_ok=True)
        job.run(_VERILATOR.name, *_VERILATOR_OPTIONS, *["--trace"] * waves, "probe.vlt", *design)
        generated = job.work / "obj_dir"
        fused = None if waves else fusion.fused(generated, job.log.read_text())
        (fused or fusion.plain(generated)).write(generated)

        # A fused cycle leaves Verilator's own functions only a reset, a save and a restore to do.
        names = sorted(path.name for path in generated.glob("*.cpp"))
        hot = [] if fused else [name for name in names if not re.search("__Slow|__Trace", name)]
        _join(job.work / "hot.cpp", hot)
        _join(job.work / "cold.cpp", (name for name in names if name not in hot), ["design.cpp"])
        common = [*_WARNINGS, f"-I{include}", *["-DWITH_WAVES"] * waves]
        fast = ["-O2" if is_trained else optimise, *_LAYOUT, *common]
        in_parallel(
            *_cycle_compilers(job, *fast, *["-fprofile-generate"] * is_trained),
            partial(_compile, job, *fast, "-c", "hot.cpp"),
            partial(_compile, job, "-O0", *common, "-c", "cold.cpp"),
        )
        objects: list[str | Path] = [*_CYCLES, "hot.o", "cold.o", *shared]
        if training:
            _train(job, training[0], objects)
            in_parallel(*_cycle_compilers(job, *fast, "-fprofile-use"))
        _compile(job, "-shared", *objects, "-o", job.out / "simulator.so")

    # The training program's debug information names folders, which must not matter.
    program = [TRAINING_PROGRAM, bare_programs.RUNTIME]
    inputs = [*design, *(one.parent for one in shared), *program, Path(fusion.__file__)]
    settings = [optimise, waves, is_trained]
    folder = artifact("simulator", "Building the simulator", [*inputs, *settings], build)
    return folder / "simulator.so"
