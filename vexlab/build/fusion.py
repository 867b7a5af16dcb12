"""Rearranges Verilator's C++ so that a clock cycle works out only the signals that it uses.

Verilator works out every wire after each clock edge, and stores it for the next edge. Most wires
belong to parts that are idle, such as the divider or the walker. Here the wires are worked out just
before the edge instead, in local variables, and the C++ compiler then drops or defers what is not
needed. Every statement is still Verilator's own, and they run in its order.

The compiler can drop much more if it knows that the rare things are not happening. So there are two
cycles: a whole one, and one for when all the registers of soc/harness/quiet.txt are zero.

A design with a second clock, a latch or a loop of wires is clocked through Verilator's own eval().
"""

import fnmatch
import re
from dataclasses import dataclass
from pathlib import Path

from vexlab.base.paths import SOURCES

_ROOT = "Vsoc___024root"
_FUNCTION = re.compile(rf"^[\w ]*void {_ROOT}___(\w+)\(.*\) \{{\n((?:.*\n)*?)\}}$", re.MULTILINE)
_LOGIC = re.compile(r"___((?:stl|ico|act|nba)_(?:sequent|comb)__\w+)")
_CONSTANT = re.compile(r"^extern const .*;\n", re.MULTILINE)
_PHASES = [f"{region}_sequent__TOP__0" for region in ("stl", "ico", "nba")]
_PREAMBLE = re.compile(r".*(Prevent unused|VL_ATTR_UNUSED|VL_DEBUG_IF|auto& vlSelfRef).*\n")
_MEMBER = re.compile(r"\bvlSelf(?:->|Ref\.)(\w+)")
# Verilator starts each statement on a line of its own.
_ASSIGNED = re.compile(r"^\s*vlSelf(?:->|Ref\.)(\w+)(?:\[\w+\])?\s+=\s", re.MULTILINE)
# What the harness reads: the probe, and the SoC's outputs.
_VISIBLE = re.compile(r"VL_OUT\d*\((\w+),|(soc__DOT__core__DOT__probe_\w+);")
_SCALAR = re.compile(r"VL_IN\d*\((\w+),|^\s+[CSI]Data/\S+ (soc\w+);", re.MULTILINE)
# More than one trigger means a second clock, or a loop of wires that must be iterated.
_MANY_TRIGGERS = re.compile(r"VlTriggerVec<(?!1>)")


@dataclass(frozen=True)
class Cycle:
    """The text of the three files that soc/harness/cycle.cpp includes."""

    wires: str
    settle: str
    edge: str

    def write(self, folder: Path) -> None:
        for name, text in vars(self).items():
            (folder / f"{name}.inc").write_text(text)


def _header(generated: Path) -> str:
    return (generated / f"{_ROOT}.h").read_text()


def _aliases(names: set[str]) -> str:
    return "".join(f"const auto& {name} = vlSelf->{name};\n" for name in sorted(names))


def _visible(generated: Path) -> set[str]:
    return {port or probe for port, probe in _VISIBLE.findall(_header(generated))}


def plain(generated: Path) -> Cycle:
    """Gives a cycle as Verilator means it to be run. `generated` is the folder of its output."""
    settle, edge = (f"soc.sys_clock = {level};\nsoc.eval();\n" for level in (0, 1))
    return Cycle(_aliases(_visible(generated)), settle, edge)


def _quiet_registers(header: str, wires: set[str]) -> list[str]:
    lines = (SOURCES / "soc/harness/quiet.txt").read_text().splitlines()
    patterns = [f"*{line}" for line in lines if line and not line.startswith("#")]
    members = {port or other for port, other in _SCALAR.findall(header)} - wires
    return sorted({name for pattern in patterns for name in fnmatch.filter(members, pattern)})


def fused(generated: Path, warnings: str) -> Cycle | None:
    """Gives the faster cycle, if the design allows it. `warnings` are Verilator's."""
    header = _header(generated)
    source = "".join(path.read_text() for path in sorted(generated.glob("*.cpp")))
    is_simple = set(_LOGIC.findall(source)) == set(_PHASES) and not _MANY_TRIGGERS.search(header)
    if not is_simple or "%Warning-LATCH" in warnings:
        return None
    logic = dict(_FUNCTION.findall(source))
    wires = set(_ASSIGNED.findall(logic[_PHASES[0]]))
    quiet = _quiet_registers(header, wires)
    local = wires | set(quiet)

    def with_locals(phase: str) -> str:
        body = _PREAMBLE.sub("", logic[phase])
        return _MEMBER.sub(lambda m: m[1] if m[1] in local else f"vlSelf->{m[1]}", body)

    settle, inputs, edge = map(with_locals, _PHASES)
    declared = "".join(sorted(set(_CONSTANT.findall(source))))
    declared += "".join(f"decltype({_ROOT}::{name}) {name}{{}};\n" for name in sorted(local))
    loads = "".join(f"{name} = vlSelf->{name};\n" for name in quiet)
    stores = "".join(f"vlSelf->{name} = {name};\n" for name in quiet)
    return Cycle(
        f"{declared}{_aliases(_visible(generated) - local)}if (!QUIET) {{\n{loads}}}\n",
        settle,
        f"{{\n{inputs}}}\n{edge}is_quiet = !({' | '.join(['0', *quiet])});\n"
        f"if (!QUIET || !is_quiet) {{\n{stores}}}\n",
    )
