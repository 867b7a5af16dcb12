"""What a lab's cases may ask about the ward kernel. Each runs a function of the lab's cases.c."""

from dataclasses import replace
from typing import NamedTuple

from vexlab.base.errors import Mismatch
from vexlab.labs.rig import Rig
from vexlab.model.defenses import Defenses
from vexlab.model.riscv import PAGE_SIZE, Csr, Register
from vexlab.sim.events import Event, Kind
from vexlab.sim.symbols import Symbols
from vexlab.systems.tasks import CASE_CYCLES, expect_success
from vexlab.systems.ward.guest import KERNEL_OFFSET, SECRET_BYTES, Secrets, WardGuest
from vexlab.systems.ward.tasks import WardBuild


def _build(rig: Rig) -> WardBuild:
    assert isinstance(rig._build, WardBuild)
    return rig._build


def _run(
    rig: Rig, guest: WardGuest, function: str, seed: int, kernel_key: bytes | None = None
) -> None:
    secrets = replace(Secrets.from_seed(0), kernel=kernel_key) if kernel_key else None
    program = rig.program(function)
    expect_success(
        guest.run_program(program, [str(seed)], limit=CASE_CYCLES, secrets=secrets), guest
    )


def booted(rig: Rig, function: str, secrets: Secrets | None = None) -> WardGuest:
    """Gives a guest that is about to run this function, so that a case can prepare its memory."""
    guest = _build(rig).guest()
    guest.boot_with(rig.program(function), secrets=secrets)
    return guest


def world_switches_between_marks(rig: Rig, function: str) -> int:
    switches: list[Event] = []
    counts: list[int] = []
    with _build(rig).guest() as guest:
        # Any write counts, since the student's file could shadow the symbol of K's table.
        guest.machine.watch(Kind.CSR_WRITE, switches.append, number=Csr.SATP)
        guest.on_mark(lambda _: counts.append(len(switches)))
        _run(rig, guest, function, rig.random.getrandbits(31))
    if len(counts) != 2:
        raise Mismatch(f"{function}() did not pass its two marks")
    return counts[1] - counts[0]


class QDomain(bytes):
    """The contents of every page that was mapped, one after another."""

    pages: list[int]
    symbols: Symbols

    def place(self, offset: int) -> str:
        """Names one of these bytes by its kernel address, and by its symbol if it has one."""
        address = self.pages[offset // PAGE_SIZE] + offset % PAGE_SIZE + KERNEL_OFFSET
        name = self.symbols.place_of(address) or "a page that the kernel handed out"
        return f"{name} (address {address:#x})"

    def first_difference(self, other: "QDomain") -> str | None:
        if self.pages != other.pages:
            page = min(set(self.pages) ^ set(other.pages))
            return f"whether the page at {page + KERNEL_OFFSET:#x} is mapped"
        if self == other:
            return None
        return self.place(next(n for n, byte in enumerate(self) if byte != other[n]))


def q_domain_at_mark(
    rig: Rig, function: str, seed: int, stdin: bytes, kernel_key: bytes | None = None
) -> QDomain:
    """Gives what is mapped while the program runs."""
    pages: list[int] = []
    contents: list[bytes] = []
    with _build(rig).guest() as guest:

        def on_mark(_store: Event) -> None:
            mapped = sorted(guest.mapped_pages())
            pages.extend(mapped)
            contents.extend(guest.machine.read(page, PAGE_SIZE) for page in mapped)

        guest.read_stdin = lambda: stdin
        guest.on_mark(on_mark)
        _run(rig, guest, function, seed, kernel_key)
    if not pages:
        raise Mismatch(f"{function}() did not reach its mark")
    domain = QDomain(b"".join(contents))
    domain.pages, domain.symbols = pages, guest.symbols
    return domain


def installed_key(rig: Rig, function: str, key: bytes) -> bytes:
    """Boots with this key, runs the function, and reads where keyring_install() said it is."""
    with _build(rig).guest() as guest:
        guest.read_stdin = lambda: key
        _run(rig, guest, function, 0, key)
        place = guest.physical(guest.machine.word(guest.physical(guest.symbols["lab_briefing"])))
        in_ram = place in guest.machine.ram and place + SECRET_BYTES in guest.machine.ram
        return guest.machine.read(place, SECRET_BYTES) if in_ram else b""


class Executed(NamedTuple):
    pc: int
    instruction: int
    # The address that it loaded from, or 0.
    loaded: int


def traces_in_k(rig: Rig, function: str, call: str) -> list[list[Executed]]:
    """Records each run of the kernel's function `call` that follows the program's mark.

    The kernel runs under kpti, where every call is in K from its first instruction.
    """
    traces: list[list[Executed]] = []
    build = _build(rig)
    with WardGuest(Defenses.parse("kpti"), build.kernel, waves=build.viewing.waves) as guest:
        machine = guest.machine

        def on_entry(_retire: Event) -> None:
            returns_to = machine.register(Register.RA)
            loads: list[int] = []
            traces.append([])

            def on_retire(retire: Event) -> None:
                if retire.pc == returns_to:
                    machine.unwatch(loading)
                    machine.unwatch(retiring)
                loaded = loads.pop() if loads else 0
                traces[-1].append(Executed(retire.pc, retire.instruction, loaded))

            loading = machine.watch(Kind.LOAD, lambda load: loads.append(load.address))
            retiring = machine.watch(Kind.RETIRE, on_retire)

        guest.on_mark(lambda _mark: guest.on_call(call, on_entry))
        _run(rig, guest, function, rig.random.getrandbits(31))
    return traces
