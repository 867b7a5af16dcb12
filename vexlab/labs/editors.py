"""compile_commands.json, from which an editor learns where a workspace's headers are."""

import json
from pathlib import Path

from vexlab.build.toolchain import GCC
from vexlab.labs import kinds
from vexlab.model.lab import Lab

_TARGET = ("-march=rv32ima", "-mabi=ilp32", "-Wall")


def compile_commands(lab: Lab, folder: Path) -> str:
    commands = [
        {
            "directory": str(folder),
            "file": task.file,
            "arguments": [GCC.name, *_TARGET, *kinds.compiler_options(task), "-c", task.file],
        }
        for task in lab.tasks
        if task.file.endswith(".c")
    ]
    return json.dumps(commands, indent=2) + "\n"
