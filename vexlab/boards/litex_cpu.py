"""Importing this makes the core one of LiteX's CPUs: `cpu_type="vexlab"`, variant linux or mcu.

Run as a module, it is the lab's own LiteX target.
"""

import importlib
import importlib.util
import os
import sys
from pathlib import Path
from types import ModuleType

from vexlab.boards import fpga_tools, project
from vexlab.build import soc

# A LiteX project often has a module of its own named `soc`.
_PACKAGE = "vexlab_soc"


def soc_module(name: str) -> ModuleType:
    if _PACKAGE not in sys.modules:
        spec = importlib.util.spec_from_file_location(_PACKAGE, soc.PACKAGE / "__init__.py")
        assert spec
        sys.modules[_PACKAGE] = importlib.util.module_from_spec(spec)
    return importlib.import_module(f"{_PACKAGE}.{name}")


def _verilog_of(profile: str) -> Path:
    return Path(os.environ.get(project.CORE_VARIABLE) or project.board_core(profile))


VexlabCpu = soc_module("cpu.core").VexlabCpu
VexlabCpu.verilog_of = _verilog_of

if __name__ == "__main__":
    os.environ["PATH"] = fpga_tools.search_path()
    soc_module("boards.target").main()
