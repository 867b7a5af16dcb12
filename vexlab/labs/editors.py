"""compile_commands.json, from which an editor learns where a workspace's headers are."""

import json
from pathlib import Path

from vexlab import attacks
from vexlab.build import headers, kernel, libc
from vexlab.build.toolchain import GCC
from vexlab.labs.catalog import Lab, Task

_TARGET = ("-march=rv32ima", "-mabi=ilp32", "-Wall")
_KERNEL_HEADERS = (
    *("arch/riscv/include", "arch/riscv/include/generated", "include"),
    *("arch/riscv/include/uapi", "arch/riscv/include/generated/uapi"),
    *("include/uapi", "include/generated/uapi"),
)


def _options(task: Task) -> list[str]:
    beside = ["-iquote", str(task.reference.parent)]
    if task.kind == "kernel":
        tree = kernel.configured_tree()
        return [
            *("-std=gnu11", "-O2", "-nostdinc", "-D__KERNEL__", '-DKBUILD_MODNAME="lab"', *beside),
            *(f"-I{tree / folder}" for folder in _KERNEL_HEADERS),
            *(f"-include{tree}/include/linux/{name}.h" for name in ("kconfig", "compiler_types")),
        ]
    own = [*beside, "-DFORM_key"] if task.kind == "runtime" else attacks.LIBRARY_OPTIONS
    return ["-nostdinc", f"-isystem{libc.sysroot()}/include", f"-I{headers.include()}", *own]


def compile_commands(lab: Lab, folder: Path) -> str:
    commands = [
        {
            "directory": str(folder),
            "file": task.file,
            "arguments": [GCC.name, *_TARGET, *_options(task), "-c", task.file],
        }
        for task in lab.tasks
        if task.file.endswith(".c")
    ]
    return json.dumps(commands, indent=2) + "\n"
