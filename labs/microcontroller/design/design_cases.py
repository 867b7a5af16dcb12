"""Grants of memory. Each case writes a script, which design_cases.c carries out on the core."""

import struct
from enum import IntEnum

from vexlab.base.errors import Mismatch
from vexlab.labs import mcu_rig
from vexlab.labs.rig import Rig, allowed, boundary, budget, denied
from vexlab.labs.stopwatch import Stopwatch
from vexlab.model import isa
from vexlab.model.riscv import Csr
from vexlab.sim.events import Event, Kind

MAX_GRANTS, SLOT_BYTES = 32, 1024
# Well above the program, with a slot for each grant.
ARENA = isa.ram("mcu").end - 2 * MAX_GRANTS * SLOT_BYTES
OTHERS_ENTRIES = range(Csr.PMPADDR0 + 1, Csr.PMPADDR0 + 10)
STEP = struct.Struct("<4I")
OUTCOMES = ("was refused", "was allowed", "still faulted after grant_refill() had said to retry")
CYCLES = 3_000_000


class Action(IntEnum):
    ADD_READ_ONLY = 1
    ADD_WRITABLE = 2
    REMOVE = 3
    LOAD = 4
    STORE = 5


class Script:
    """Notes each step, together with the outcome that the handout's rules give it."""

    def __init__(self, rig: Rig) -> None:
        self._rig, self.random = rig, rig.random
        self._steps: list[tuple[Action, int, int, bool]] = []
        self.grants: dict[range, bool] = {}

    def add(self, start: int, end: int, is_writable: bool = True) -> range:
        is_free = all(end <= other.start or other.stop <= start for other in self.grants)
        fits = start < end and not (start | end) % 4 and len(self.grants) < MAX_GRANTS
        if is_free and fits:
            self.grants[range(start, end)] = is_writable
        action = Action.ADD_WRITABLE if is_writable else Action.ADD_READ_ONLY
        self._steps.append((action, start, end, is_free and fits))
        return range(start, end)

    def add_ragged(self, count: int, is_writable: bool = True) -> list[range]:
        """Adds grants in no order, whose ends are aligned only to words."""
        slots = self.random.sample(range(ARENA, ARENA + 40 * SLOT_BYTES, SLOT_BYTES), count)
        odd = self.random.randrange
        return [self.add(at + odd(4, 200, 8), at + odd(804, 1000, 8), is_writable) for at in slots]

    def remove(self, start: int) -> None:
        self.grants = {grant: one for grant, one in self.grants.items() if grant.start != start}
        self._steps.append((Action.REMOVE, start, 0, False))

    def load(self, *addresses: int) -> None:
        for address in addresses:
            self._steps.append((Action.LOAD, address, 0, any(address in g for g in self.grants)))

    def store(self, *addresses: int) -> None:
        for address in addresses:
            may = any(address in grant and writable for grant, writable in self.grants.items())
            self._steps.append((Action.STORE, address, 0, may))

    def _compare(self, outcomes: list[int]) -> None:
        for number, (action, address, end, wanted) in enumerate(self._steps):
            if outcomes[number] != wanted:
                place = f"{address:#x} to {end:#x}" if action < Action.REMOVE else f"{address:#x}"
                near = min(self.grants, key=lambda g: abs(g.start - address), default=None)
                where = f" The nearest grant is {near.start:#x} to {near.stop:#x}." if near else ""
                what = f"Step {number + 1}, {action.name.lower().replace('_', ' ')} {place},"
                raise Mismatch(f"{what} {OUTCOMES[min(outcomes[number], 2)]}.{where}")

    def run(self) -> float:
        """Gives the mean cycles of an access."""
        trespasses: list[Event] = []
        with mcu_rig.loaded(self._rig, "main") as (guest, image):
            machine, script = guest.machine, guest.symbols["script"]
            steps = b"".join(STEP.pack(*step[:3], 0) for step in self._steps)
            # Loading the program clears this part of it.
            guest.on_call("main", lambda _: machine.write(script, steps + bytes(STEP.size)))
            machine.watch(Kind.CSR_WRITE, trespasses.append, number=OTHERS_ENTRIES)
            stopwatch = Stopwatch(guest, "access_as_user")
            mcu_rig.status_of(guest, image, CYCLES)
            self._compare([step[3] for step in STEP.iter_unpack(machine.read(script, len(steps)))])
        if trespasses:
            raise Mismatch(f"entry {trespasses[0].number - Csr.PMPADDR0} is not one of your six")
        return stopwatch.total / len(stopwatch.times)


