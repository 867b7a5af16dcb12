"""Keeps the picture of memory up to date, and remembers each word that the attacker has changed."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache

from vexlab.debug import walk
from vexlab.debug.replay.frames import Picture, PmpEntry
from vexlab.judge.base_scene import BaseScene
from vexlab.judge.guarded_memory import word_after
from vexlab.judge.sketch import PAGE, Box, Row, Sketch, Subjects
from vexlab.model.isa import isa
from vexlab.model.riscv import page_of
from vexlab.sim.events import Event
from vexlab.sim.pmp import pmp_regions

_RIGHTS = ("read and write", "write only", "read only", "no access")
_MAX_KEYS = 6


class Painter:
    def __init__(self, scene: BaseScene, subjects: Subjects) -> None:
        self._scene, self._machine, self.subjects = scene, scene.machine, subjects
        self._original: dict[int, int] = {}
        self._rights: dict[int, str] = {}
        self._latest: Picture | None = None

    def learn(self, **known: int) -> None:
        if (subjects := replace(self.subjects, **known)) != self.subjects:
            self.subjects, self._latest = subjects, None

    def outdate(self, _event: Event | None = None) -> None:
        self._latest = None

    def on_key_write(self, write: Event) -> str:
        self._rights[write.number], self._latest = _RIGHTS[write.value & 3], None
        return self._rights[write.number]

    def _sketch(self, instead: Mapping[int, int]) -> Sketch:
        sketch = Sketch(self._machine, instead, cache(self._scene.guard_of))
        self._scene.draw(sketch, self.subjects)
        return sketch

    def _add_keys(self, boxes: list[Box]) -> None:
        subjects = self.subjects
        if self._scene.guest.has_page_tables and subjects.focus:
            shown = walk.walk(self._machine, subjects.focus_root, subjects.focus)
            for box in boxes:
                if box.level == PAGE and box.physical == page_of(shown.physical or 0) and shown.key:
                    box.rows.append(Row("key", str(shown.key)))

    def _pmp(self) -> list[PmpEntry]:
        if self._scene.guest.has_page_tables:
            return []
        first_key = isa()["CSR_MPMPKEY0"]
        return [
            PmpEntry(
                one.entry, one.start, one.end, one.bits, self._machine.csr(first_key + one.entry)
            )
            for one in pmp_regions(self._machine)
        ]

    def _paint(self, pending: Mapping[int, int]) -> Picture:
        now = self._sketch(pending)
        boxes = now.with_former(self._sketch(self._original) if self._original else now)
        self._add_keys(boxes)
        keys = [f"key {key}: {rights}" for key, rights in self._rights.items()]
        return Picture(boxes, self._pmp(), keys[-_MAX_KEYS:])

    def now(self) -> Picture:
        self._latest = self._latest or self._paint({})
        return self._latest

    def after(self, store: Event) -> Picture:
        """Paints the attacker's store, which is still on its way to RAM."""
        word, self._latest = store.physical & ~3, None
        if word not in self._machine.ram:
            return self.now()
        before = self._machine.word(word)
        self._original.setdefault(word, before)
        return self._paint({word: word_after(store, before)})
