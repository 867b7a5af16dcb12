"""What the simulator reports. The headers of soc/harness have the layouts and their meanings."""

import ctypes
from ctypes import c_uint32, c_uint64
from enum import IntEnum


class Kind(IntEnum):
    RETIRE = 0
    LOAD = 1
    STORE = 2
    TRAP = 3
    WALK = 4
    CSR_WRITE = 5
    KEY_WRITE = 6
    TRANSIENT_LOAD = 7
    WINDOW_CLOSED = 8
    INPUT_WANTED = 9
    OUTPUT = 10
    IDLE = 11


def _words(*names: str) -> list[tuple[str, type]]:
    return [(name, c_uint32) for name in names]


class PmpDecision(ctypes.Structure):
    _fields_ = _words("allow", "matched", "entry", "config")


class TableRead(ctypes.Structure):
    _fields_ = _words("address", "entry", "writer")


class Event(ctypes.Structure):
    _fields_ = (
        *_words("kind", "watch", "privilege", "pc", "instruction"),
        *_words("address", "physical", "value", "number"),
        ("pmp", PmpDecision),
        *_words("key", "key_refused", "depth", "refused"),
        ("_reads", TableRead * 2),
    )

    @property
    def reads(self) -> list[TableRead]:
        return list(self._reads[: self.depth])


class Watch(ctypes.Structure):
    _fields_ = (
        *_words("kind", "id", "privileges"),
        *((name, c_uint32 * 2) for name in ("pc", "physical", "value", "number")),
    )


class Counters(ctypes.Structure):
    _fields_ = (
        *((name, c_uint64 * 4) for name in ("cycles", "instructions")),
        *((name, c_uint64) for name in ("loads", "stores", "icache_misses", "dcache_misses")),
        *((name, c_uint64) for name in ("itlb_misses", "dtlb_misses", "exceptions", "interrupts")),
    )


class Frame(ctypes.Structure):
    _fields_ = (*_words("parent", "function", "depth"), ("cycles", c_uint64))
