"""Cycles by function and by stack of calls, in speedscope's file format."""

from collections.abc import Mapping
from typing import Any

from vexlab.model.riscv import Privilege
from vexlab.sim.elf import Executable
from vexlab.sim.machine import FIRST_FUNCTION, Machine
from vexlab.sim.symbols import Symbols

# speedscope knows its own format by this text. It does not fetch it.
_SCHEMA = "https://www.speedscope.app/file-format-schema.json"
_OWNERS = {Privilege.SUPERVISOR: "kernel", Privilege.MACHINE: "firmware"}
_UNNAMED: dict[int, str] = {Privilege.USER: "[other programs]"} | {
    k: f"[{v}]" for k, v in _OWNERS.items()
}


class Flame:
    """Profiles a machine from now on. `system` has the symbols of what runs under the program."""

    def __init__(
        self, machine: Machine, program: Executable, system: Mapping[Privilege, Symbols]
    ) -> None:
        self._machine, self._title = machine, program.path.name
        own = program.symbols.functions() or [(f"[{self._title}]", range(1 << 31))]
        functions = []
        for mode in Privilege:
            if mode in system:
                named = [(f"{name} [{_OWNERS[mode]}]", at) for name, at in system[mode].functions()]
            else:
                named = own
            functions += [(name, mode, extent) for name, extent in named]
        self._names = [_UNNAMED.get(mode, "") for mode in range(FIRST_FUNCTION)]
        self._names += [name for name, _mode, _extent in functions]
        code = {segment.address: segment.data for segment in program.segments}
        machine.start_profile([(mode, extent) for _name, mode, extent in functions], code)

    def as_json(self) -> dict[str, Any]:
        """Gives one weighted sample for each stack, in the order of a flame graph."""
        places: dict[str, int] = {}
        stacks: list[list[int]] = [[]]
        samples = []
        for frame in self._machine.frames()[1:]:
            place = places.setdefault(self._names[frame.function], len(places))
            stacks.append([*stacks[frame.parent], place])
            if frame.cycles:
                samples.append((stacks[-1], frame.cycles))
        samples.sort()
        weights = [cycles for _stack, cycles in samples]
        profile = {
            "type": "sampled",
            "name": f"{self._title}, in cycles",
            "unit": "none",
            "startValue": 0,
            "endValue": sum(weights),
            "samples": [stack for stack, _cycles in samples],
            "weights": weights,
        }
        shared = {"frames": [{"name": name} for name in places]}
        return {"$schema": _SCHEMA, "exporter": "vexlab", "shared": shared, "profiles": [profile]}
