"""The host's end of firmware/bare/monitor.c: it leaves calls in RAM and reads back the traps."""

import struct
from dataclasses import dataclass
from functools import cache

from vexlab.build import bare_programs as recipe
from vexlab.build import c_types, headers
from vexlab.build.cache import Tool
from vexlab.model import isa
from vexlab.model.riscv import MEGAPAGE_SIZE, Cause, Privilege, Pte
from vexlab.sim import bare
from vexlab.sim.directed.architecture import ECALL_FROM, M, U, pte
from vexlab.sim.directed.assembler import assemble
from vexlab.sim.elf import Executable

# The monitor and the code that it calls have the first megapage of RAM. The rest is the tests'.
RAM = isa.ram()
SNIPPETS = RAM.base + MEGAPAGE_SIZE // 2
DATA = RAM.base + MEGAPAGE_SIZE
TABLES = RAM.base + 2 * MEGAPAGE_SIZE
# The monitor's own code and data use the first lines of each cache, and would evict DATA itself.
STAYS_CACHED = DATA + 0x800

# No page is executable in both U-mode and S-mode, so under paging U-mode has its own view.
USER_VIEW = 0x7FC0_0000
_CODE = Pte.V | Pte.R | Pte.X | Pte.A
ROOT_ENTRIES = {RAM.base: pte(RAM.base, _CODE), USER_VIEW: pte(RAM.base, _CODE | Pte.U)}

# The instruction cache does not see the host write, so no prefetch may reach the next snippet.
_SNIPPET_GAP = 64
_SOURCE = recipe.RUNTIME / "monitor.c"


class Word(int):
    def __repr__(self) -> str:
        return f"{self:#010x}"


@dataclass(frozen=True, repr=False)
class Trap:
    cause: int
    value: int = 0

    def __repr__(self) -> str:
        name = str(Cause(self.cause)) if self.cause in list(Cause) else f"cause {self.cause:#x}"
        return f"Trap({name}, {self.value:#010x})"


@dataclass(frozen=True)
class Call:
    """`end` is the ecall that the code reaches if nothing else traps."""

    pc: int
    end: int
    mode: Privilege = M
    status: int = 0
    arguments: tuple[int, int, int] = (0, 0, 0)


@dataclass(frozen=True)
class Reply:
    cause: Word
    pc: Word
    value: Word
    status: Word
    a0: Word

    def outcome(self, call: Call) -> Word | Trap:
        """Gives what a0 held if the call ran to its end, and otherwise the trap."""
        finished = (self.cause, self.pc) == (int(ECALL_FROM[call.mode]), call.end)
        return self.a0 if finished else Trap(self.cause, self.value)


@cache
def program() -> Executable:
    return Executable(recipe.program(_SOURCE), bare.MAX_FILE_BYTES)


def symbol(name: str) -> int:
    return program().symbols[name]


@cache
def _request() -> c_types.Layout:
    command = [recipe.COMPILER, *recipe.TARGET, "-ffreestanding", f"-I{headers.include()}"]
    inputs = [recipe.RUNTIME, Tool(recipe.COMPILER)]
    return c_types.read([_SOURCE], command, inputs).structs["request"]


class Monitor:
    def __init__(self, memory: bare.Memory) -> None:
        bare.load(memory, program())
        self.memory = memory
        self.calls: list[Call] = []
        self._snippets: dict[str, tuple[int, int]] = {}
        self._free = SNIPPETS

    def _place(self, source: str) -> tuple[int, int]:
        if source not in self._snippets:
            code = assemble(f"{source}\necall")
            self.memory.write(self._free, code)
            self._snippets[source] = (self._free, self._free + len(code) - 4)
            self._free += -(-len(code) // _SNIPPET_GAP) * _SNIPPET_GAP + _SNIPPET_GAP
        return self._snippets[source]

    def call_to(
        self,
        source: str,
        mode: Privilege = M,
        status: int = 0,
        arguments: tuple[int, int, int] = (0, 0, 0),
        paging: bool = False,
    ) -> Call:
        offset = USER_VIEW - RAM.base if paging and mode == U else 0
        start, end = self._place(source)
        return Call(start + offset, end + offset, mode, status, arguments)

    def _slot(self, index: int) -> int:
        return symbol("requests") + index * _request().size

    def request(self, call: Call) -> int:
        """Queues the call, and returns the number of its reply."""
        packed = _request().pack(
            {
                "present": True,
                "call.pc": call.pc,
                "call.mode": call.mode,
                "call.status": call.status,
                "call.arguments": struct.pack("<3I", *call.arguments),
            }
        )
        self.memory.write(self._slot(len(self.calls)), packed)
        self.calls.append(call)
        return len(self.calls) - 1

    def reply(self, index: int) -> Reply:
        saved = _request().unpack(self.memory.read(self._slot(index), _request().size))
        members = ("cause", "pc", "value", "status", "result")
        return Reply(*(Word(saved[f"trap.{member}"]) for member in members))
