"""A picture of the memory that an attack is about, as boxes of words with arrows between them.

Each system's scene says what to draw. Drawing reads RAM and never changes the run.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from vexlab.model.riscv import MEGAPAGE_SIZE, PAGE_SIZE, Csr, Pte, page_of
from vexlab.sim import paging
from vexlab.sim.machine import Machine

# From the top of the picture down: who holds a pointer, what it points to, and then a walk.
OWNER, HELD, ROOT, LEAF, PAGE = range(5)
# The highest comes first, as in `vexlab walk`.
_SHOWN_BITS = (Pte.U, Pte.X, Pte.W, Pte.R, Pte.V)


@dataclass
class Row:
    label: str
    text: str
    # The word's physical address, or 0 if this row is no word.
    physical: int = 0
    # The ID of the box that it points to.
    to: str = ""
    # If the attacker has changed it: what it said, and where it led.
    was: str = ""
    led_to: str = ""


@dataclass
class Box:
    id: str
    level: int
    title: str
    physical: int
    # What guards it, in words.
    guard: str = ""
    rows: list[Row] = field(default_factory=list)
    # Only a pointer that has since been bent led to it.
    is_former: bool = False


@dataclass(frozen=True)
class Subjects:
    """What is known so far of the things to draw. Zero stands for what is not."""

    # The attacker's task and root, when it last ran.
    task: int = 0
    root: int = 0
    # The address that the attack is about, and the root in which it has that meaning.
    focus_root: int = 0
    focus: int = 0
    # Another address that the attacker has used for it.
    alias: int = 0


def _entry_in_words(entry: int) -> str:
    bits = "".join(str(bit.name) if entry & bit else "-" for bit in _SHOWN_BITS)
    return f"{paging.page_in(entry) // PAGE_SIZE:#x} {bits}" if entry & Pte.V else "invalid"


class Sketch:
    """`instead` has words to use in place of RAM's, by their physical addresses."""

    def __init__(
        self, machine: Machine, instead: Mapping[int, int], guard_of: Callable[[int], str]
    ) -> None:
        self._machine, self._instead, self._guard_of = machine, instead, guard_of
        self.boxes: dict[str, Box] = {}

    def is_memory(self, physical: int) -> bool:
        return physical in self._machine.ram and physical % 4 == 0

    def read(self, physical: int) -> int:
        if not self.is_memory(physical):
            return 0
        return self._instead.get(physical, self._machine.word(physical))

    def box(self, level: int, physical: int, title: str, pointer: Row | None = None) -> Box:
        """Gives the box for this place, which several pointers may share."""
        name = f"{level}-{physical:x}"
        if pointer:
            pointer.to = name
        if name not in self.boxes:
            self.boxes[name] = Box(name, level, title, physical, self._guard_of(physical))
        return self.boxes[name]

    def word(self, box: Box, label: str, physical: int, shown: Callable[[int], str] = hex) -> Row:
        row = next((row for row in box.rows if row.physical == physical), None)
        if row is None:
            box.rows.append(row := Row(label, shown(self.read(physical)), physical))
        return row

    def walk(self, root: int, virtual: int, pointer: Row | None = None) -> None:
        """Draws the way from a root to the word at `virtual`, as far as it leads."""
        table = root
        for level, span in ((ROOT, MEGAPAGE_SIZE), (LEAF, PAGE_SIZE)):
            is_loaded = level == ROOT and table == paging.root_in(self._machine.csr(Csr.SATP))
            title = "leaf table" if level == LEAF else "root, in satp" if is_loaded else "root"
            box, index = self.box(level, table, title, pointer), virtual // span % 1024
            pointer = self.word(box, f"[{index}]", table + 4 * index, _entry_in_words)
            entry = self.read(pointer.physical)
            if not entry & Pte.V:
                return
            table = paging.page_in(entry)
            if not paging.points_to_table(entry):
                physical = table + virtual % span & ~3
                page = self.box(PAGE, page_of(physical), "page", pointer)
                self.word(page, f"+{physical % PAGE_SIZE:#x}", physical)
                return

    def with_former(self, before: "Sketch") -> list[Box]:
        """Marks what differs from the same sketch of memory that the attacker had not changed."""
        earlier = {(box.id, row.physical): row for box in before.boxes.values() for row in box.rows}
        for box in self.boxes.values():
            for row in box.rows:
                old = earlier.get((box.id, row.physical))
                if old and old.text != row.text:
                    row.was, row.led_to = old.text, old.to
                elif (word := before.read(row.physical)) != self.read(row.physical):
                    row.was = hex(word)
        former = [box for name, box in before.boxes.items() if name not in self.boxes]
        for box in former:
            box.is_former = True
        order = {name: place for place, name in enumerate(before.boxes)}
        return sorted(
            [*self.boxes.values(), *former], key=lambda box: order.get(box.id, len(order))
        )
