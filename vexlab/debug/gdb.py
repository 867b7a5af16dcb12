"""GDB on the simulator. It sees what the probe sees, so it can stop and look but change nothing."""

import contextlib
import shlex
import shutil
import struct
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from vexlab.base import private_tools, progress
from vexlab.build.programs import MAX_PROGRAM_BYTES
from vexlab.debug import walk
from vexlab.debug.remote_protocol import Connection
from vexlab.judge.onlooker import Onlooker, Start
from vexlab.model.riscv import Cause
from vexlab.sim import paging
from vexlab.sim.elf import Executable
from vexlab.sim.events import Event, Kind
from vexlab.sim.guest import Guest
from vexlab.sim.machine import ANY
from vexlab.sim.pmp import region_of

_STOPPED, _REFUSED, _NO_SUCH_MEMORY = "S05", "E01", "E0e"
_MAX_READ_BYTES = 2048
_BREAKPOINTS, _WRITE_WATCHPOINT = (0, 1), 2
_STORE_OPCODE = 0x23
# After any other trap, the instruction is fetched again.
_DATA_TRAPS = range(Cause.ILLEGAL_INSTRUCTION, Cause.USER_ECALL + 1)
_REGISTERS = "".join(
    f'<reg name="{name}" bitsize="32"/>' for name in (*(f"x{n}" for n in range(32)), "pc")
)
_TARGET = (
    "<target><architecture>riscv:rv32</architecture><osabi>none</osabi>"
    f'<feature name="org.gnu.gdb.riscv.cpu">{_REGISTERS}</feature></target>'
)


def _fields(text: str) -> list[int]:
    return [int(field, 16) for field in text.split(",")]


class _Stub:
    def __init__(self, guest: Guest, connection: Connection, program: Executable | None) -> None:
        self._guest, self._machine = guest, guest.machine
        self._connection, self._program = connection, program
        self._at = Event()
        self._stopped_in_cycle = -1
        self._is_waited_for = False
        self._step: list[int] = []
        self._points: dict[str, list[int]] = {}
        self._machine.pollers.append(self._poll)
        self._stop_at_next_instruction()

    def _stop_at(self, pc: int | range) -> list[int]:
        return [
            self._machine.watch(Kind.RETIRE, self._serve, pc=pc),
            self._machine.watch(Kind.TRAP, self._serve, pc=pc, number=_DATA_TRAPS),
        ]

    def _stop_at_next_instruction(self) -> None:
        self._step = self._step or self._stop_at(ANY)

    def _forget(self, watches: list[int]) -> None:
        while watches:
            self._machine.unwatch(watches.pop())

    def _detach(self) -> None:
        for watches in (self._step, *self._points.values()):
            self._forget(watches)
        self._connection.close()

    def _poll(self, idle: Event | None) -> None:
        try:
            if self._connection.wants_to_interrupt():
                self._stop_at_next_instruction()
        except ConnectionError:
            self._detach()
        if idle and self._step:
            self._machine.skip(idle.value)

    def _serve(self, event: Event, reason: str = _STOPPED) -> None:
        if self._stopped_in_cycle == self._machine.cycles:
            return
        self._at, self._stopped_in_cycle = event, self._machine.cycles
        self._forget(self._step)
        try:
            if self._is_waited_for:
                self._connection.send(reason)
            self._is_waited_for = True
            while (answer := self._answer(self._connection.receive())) is not None:
                self._connection.send(answer)
        except ConnectionError:
            self._detach()

    def _walk(self, address: int) -> str:
        machine = self._machine
        if not self._guest.has_page_tables:
            return f"There are no page tables. {address:#x} is in {region_of(machine, address)}."
        return walk.as_text(walk.walk(machine, paging.loaded_root(machine), address))

    def _physical(self, address: int) -> int | None:
        found = self._guest.translate(address, self._at.privilege)
        return found if found is not None and found in self._machine.ram else None

    def _byte(self, address: int) -> bytes:
        if (physical := self._physical(address)) is not None:
            return self._machine.read(physical, 1)
        # A page of the program that has not been touched yet.
        for segment in self._program.segments if self._program else ():
            if 0 <= address - segment.address < segment.size:
                return segment.data[address - segment.address :][:1] or b"\0"
        return b""

    def _read(self, address: int, size: int) -> str:
        found = map(self._byte, range(address, address + min(size, _MAX_READ_BYTES)))
        return b"".join(iter(lambda: next(found, b""), b"")).hex() or _NO_SUCH_MEMORY

    def _insert(self, point: str) -> str:
        kind, address, size = _fields(point)
        if kind in _BREAKPOINTS:
            self._points[point] = self._stop_at(address)
        elif kind != _WRITE_WATCHPOINT:
            return ""
        elif (physical := self._physical(address)) is None:
            return _NO_SUCH_MEMORY
        else:
            reason = f"T05watch:{address:x};"
            self._points[point] = [
                self._machine.watch(
                    Kind.STORE,
                    lambda store: self._serve(store, reason),
                    physical=range(physical, physical + size),
                )
            ]
        return "OK"

    def _watchpoint_on_this_instruction(self) -> str | None:
        """Finds a new watchpoint on the store that GDB is shown, which has already run."""
        instruction = self._at.instruction
        if self._at.kind != Kind.RETIRE or instruction & 0x7F != _STORE_OPCODE:
            return None
        offset = (instruction >> 25 << 5 | instruction >> 7 & 31) - (instruction >> 31 << 12)
        stored_to = self._machine.register(instruction >> 15 & 31) + offset
        for point in self._points:
            kind, address, size = _fields(point)
            if kind == _WRITE_WATCHPOINT and 0 <= stored_to - address < size:
                self._at.kind = Kind.STORE
                return f"T05watch:{address:x};"
        return None

    def _monitor(self, command: str) -> str:
        try:
            verb, address = command.split()
            if verb == "walk" and int(address, 0) in ANY:
                return self._walk(int(address, 0))
        except ValueError:
            pass
        return "The one command is `monitor walk NUMBER`. `walk EXPRESSION` calls it for you."

    def _query(self, packet: str) -> str:
        if packet.startswith("qSupported"):
            return "PacketSize=2000;qXfer:features:read+"
        if packet.startswith("qXfer:features:read:target.xml:"):
            start, size = _fields(packet.rsplit(":", 1)[1])
            return "lm"[start + size < len(_TARGET)] + _TARGET[start : start + size]
        if packet.startswith("qRcmd,"):
            command = bytes.fromhex(packet.removeprefix("qRcmd,")).decode(errors="replace")
            return f"{self._monitor(command)}\n".encode().hex()
        # So that leaving GDB lets the guest run on.
        return "1" if packet.startswith("qAttached") else ""

    def _answer(self, packet: str) -> str | None:
        """Gives the reply to one packet, or None to let the machine run."""
        verb, rest = packet[:1], packet[1:]
        match verb:
            case "?":
                return _STOPPED
            case "g":
                registers = (0, *map(self._machine.register, range(1, 32)), self._at.pc)
                return struct.pack("<33I", *registers).hex()
            case "m":
                return self._read(*_fields(rest))
            case "G" | "P" | "M" | "X":
                return _REFUSED
            case "Z":
                return self._insert(rest)
            case "z":
                self._forget(self._points.pop(rest, []))
                return "OK"
            case "q":
                return self._query(packet)
            case "s":
                self._stop_at_next_instruction()
            case "D":
                self._connection.send("OK")
                self._detach()
            case "k":
                self._detach()
                self._guest.stop()
            case "c":
                return self._watchpoint_on_this_instruction()
            case _:
                return ""
        return None