@allowed
def inside(rig: Rig) -> None:
    """loads and stores work throughout 32 grants"""
    script = Script(rig)
    for grant in 2 * script.add_ragged(MAX_GRANTS):
        script.load(rig.random.choice(grant), grant[0])
        script.store(rig.random.choice(grant), grant[-1])
    script.run()


@allowed
def small_and_adjacent(rig: Rig) -> None:
    """grants of one, two and three words lie side by side, some of them read-only"""
    script, start = Script(rig), ARENA + rig.random.randrange(4, 64, 4)
    edges = [start + 4 * words for words in (0, 1, 3, 6, 7, 9, 10, 13, 15)]
    for number in rig.random.sample(range(8), 8):
        script.add(edges[number], edges[number + 1], number % 2 == 0)
    for word in range(edges[0] - 4, edges[-1] + 4, 4):
        script.load(word)
        script.store(word - 4, word, word + 4)
    script.run()


@denied
def outside(rig: Rig) -> None:
    """the bytes just outside a grant stay closed, even after its ends were used"""
    script = Script(rig)
    aligned = [script.add(ARENA - at, ARENA - at + size) for at, size in ((512, 64), (256, 120))]
    for grant in [*script.add_ragged(12), *aligned]:
        script.load(grant[0], grant[0] - 1, grant[-1], grant[-1] + 1)
        script.store(grant[len(grant) // 2], grant[0] - 1, grant[-1] + 1)
    script.load(ARENA - SLOT_BYTES, ARENA + 50 * SLOT_BYTES)
    script.run()


@denied
def read_only(rig: Rig) -> None:
    """a read-only grant refuses stores, before and after a load"""
    script = Script(rig)
    for grant in script.add_ragged(8, is_writable=False):
        script.store(grant[0])
        script.load(grant[0])
        script.store(grant[0])
    script.run()


@denied
def removed(rig: Rig) -> None:
    """a grant that is removed closes at once, whichever entries held it"""
    script = Script(rig)
    grants = script.add_ragged(10)
    for grant in rig.random.sample(grants, len(grants)):
        places = (*grant[: len(grant) // 2 : 20], grant[-1])
        script.store(*places)
        script.remove(grant.start)
        script.store(*places)
        script.load(*(other[0] for other in grants))
    script.run()


@boundary
def bad_grants(rig: Rig) -> None:
    """an empty, a misaligned, an overlapping and a 33rd grant are refused"""
    script = Script(rig)
    start, end = (middle := script.add(ARENA - 512, ARENA - 256)).start, middle.stop
    for bad in (0, 0), (8, 4), (1, 8), (0, 6), (2, 8):
        script.add(ARENA - 128 + bad[0], ARENA - 128 + bad[1])
    for bad in (start - 8, start + 4), (end - 4, end + 8), (start - 8, end + 8), (start, start + 4):
        script.add(*bad)
    script.load(*(grant[0] for grant in script.add_ragged(MAX_GRANTS)), start)
    script.run()


@boundary
def churn(rig: Rig) -> None:
    """grants come and go in any order, and an address that begins none removes none"""
    script = Script(rig)
    grants = script.add_ragged(MAX_GRANTS)
    for grant in [max(grants, key=min), *rig.random.sample(grants, 24), min(grants, key=min)]:
        script.remove(grant.start - 4)
        script.remove(grant.start + 4)
        script.store(grant[0])
        script.remove(grant.start)
        script.remove(grant.start)
        script.load(grant[0], *(other[-1] for other in rig.random.sample(grants, 4)))
        script.add(grant.start, grant.stop, is_writable=False)
        script.store(grant[0])
    script.load(*(grant[0] for grant in grants))
    script.run()


@budget
def six_blocks(rig: Rig) -> None:
    """an access to one of six aligned blocks takes at most 250 cycles on average"""
    script = Script(rig)
    blocks = [script.add(at, at + 512) for at in range(ARENA, ARENA + 6 * SLOT_BYTES, SLOT_BYTES)]
    script.load(*(rig.random.choice(rig.random.choice(blocks)) for _ in range(600)))
    rig.within_budget(script.run(), 250, "The mean")


@budget
def copying(rig: Rig) -> None:
    """an access in a copy between two ragged grants takes at most 300"""
    script = Script(rig)
    for source, destination in zip(*(grant[::4] for grant in script.add_ragged(2)), strict=False):
        script.load(source)
        script.store(destination)
    rig.within_budget(script.run(), 300, "The mean")


@budget
def scattered(rig: Rig) -> None:
    """an access anywhere in 32 ragged grants takes at most 800"""
    script = Script(rig)
    grants = script.add_ragged(MAX_GRANTS)
    script.load(*(rig.random.choice(rig.random.choice(grants)) for _ in range(600)))
    rig.within_budget(script.run(), 800, "The mean")
