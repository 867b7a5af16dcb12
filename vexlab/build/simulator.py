"""The simulator: the SoC, verilated, with the harness, as a shared library."""

import shutil
from pathlib import Path

from vexlab.build import core, headers, soc
from vexlab.build.cache import MAKE, Job, Tool, artifact
from vexlab.paths import SOURCES

HARNESS = SOURCES / "soc/harness"

_VERILATOR_OPTIONS = (
    *("--cc", "--exe", "--savable", "--top-module", "soc", "--no-timing"),
    *("-O3", "--x-assign", "fast", "--x-initial", "fast", "--noassert", "--output-split", "0"),
)


def library(core_verilog: Path | None = None, optimise: str = "-O2") -> Path:
    design = [core_verilog or core.verilog(), soc.verilog()]
    include = headers.include()

    def build(job: Job) -> None:
        shutil.copytree(HARNESS, job.work, dirs_exist_ok=True)
        job.run(
            *("verilator", *_VERILATOR_OPTIONS, "probe.vlt", *design, "api.cpp"),
            *("-CFLAGS", f"-std=c++17 -fPIC -fvisibility=hidden -I{include}"),
            *("-LDFLAGS", "-shared", "-o", job.out / "simulator.so"),
        )
        job.run(
            *(*MAKE, "-C", "obj_dir", "-f", "Vsoc.mk", "OBJCACHE="),
            *(f"OPT_FAST={optimise}", f"OPT_GLOBAL={optimise}"),
        )

    used_headers = [include / "vexlab" / name for name in ("host_port.h", "memory_map.h")]
    inputs = [*design, HARNESS, *used_headers, optimise, Tool("verilator"), Tool("g++")]
    return artifact("simulator", "Building the simulator", inputs, build) / "simulator.so"