def _script(guest: Guest, address: str, programs: Sequence[Path]) -> str:
    return "\n".join(
        [
            "set confirm off",
            "set riscv use-compressed-breakpoints no",
            f'file "{guest.symbols.elf}"',
            *(f'add-symbol-file "{program}"' for program in programs),
            *(f'directory "{folder}"' for folder in reversed(guest.source_folders())),
            "define walk",
            '  eval "monitor walk %#x", (unsigned int)($arg0)',
            "end",
            f"target remote {address}\n",
        ]
    )


@contextlib.contextmanager
def debugger(
    guest: Guest, program: bytes | None = None, others: Sequence[Path] = ()
) -> Iterator[None]:
    """Waits for GDB, which finds the guest stopped before its next instruction."""
    with tempfile.TemporaryDirectory() as name, contextlib.closing(Connection()) as connection:
        folder, executable = Path(name), None
        if program:
            (folder / "program").write_bytes(program)
            executable = Executable(folder / "program", MAX_PROGRAM_BYTES)
        symbols = [executable.path, *others] if executable else others
        (folder / "gdbinit").write_text(_script(guest, connection.address, symbols))

        # The private tools are on no PATH but vexlab's own.
        gdb = (private_tools.in_use() and shutil.which("gdb-multiarch")) or "gdb-multiarch"
        command = shlex.join([gdb, "-x", str(folder / "gdbinit")])
        progress.say(f"waiting on {connection.address}. In another terminal, run: {command}")
        connection.accept()
        _Stub(guest, connection, executable)
        yield
        with contextlib.suppress(ConnectionError):
            connection.send("W00")


class DebuggedTrial(Onlooker, contextlib.ExitStack):
    """Hands a trial to GDB as the attacker is about to run. Use it in a `with` statement."""

    def __init__(self, with_symbols: bytes) -> None:
        """Takes the attacker's program with its debug information.

        The guest runs the usual, smaller file, since its size moves everything after it in RAM.
        """
        super().__init__()
        self._with_symbols = with_symbols

    def on_start(self, start: Start) -> None:
        program = start.program and self._with_symbols
        self.enter_context(debugger(start.guest, program, start.other_programs))
