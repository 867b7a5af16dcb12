"""Learns the layout of a guest's structures from its compiler, so that Python repeats none.

The headers are compiled with debug information, and pyelftools reads the offsets back out.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from elftools.elf.elffile import ELFFile

from vexlab.build.cache import Job, artifact

_ALIASES = ("DW_TAG_typedef", "DW_TAG_const_type", "DW_TAG_volatile_type")
_STRUCT, _ARRAY = "DW_TAG_structure_type", "DW_TAG_array_type"


@dataclass(frozen=True)
class Layout:
    """One struct. A member of an inner struct is named as in C: `command.count`."""

    size: int
    # The offset and the size of each member.
    members: dict[str, list[int]]

    def pack(self, values: dict[str, int | bytes]) -> bytes:
        """Lays out the given members, and leaves the others zero."""
        packed = bytearray(self.size)
        for name, value in values.items():
            offset, size = self.members[name]
            data = value.to_bytes(size, "little") if isinstance(value, int) else value
            if len(data) > size:
                raise ValueError(f"{len(data)} bytes do not fit in the {size} of {name}")
            packed[offset : offset + len(data)] = data
        return bytes(packed)

    def unpack(self, packed: bytes) -> dict[str, int]:
        """Reads each member as an unsigned number."""
        return {
            name: int.from_bytes(packed[offset : offset + size], "little")
            for name, (offset, size) in self.members.items()
        }


@dataclass(frozen=True)
class CTypes:
    structs: dict[str, Layout]
    enumerators: dict[str, int]


def _value(entry: Any, attribute: str, default: Any = None) -> Any:
    found = entry.attributes.get(f"DW_AT_{attribute}")
    value = default if found is None else found.value
    return value.decode() if isinstance(value, bytes) else value


def _type_of(entry: Any) -> Any:
    kind = entry.get_DIE_from_attribute("DW_AT_type")
    return _type_of(kind) if kind.tag in _ALIASES else kind


def _size_of(kind: Any) -> int:
    if kind.tag != _ARRAY:
        return int(_value(kind, "byte_size"))
    size = _size_of(_type_of(kind))
    for dimension in kind.iter_children():
        size *= _value(dimension, "upper_bound", -1) + 1
    return size


def _members(struct: Any, prefix: str = "", start: int = 0) -> Iterator[tuple[str, list[int]]]:
    for member in struct.iter_children():
        name, kind = prefix + _value(member, "name", ""), _type_of(member)
        offset = start + _value(member, "data_member_location", 0)
        if kind.tag == _STRUCT:
            yield from _members(kind, f"{name}.", offset)
        else:
            yield name, [offset, _size_of(kind)]


def _described(elf: Path) -> dict[str, Any]:
    with elf.open("rb") as file:
        entries = [e for u in ELFFile(file).get_dwarf_info().iter_CUs() for e in u.iter_DIEs()]
        structs = {
            _value(entry, "name"): {"size": _size_of(entry), "members": dict(_members(entry))}
            for entry in entries
            if entry.tag == _STRUCT and _value(entry, "name") and _value(entry, "byte_size")
        }
        enumerators = {
            _value(entry, "name"): _value(entry, "const_value")
            for entry in entries
            if entry.tag == "DW_TAG_enumerator"
        }
    return {"structs": structs, "enumerators": enumerators}


def read(files: Sequence[Path], command: Sequence[object], inputs: Sequence[object]) -> CTypes:
    """Gives the types that `files` define. `inputs` has all else that the `command` reads."""

    def build(job: Job) -> None:
        (job.work / "types.c").write_text("".join(f'#include "{file}"\n' for file in files))
        # An object file's debug information makes sense only once the linker has relocated it.
        linking = ("-nostdlib", "-Wl,--entry=0,--unresolved-symbols=ignore-all")
        job.run(*command, "-g", "-fno-eliminate-unused-debug-types", *linking, "types.c")
        (job.out / "types.json").write_text(json.dumps(_described(job.work / "a.out")))

    folder = artifact("c-types", f"Reading {files[0].name}", [*files, *inputs], build, quiet=True)
    saved = json.loads((folder / "types.json").read_text())
    structs = {name: Layout(**layout) for name, layout in saved["structs"].items()}
    return CTypes(structs, saved["enumerators"])
