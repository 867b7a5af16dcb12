"""What a lab's cases may ask about the ward kernel. Each runs a function of the lab's cases.c."""

from vexlab.base.errors import Mismatch
from vexlab.labs.rig import Rig
from vexlab.model.riscv import PAGE_SIZE, Csr
from vexlab.sim.events import Event, Kind
from vexlab.systems.tasks import CASE_CYCLES, expect_success
from vexlab.systems.ward.guest import WardGuest
from vexlab.systems.ward.tasks import WardBuild


def _build(rig: Rig) -> WardBuild:
    assert isinstance(rig._build, WardBuild)
    return rig._build


def _run(rig: Rig, guest: WardGuest, function: str, seed: int) -> None:
    build = _build(rig)
    program = build.case_program(build.task.folder / "cases.c", function)
    expect_success(guest.run_program(program, [str(seed)], limit=CASE_CYCLES), guest)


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


def q_domain_at_mark(rig: Rig, function: str, seed: int, stdin: bytes) -> bytes:
    """Gives the contents of every page that is mapped while the program runs."""
    pages: list[bytes] = []
    with _build(rig).guest() as guest:
        machine = guest.machine
        guest.read_stdin = lambda: stdin
        guest.on_mark(
            lambda _: pages.extend(machine.read(p, PAGE_SIZE) for p in sorted(guest.mapped_pages()))
        )
        _run(rig, guest, function, seed)
    if not pages:
        raise Mismatch(f"{function}() did not reach its mark")
    return b"".join(pages)
