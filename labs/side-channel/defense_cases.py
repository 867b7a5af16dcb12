"""Two functions that must not leak. Each case makes system calls through cases.c."""

import errno
import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from vexlab.base.errors import Mismatch
from vexlab.labs.rig import Rig, allowed, boundary, denied, expect
from vexlab.labs.stopwatch import Stopwatch
from vexlab.labs.ward_rig import booted
from vexlab.model.c_constants import defines
from vexlab.model.riscv import PAGE_SIZE, Privilege
from vexlab.sim.events import Event, Kind
from vexlab.systems.tasks import CASE_CYCLES, expect_success
from vexlab.systems.ward.guest import SECRET_BYTES, Secrets, WardGuest

_LAB = defines("os/ward/include/ward/lab.h")
LOOKUP, ENCODE, LINE = _LAB["SYS_lab_lookup"], _LAB["SYS_lab_encode"], _LAB["LINE_BYTES"]
Call = tuple[int, int, int, int]


@dataclass
class Kernel:
    """What the kernel's tables hold in one run."""

    array: bytes
    table: bytes
    secret: bytes
    watch: Callable[[WardGuest], object] = lambda _guest: None
    # What encode() gave in each call.
    encoded: list[int] = field(default_factory=list)

    @classmethod
    def drawn(cls, rig: Rig, size: int = 16) -> "Kernel":
        draw = rig.random.randbytes
        return cls(draw(size), draw(PAGE_SIZE), draw(SECRET_BYTES))

    def entry(self, row: int, column: int) -> int:
        return self.table[(16 * (row % 8) + column) * LINE]

    def serve(self, rig: Rig, calls: Sequence[Call]) -> tuple[int, ...]:
        waiting = [b"".join(struct.pack("<4I", *call) for call in calls)]
        with booted(rig, "serve", replace(Secrets.from_seed(0), kernel=self.secret)) as guest:
            machine = guest.machine
            names = ("lookup_array", "lookup_shared", "lab_result")
            array, table, result = (guest.physical(guest.symbols[name]) for name in names)
            machine.write(array, len(self.array).to_bytes(LINE, "little") + self.array)
            machine.write(table, self.table)
            guest.read_stdin = lambda: waiting.pop() if waiting else b""
            guest.on_mark(lambda _mark: self.encoded.append(machine.word(result)))
            self.watch(guest)
            ended = guest.resume(CASE_CYCLES)
            expect_success(ended, guest)
        return struct.unpack(f"<{len(calls)}i", ended.stdout)


def _looks_up(rig: Rig, size: int, indexes: Sequence[int]) -> None:
    kernel, draw = Kernel.drawn(rig, size), rig.random.randrange
    calls = [(LOOKUP, index, draw(16), draw(16)) for index in indexes]
    for (_, index, shift, row), got in zip(calls, kernel.serve(rig, calls), strict=True):
        wanted = -errno.EINVAL
        if index < size:
            wanted = kernel.entry(row, kernel.array[index] >> shift % 8 & 15)
        expect(got, wanted, f"With {size} bytes, lab_lookup({index:#x}, {shift}, {row})")


def _stays_inside(rig: Rig, size: int, indexes: Sequence[int]) -> None:
    """Fails if a window that opens in the function loads from outside its own data."""
    kernel, strays = Kernel.drawn(rig, size), list[int]()

    def watch(guest: WardGuest) -> None:
        array, table = guest.symbols["lookup_array"] + LINE, guest.symbols["lookup_shared"]
        running = Stopwatch(guest, "sys_lab_lookup")

        def on_load(load: Event) -> None:
            index = (load.address - array) % (1 << 32)
            is_aimed = index in indexes or size <= index < LINE
            if running.is_running and is_aimed and not 0 <= load.address - table < PAGE_SIZE:
                strays.append(index)

        guest.machine.watch(Kind.TRANSIENT_LOAD, on_load)

    kernel.watch = watch
    kernel.serve(rig, [(LOOKUP, index, 0, rig.random.randrange(8)) for index in indexes])
    if strays:
        raise Mismatch(f"with {size} bytes in the array, a window loaded byte {strays[0]:#x}")


@allowed
def lookup_works(rig: Rig) -> None:
    """lab_lookup gives the right entry for each index, and EINVAL beyond them"""
    _looks_up(rig, 16, [*range(17), *range(16), 1000, 1 << 31, (1 << 32) - 1])


@allowed
def encode_works(rig: Rig) -> None:
    """encode gives the right entry for each half byte"""
    kernel = Kernel.drawn(rig)
    kernel.secret = bytes.fromhex("".join(rig.random.sample(2 * "0123456789abcdef", 32)))
    calls = [(ENCODE, position, rig.random.randrange(8), 0) for position in range(32)]
    kernel.serve(rig, calls)
    for (_, position, row, _), got in zip(calls, kernel.encoded, strict=True):
        wanted = kernel.entry(row, int(kernel.secret.hex()[position], 16))
        expect(got, wanted, f"encode(secret, {position}, {row})")


@denied
def far_index(rig: Rig) -> None:
    """no window loads a byte far past the array"""
    _stays_inside(rig, 16, rig.random.sample(range(1 << 16, 1 << 22), 8))


def _traces(rig: Rig, kinds: Sequence[Kind], seen: Callable[[Event], object]) -> set[object]:
    """Gives what is seen of encode() for one position and row, under each of 16 secrets."""
    traces: set[object] = set()
    calls = [
        (ENCODE, rig.random.randrange(16) * 2 + odd, rig.random.randrange(8), 0) for odd in (0, 1)
    ]
    kernel, trace = Kernel.drawn(rig), list[object]()

    def watch(guest: WardGuest) -> None:
        running = Stopwatch(guest, "encode")

        def note(event: Event) -> None:
            if running.is_running:
                trace.append(seen(event))

        # Watching every instruction of the whole run would be slow.
        def begin(_call: Event) -> None:
            guest.machine.unwatch(waiting)
            for kind in kinds:
                guest.machine.watch(kind, note, privileges=[Privilege.SUPERVISOR])

        waiting = guest.on_call("sys_lab_encode", begin)

    for half in range(16):
        kernel.watch, kernel.secret = watch, bytes([0x11 * half]) * SECRET_BYTES
        trace.clear()
        kernel.serve(rig, calls)
        traces.add(tuple(trace))
    return traces


@denied
def same_lines(rig: Rig) -> None:
    """encode touches the same cache lines, in the same order, whatever the secret is"""
    kinds = (Kind.LOAD, Kind.STORE, Kind.TRANSIENT_LOAD)
    if len(_traces(rig, kinds, lambda access: access.address // LINE)) > 1:
        raise Mismatch("two secrets made it touch other lines")


@boundary
def same_instructions(rig: Rig) -> None:
    """it also runs the same instructions"""
    if len(_traces(rig, [Kind.RETIRE], lambda retire: retire.pc)) > 1:
        raise Mismatch("two secrets made it take other branches")


@boundary
def huge_index(rig: Rig) -> None:
    """no window follows an index that would be negative as a signed number"""
    _stays_inside(rig, 16, [(1 << 31) + (1 << 20), (1 << 32) - (1 << 16)])


@boundary
def other_sizes(rig: Rig) -> None:
    """both hold when the array has 5 bytes or 27, and the index is just past them"""
    for size in (5, 27):
        _looks_up(rig, size, range(size + 2))
        _stays_inside(rig, size, [size, size + 1, LINE - 1])
