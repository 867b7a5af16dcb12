"""The moments of a run that a replay steps through."""

from collections import deque
from dataclasses import dataclass, field

from vexlab.judge.onlooker import Finding
from vexlab.judge.sketch import Box

# A long run keeps this many of its first moments, as many of its last, and all of the judge's.
KEPT_AT_EACH_END = 300


@dataclass(frozen=True)
class PmpEntry:
    entry: int
    start: int
    end: int
    bits: str
    key: int


@dataclass(frozen=True)
class Picture:
    boxes: list[Box]
    pmp: list[PmpEntry]
    # Each key that has been seen, with the last rights that were written for it.
    keys: list[str]


@dataclass
class Frame:
    cycle: int
    kind: str
    text: str
    picture: Picture
    # A routine one is a system call, a page fault or a switch that the judge had no word for.
    is_routine: bool = False
    is_refused: bool = False
    physical: int = 0
    pmp_entry: int | None = None
    findings: list[Finding] = field(default_factory=list)
    # The kernel's instruction if any, and the calls in the attacker's program, innermost first.
    kernel_pc: int = 0
    callers: list[int] = field(default_factory=list)
    # What those come to: a line of the attack's source or 0, and a place and its text elsewhere.
    line: int = 0
    place: str = ""
    code: str = ""
    # A letter for the last use of each cache line, and each timed load's line and cycles.
    cache: str = ""
    timings: list[tuple[int, int]] = field(default_factory=list)


class Frames:
    def __init__(self) -> None:
        self._early: list[Frame] = []
        self._late: deque[Frame] = deque()
        self.left_out = 0

    @property
    def last(self) -> Frame | None:
        return next(reversed(self._late or self._early), None)

    def add(self, frame: Frame) -> Frame:
        (self._early if len(self._early) < KEPT_AT_EACH_END else self._late).append(frame)
        if len(self._late) > KEPT_AT_EACH_END:
            if (oldest := self._late.popleft()).findings:
                self._early.append(oldest)
            else:
                self.left_out += 1
        return frame

    def take_back(self) -> None:
        (self._late or self._early).pop()

    def all(self) -> list[Frame]:
        return [*self._early, *self._late]
