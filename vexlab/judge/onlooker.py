"""How a tool follows a trial. Nothing that it does changes the verdict."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from vexlab.sim.guest import Guest

if TYPE_CHECKING:
    from vexlab.judge.base_scene import BaseScene


@dataclass(frozen=True)
class Finding:
    """Something that the judge has just seen."""

    kind: Literal["step", "goal", "stop"]
    text: str
    pc: int
    physical: int


@dataclass(frozen=True)
class Start:
    """A trial as it stands when the attacker is about to run."""

    guest: Guest
    # The verdict's cycles count from this one of the machine's.
    first_cycle: int
    # The attacker's program, unless it is part of the guest's own image.
    program: bytes | None
    # Other programs that take part, such as the one that the attack runs under.
    other_programs: list[Path]


class Onlooker:
    # After a panic the machine runs on, so that the kernel can say why.
    wants_last_words = True

    def on_start(self, start: Start) -> None:
        """Is called before the attacker's first instruction."""

    def on_scene(self, scene: "BaseScene") -> None:
        """Is called once the guest is armed, before any rule has set a watch."""

    def on_finding(self, finding: Finding) -> None:
        """Is called for each step, for the goal's effect, and for the stopping event."""

    def on_focus(self, root: int, virtual: int) -> None:
        """Learns which address the attack is about. A later call replaces an earlier one."""

    def on_meaning(self, virtual: int, meaning: str) -> None:
        """Learns what that address is, in words that can follow "is"."""

    def on_decided(self, virtual: int) -> None:
        """Is called at the goal or the first stopping event, with the address concerned."""

    def on_finished(self) -> None:
        """Is called after the run's last cycle."""


class Onlookers(Onlooker):
    """Lets several follow one trial."""

    def __init__(self, *onlookers: Onlooker | None) -> None:
        self._all = [one for one in onlookers if one]

    def on_start(self, start: Start) -> None:
        for one in self._all:
            one.on_start(start)

    def on_scene(self, scene: "BaseScene") -> None:
        for one in self._all:
            one.on_scene(scene)

    def on_finding(self, finding: Finding) -> None:
        for one in self._all:
            one.on_finding(finding)

    def on_focus(self, root: int, virtual: int) -> None:
        for one in self._all:
            one.on_focus(root, virtual)

    def on_meaning(self, virtual: int, meaning: str) -> None:
        for one in self._all:
            one.on_meaning(virtual, meaning)

    def on_decided(self, virtual: int) -> None:
        for one in self._all:
            one.on_decided(virtual)

    def on_finished(self) -> None:
        for one in self._all:
            one.on_finished()
