"""Layouts come from the compiler. The harness's own, which ctypes needs early, are checked."""

import ctypes
import re

import pytest

from vexlab.build import bare_programs, c_types, simulator
from vexlab.build.cache import Tool
from vexlab.sim.events import Counters, Event, Frame, Kind, Watch

HEADER = """
enum colour { RED, BLUE = 7 };
struct inner { short half; };
struct outer { char letter; %s const int *pointer; struct inner inner;
               char name[2][3]; int rest[]; };
"""


def types_of(header):
    command = [bare_programs.COMPILER, *bare_programs.TARGET]
    return c_types.read([header], command, [Tool(bare_programs.COMPILER)])


def test_a_layout_follows_its_header(tmp_path):
    header = tmp_path / "types.h"
    header.write_text(HEADER % "")
    types = types_of(header)
    values = {"letter": 1, "pointer": 2, "inner.half": 3, "name": b"ab"}
    assert types.structs["outer"].pack(values) == b"\1\0\0\0\2\0\0\0\3\0ab\0\0\0\0"
    assert types.enumerators["BLUE"] == 7
    with pytest.raises(ValueError, match="do not fit"):
        types.structs["outer"].pack({"name": b"seven.."})

    header.write_text(HEADER % "int added;")
    assert types_of(header).structs["outer"].unpack(bytes(range(20)))["inner.half"] == 0x0D0C


def test_events_are_laid_out_as_the_harness_has_them(tmp_path):
    # Only the members of a struct are wanted, so its one method is taken out.
    text = (simulator.HARNESS / "event.h").read_text()
    text = text[: text.index("  bool matches")] + "};\n"
    for header, name in (("observer.h", "Counters"), ("profiler.h", "Frame")):
        whole = (simulator.HARNESS / header).read_text()
        text += re.search(rf"struct {name} {{.*?}};", whole, re.DOTALL)[0]
    (tmp_path / "event.h").write_text(text)
    types = c_types.read([tmp_path / "event.h"], ["g++"], [Tool("g++")])
    for python in (Event, Watch, Counters, Frame):
        members = types.structs[python.__name__].members
        assert ctypes.sizeof(python) == types.structs[python.__name__].size
        for name, _kind in python._fields_:
            first = next(m for m in members if m.partition(".")[0] == name.lstrip("_"))
            assert getattr(python, name).offset == members[first][0]
    assert [types.enumerators[kind.name.title().replace("_", "")] for kind in Kind] == list(Kind)
