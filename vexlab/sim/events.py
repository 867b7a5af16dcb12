"""What the simulator reports. The layouts and the fields' meanings are in soc/harness/event.h."""

import ctypes
from ctypes import c_uint32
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
