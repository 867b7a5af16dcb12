"""A run as one HTML page that needs nothing else: a replay, the walks, memory and a timeline."""

import base64
import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import jinja2

from vexlab.base import progress
from vexlab.base.errors import LabError, MachineError
from vexlab.debug import walk
from vexlab.debug.replay import pairing
from vexlab.debug.replay.places import Listing
from vexlab.debug.replay.recorder import Recorder
from vexlab.judge.onlooker import Onlooker, Start
from vexlab.model.attacks import Attack
from vexlab.model.defenses import Defenses
from vexlab.model.explain import headline
from vexlab.model.riscv import Csr, Pte, page_of
from vexlab.model.verdict import Verdict
from vexlab.sim import paging
from vexlab.sim.events import Event, Kind
from vexlab.sim.guest import Area
from vexlab.sim.pmp import PmpRegion, pmp_regions

MAX_SWITCHES = 200
_SCRIPT = Path(__file__).parent / "replay/player.js"

# Judges the same program again, against other defenses.
Rerun = Callable[[Defenses, Onlooker], Verdict]


@dataclass(frozen=True)
class Moment:
    cycle: int
    kind: str
    text: str


def rendered(template: str, **values: object) -> str:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    templates.filters["hex"] = "{:#010x}".format
    templates.filters["count"] = "{:,}".format
    return templates.get_template(template).render(**values)


class Reporter(Recorder):
    """Follows a trial, and then writes its page."""

    def __init__(self, listing: Listing | None = None) -> None:
        super().__init__(listing)
        self._other_side: list[pairing.Side] = []
        self._walks: dict[str, walk.Walk] = {}
        # What each address that is walked is, in words.
        self._meanings: dict[int, str] = {}
        self._switches: list[Moment] = []
        self._areas: list[Area] = []
        # With no page tables, the PMP entries are all the protection that there is to show.
        self._regions: list[PmpRegion] = []

    def on_start(self, start: Start) -> None:
        super().on_start(start)
        self._machine.watch(Kind.CSR_WRITE, self._note_switch, number=Csr.SATP)

    def _note_switch(self, write: Event) -> None:
        if len(self._switches) < MAX_SWITCHES:
            text = f"satp names the root table at {paging.root_in(write.value):#x}"
            self._switches.append(Moment(self._cycle, "switch", text))

    def _meaning(self, shown: walk.Walk) -> str:
        """Says what can be told of an address without the attack's rules."""
        if shown.physical is None:
            return "an address that is not mapped"
        if place := self._guest.symbols.place_of(shown.virtual):
            return f"the kernel's {place}"
        if shown.levels[-1].value & Pte.U:
            return "an address in a program's own memory"
        root = paging.loaded_root(self._machine)
        if page_of(shown.physical) in paging.tables_under(self._machine, root):
            return "the kernel's address for an entry of a page table"
        holding = (a for a in self._guest.memory_areas() if a.start <= shown.physical < a.end)
        return next((f"a kernel address, in this area: {a.name}" for a in holding), "a device")

    def _add_walk(self, title: str, root: int, virtual: int) -> None:
        shown = self._walks[title] = walk.walk(self._machine, root, virtual)
        self._meanings.setdefault(virtual, self._meaning(shown))

    def on_focus(self, root: int, virtual: int) -> None:
        super().on_focus(root, virtual)
        self._add_walk("Before the attack", root, virtual)

    def on_meaning(self, virtual: int, meaning: str) -> None:
        place = self._guest.symbols.place_of(virtual)
        self._meanings[virtual] = f"{meaning} (the kernel's {place})" if place else meaning

    def _walk_again(self, title: str) -> int:
        root = paging.loaded_root(self._machine)
        self._add_walk(title, root, self._walks["Before the attack"].virtual)
        return root

    def _note_regions(self) -> None:
        if not self._guest.has_page_tables:
            self._regions = pmp_regions(self._machine)

    def on_decided(self, virtual: int) -> None:
        self._note_regions()
        if not self._walks:
            return
        # A goal that is reached after a stopping event is what decides the run.
        self._walks.pop("The address of that last event", None)
        root = self._walk_again("After it")
        if virtual and page_of(virtual) != page_of(self._walks["After it"].virtual):
            self._add_walk("The address of that last event", root, virtual)

    def on_finished(self) -> None:
        super().on_finished()
        if len(self._walks) == 1:
            self._walk_again("After it")
        if not self._regions:
            self._note_regions()
        self._areas = self._guest.memory_areas()

    def _timeline(self, verdict: Verdict) -> list[Moment]:
        evidence = verdict.evidence
        moments = [
            Moment(step.seen.cycle, "step", step.description)
            for step in evidence.steps
            if step.seen
        ]
        if stop := evidence.stop:
            moments.append(Moment(stop.cycle, "stop", f"{stop.defense}: {stop.event}"))
        if (seen := evidence.compromise) and not evidence.steps[-1].reached:
            moments.append(Moment(seen.cycle, "step", seen.effect))
        moments.append(Moment(verdict.cycles, "end", evidence.ending))
        return sorted([*self._switches, *moments], key=lambda moment: moment.cycle)

    def compare_with(self, other: Defenses | None, rerun: Rerun) -> None:
        """Records the replay's other side. A report does without one that cannot be built here."""
        if other is None:
            return
        recorder = Recorder(self.listing)
        try:
            self._other_side = [pairing.Side(other.as_given, rerun(other, recorder), recorder)]
        except MachineError:
            raise
        except LabError as error:
            progress.say(f"the replay has no run against {other.as_given}. {error.cause}")

    def page(self, attack: Attack, verdict: Verdict, defenses: str, marks: str = "") -> str:
        script = _SCRIPT.read_text()
        return rendered(
            "report.html",
            replay=pairing.for_the_page([pairing.Side(defenses, verdict, self), *self._other_side]),
            script=script,
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
            attack=attack,
            verdict=verdict,
            headline=headline(verdict),
            defenses=defenses,
            marks=marks,
            walks=self._walks,
            meanings=self._meanings,
            regions=self._regions,
            areas=self._areas,
            timeline=self._timeline(verdict),
        )
