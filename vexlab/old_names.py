"""Keeps the modules of earlier releases importable, for private labs, rules and LiteX designs.

It also makes `vexlab.sources` importable in a checkout. A wheel has the folders exploits/ and
defenses/ there, and rules import the Python files in them by that name.
"""

import importlib.util
import pkgutil
import sys
from collections.abc import Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

_PAPERS, _FAMILIES = "sources.defenses", "sources.exploits.lib"

# Each old module, and where its names are now. Both are relative to this package. An entry is a
# module, all of whose names count, or OLD=module:NEW for a name that changed, or OLD=NUMBER.
MOVED: dict[str, list[str]] = {
    "attacks": ["model.attacks"],
    "bare": ["sim.bare"],
    "build.bare": ["build.bare_programs"],
    "build.boot": [
        "systems.linux.boot",
        "System=systems.linux.boot:BootedLinux",
        "system=systems.linux.boot:booted",
    ],
    "build.firmware": ["systems.linux.firmware"],
    "build.hosts": ["systems.linux.host_programs", "Host=systems.linux.host_programs:HostProgram"],
    "build.layout": ["systems.linux.boot_layout"],
    "build.mcu": ["systems.mcu.recipes"],
    "build.parallel": ["base.parallel"],
    "build.rootfs": ["systems.linux.rootfs"],
    "build.shadow_stack": ["systems.linux.shadow_stack"],
    "defenses": ["model.defenses"],
    "directed": [],
    "directed.address_space": ["sim.directed.address_space"],
    "directed.architecture": ["sim.directed.architecture"],
    "directed.assembler": ["sim.directed.assembler"],
    "directed.hart": ["sim.directed.hart"],
    "directed.hidden_tables": [f"{_PAPERS}.ptrand.hidden_tables"],
    "directed.keys": ["sim.directed.keys"],
    "directed.monitor": ["sim.directed.monitor"],
    "elf": ["sim.elf"],
    "errors": ["base.errors"],
    "events": ["sim.events"],
    "explain": ["model.explain"],
    "guest": ["sim.guest", "Guest=systems.linux.guest:LinuxGuest"],
    "judge.credentials": [f"{_FAMILIES}.credentials"],
    "judge.ledger": [f"{_FAMILIES}.ledger"],
    "judge.mcu_scene": ["systems.mcu.scene", "TABLE_BYTES=32", "HANDLE_BYTES=8"],
    "judge.ptrand": [f"{_PAPERS}.ptrand.stops"],
    "judge.record": ["judge.trial_record", "judge.base_scene"],
    "judge.scene": ["systems.linux.scene", "Scene=systems.linux.scene:LinuxScene"],
    "judge.stops": [
        f"{_PAPERS}.ptstore.stops",
        "record=judge.base_scene:BaseScene.stopped_by",
        "on_alarm=judge.base_scene:BaseScene.on_kernel_alarm",
    ],
    "judge.system_calls": ["systems.linux.system_calls"],
    "judge.tampering": [f"{_FAMILIES}.tampering"],
    "judge.verdict": ["model.verdict"],
    "judge.ward": ["systems.ward.scene"],
    "judge.xmp": [f"{_PAPERS}.xmp.stops"],
    "labs.builds": [
        "systems.tasks",
        "Build=systems.tasks:WorkBuild",
        "LinuxBuild=systems.linux.tasks:LinuxBuild",
    ],
    "litex_cpu": ["boards.litex_cpu"],
    "machine": ["sim.machine"],
    "paging": ["sim.paging"],
    "paths": ["base.paths"],
    "riscv": ["model.riscv"],
    "seeing": [],
    "seeing.regions": ["sim.pmp"],
    "seeing.walk": ["debug.walk"],
    "symbols": ["sim.symbols", "KernelSymbols=systems.linux.symbols:KernelSymbols"],
    "variation": ["model.variation"],
    "ward_guest": ["systems.ward.guest"],
}


def _found_at(place: str) -> Any:
    if place.isdigit():
        return int(place)
    return pkgutil.resolve_name(f"{__package__}.{place}")


class _OldModule(Loader):
    def __init__(self, entries: list[str]) -> None:
        self._entries = entries

    def exec_module(self, module: ModuleType) -> None:
        for entry in self._entries:
            old, renamed, place = entry.rpartition("=")
            found = {old: _found_at(place)} if renamed else vars(_found_at(f"{place}:"))
            vars(module).update({k: v for k, v in found.items() if not k.startswith("__")})

    def get_code(self, _name: str) -> CodeType | None:
        """Gives the new module's code, so that `python -m` works with the old name."""
        spec: Any = importlib.util.find_spec(f"{__package__}.{self._entries[0]}")
        code: CodeType | None = spec.loader.get_code(spec.name)
        return code


class _Finder(MetaPathFinder):
    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        package, _dot, name = fullname.partition(".")
        if package != __package__:
            return None
        if name == "sources" and not Path(__file__).with_name(name).is_dir():
            spec = ModuleSpec(fullname, None, is_package=True)
            spec.submodule_search_locations = [str(Path(__file__).resolve().parents[1])]
            return spec
        if name in MOVED:
            loader = _OldModule(MOVED[name])
            return ModuleSpec(fullname, loader, origin=fullname, is_package=not MOVED[name])
        return None


def install() -> None:
    """Puts the finder first, since an upgraded checkout may keep an old package's empty folder."""
    sys.meta_path.insert(0, _Finder())
