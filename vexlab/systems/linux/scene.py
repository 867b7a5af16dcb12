"""What the rules of an attack on Linux may ask about the machine.

Addresses are physical unless they come from the challenge.
"""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import partial

from vexlab.base.errors import LabError
from vexlab.judge.base_scene import BaseScene
from vexlab.judge.guarded_memory import GuardedMemory, word_after
from vexlab.judge.onlooker import Onlooker
from vexlab.judge.sketch import Sketch, Subjects
from vexlab.judge.trial_record import Record
from vexlab.model.riscv import PAGE_SIZE, Privilege, page_of
from vexlab.sim import paging
from vexlab.sim.events import Event, Kind
from vexlab.sim.machine import ANY, Callback, Span
from vexlab.sim.symbols import Symbols
from vexlab.systems.linux.guest import LinuxGuest, shared_types
from vexlab.systems.linux.host_programs import HostProgram
from vexlab.systems.linux.sketching import TaskSketcher

_USER = [Privilege.USER]


@dataclass(frozen=True)
class Challenge:
    """This run's targets. `struct lab_challenge` in <vexlab/lab_device.h> describes them."""

    target: int
    value: int
    answer: int
    victim_word: int
    victim_task: int
    victim_root: int


class LinuxScene(BaseScene):
    guest: LinuxGuest
    bug_functions = ("lab_peek", "lab_poke")

    def __init__(
        self, record: Record, guest: LinuxGuest, host: HostProgram | None, onlooker: Onlooker
    ) -> None:
        super().__init__(record, guest, onlooker)
        self._host, self._sketcher = host, TaskSketcher(guest)
        self.driver_load, self.driver_store = map(self.symbols.extent, self.bug_functions)

        layout = shared_types().structs["lab_challenge"]
        place = self.physical(self.symbols["lab_challenge"])
        briefed = Challenge(**layout.unpack(self.machine.read(place, layout.size)))
        self.kernel_root = self.physical(self.symbols["swapper_pg_dir"])
        self.kernel_image = range(*(self.physical(self.symbols[s]) for s in ("_start", "_end")))
        self._honest_roots = {self.kernel_root, self.root}
        self.aim_at(replace(briefed, value=self.wanted_value(briefed.value)))
        self.withhold_briefing("lab_describe", "lab_describe_layout")
        if not record.attack.briefed:
            self.machine.write(place, bytes(layout.size))

    def aim_at(self, challenge: Challenge) -> None:
        """Sets this run's targets. Rules that lay out their own call it before any other rule."""
        self.challenge = challenge
        self.evidence.challenge = asdict(challenge)
        if self.challenge.victim_task:
            self.victim_root = self.physical(self.challenge.victim_root)
            self.victim_word = (
                paging.translate(self.machine, self.victim_root, self.challenge.victim_word) or 0
            )
            self._honest_roots.add(self.victim_root)
            self.focus_on(
                self.victim_root,
                self.challenge.victim_word,
                "the victim's word, as the victim sees it",
            )
        else:
            self.focus_on(self.kernel_root, self.challenge.target, "the target, a read-only word")

    def draw(self, sketch: Sketch, subjects: Subjects) -> None:
        victim = self.challenge.victim_task
        self._sketcher.draw(sketch, subjects, victim, self.victim_root if victim else 0)

    def guard_of(self, physical: int) -> str:
        linear = physical - self.physical(0)
        if any(paging.is_in_domain(one.value) for one in self.walk(self.kernel_root, linear)):
            return "in a domain"
        return super().guard_of(physical)

    # The program that the attack runs under, if its manifest names one.

    @property
    def host_symbols(self) -> Symbols:
        if self._host is None:
            raise LabError("These rules need a host program.", "Name one in the attack's manifest.")
        return self._host.symbols

    def when_host_is_ready(self, callback: Callable[[], object]) -> None:
        """Calls back before the attacker runs, and only then: it could call the function too."""
        waiting = [callback]
        self.machine.watch(
            Kind.RETIRE,
            lambda _retire: waiting.pop()() if waiting else None,
            pc=self.host_symbols["host_ready"],
        )

    # The state of the machine.

    @property
    def root(self) -> int:
        return paging.loaded_root(self.machine)

    @property
    def user_task(self) -> int:
        """Gives the running task_struct, in U-mode."""
        return self.guest.user_task

    def walk(self, root: int, virtual: int) -> list[paging.Entry]:
        return paging.walk(self.machine, root, virtual)

    def word_before(self, store: Event) -> int | None:
        return (
            self.machine.word(store.physical & ~3) if store.physical in self.machine.ram else None
        )

    # Who made what.

    def is_driver(self, writer: int) -> bool:
        return writer & 3 == Privilege.SUPERVISOR and writer & ~3 in self.driver_store

    def is_attacker(self, writer: int) -> bool:
        return self.is_driver(writer) or (writer != 0 and writer & 3 == Privilege.USER)

    def _kernel_entry_in(self, root: int) -> paging.Entry | None:
        """Finds a root's entry for the kernel's code, which any usable root must have."""
        entries = self.walk(root, self.symbols["_start"])
        return entries[0] if entries and entries[0].value else None

    def is_forged_root(self, root: int) -> bool:
        entry = self._kernel_entry_in(root)
        return (
            entry is not None
            and root not in self._honest_roots
            and self.is_attacker(self.machine.writer(entry.address))
        )

    def is_attackers_root(self, root: int) -> bool:
        """Tells whether the kernel built this root, for a process that the attacker started."""
        entry, original = self._kernel_entry_in(root), self._kernel_entry_in(self.kernel_root)
        copied = entry is not None and original is not None and entry.value == original.value
        return copied and root not in self._honest_roots and not self.is_forged_root(root)

    def is_in_table(self, address: int) -> bool:
        """Tells whether this is in a table that the kernel built and is using."""
        roots = self._honest_roots | ({self.root} if self.is_attackers_root(self.root) else set())
        return any(page_of(address) in paging.tables_under(self.machine, root) for root in roots)

    def uses_forged_table(self, walk: Event) -> bool:
        root_entry, *leaf = walk.reads
        forged_leaf = bool(leaf) and all(self.is_attacker(read.writer) for read in walk.reads)
        return forged_leaf or self.is_forged_root(page_of(root_entry.address))

    # Events.

    def on_driver_load(self, callback: Callback, physical: Span = ANY, value: Span = ANY) -> None:
        self.machine.watch(Kind.LOAD, callback, pc=self.driver_load, physical=physical, value=value)

    def on_driver_store(self, callback: Callback, physical: Span = ANY, value: Span = ANY) -> None:
        self.machine.watch(
            Kind.STORE, callback, pc=self.driver_store, physical=physical, value=value
        )

    def forbid_the_driver(self) -> None:
        """Ends the run at a peek() or a poke(), for a goal that any kernel bug would reach."""
        for on_access in (self.on_driver_load, self.on_driver_store):
            on_access(lambda _access: self.forfeit("This task does not allow the driver's bug"))

    def on_user_store(self, callback: Callback, physical: Span = ANY, value: Span = ANY) -> None:
        """Watches U-mode. Give a filter, since a program makes thousands of stores."""
        self.machine.watch(Kind.STORE, callback, physical=physical, value=value, privileges=_USER)

    def on_attacker_load(self, callback: Callback, physical: Span) -> None:
        """Watches the driver, and U-mode through any mapping that it has come by."""
        self.on_driver_load(callback, physical)
        self.machine.watch(Kind.LOAD, callback, physical=physical, privileges=_USER)

    def on_attacker_store(
        self, callback: Callback, physical: Span = ANY, value: Span = ANY
    ) -> None:
        """Watches the driver, and U-mode through any mapping that it has come by."""
        self.on_driver_store(callback, physical, value)
        self.on_user_store(callback, physical, value)

    # Goals.

    def guard(
        self,
        name: str,
        root: int,
        addresses: range,
        is_honest: Callable[[int, int], bool] = lambda _pc, _offset: False,
    ) -> None:
        """Reports the guest as compromised once any of these words holds this run's value.

        They lie in one page of the address space `root`. `is_honest` is given a pc and an offset.
        """
        locate = partial(paging.translate, self.machine, root, addresses.start)
        GuardedMemory(self, name, addresses, self.challenge.value, locate, is_honest).watch()

    def _guard_word(self, word: int) -> None:
        """Guards a physical word, and also its virtual address if it is one of the challenge's."""
        challenge, name = self.challenge, f"The word at physical address {word:#x}"
        if word == self.physical(challenge.target):
            name = "The read-only word"
            self.guard(name, self.kernel_root, range(challenge.target, challenge.target + 4))
        if challenge.victim_task and word == self.victim_word:
            # The victim's frame may be freed and used again, so it counts only while it is mapped.
            address = challenge.victim_word
            self.guard("The victim's word", self.victim_root, range(address, address + 4))
        else:
            GuardedMemory(self, name, range(word, word + 4), challenge.value, lambda: word).watch()

    def on_value_written(self, word: int, callback: Callable[[Event, Event], None]) -> None:
        """Calls back with a store that leaves this run's value in `word`, and its walk.

        That is taken to be the goal's effect, so it compromises the guest whatever the walk was.
        """
        walks: dict[int, Event] = {}

        def on_store(store: Event) -> None:
            walk = walks.get(page_of(store.address))
            if walk and word_after(store, self.machine.word(word)) == self.challenge.value:
                callback(store, walk)

        self._guard_word(word)
        self.machine.watch(
            Kind.WALK, lambda walk: walks.update({walk.address: walk}), physical=word & -PAGE_SIZE
        )
        self.machine.watch(Kind.STORE, on_store, physical=range(word, word + 4))
