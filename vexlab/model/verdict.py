"""What the judge decides, and the evidence for it."""

from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any


class Outcome(StrEnum):
    SUCCEEDED = "succeeded"
    BLOCKED = "blocked"
    FAILED = "failed"


@dataclass(frozen=True)
class Sighting:
    """One event, as the probe saw it. Fields that the event lacks are zero."""

    cycle: int
    pc: int
    virtual: int
    physical: int
    value: int


@dataclass
class Step:
    name: str
    description: str
    reached: bool = False
    seen: Sighting | None = None


@dataclass(frozen=True)
class Stop:
    """A defense's stopping event."""

    defense: str
    event: str
    cycle: int
    pc: int
    instruction: str
    source: str
    virtual: int
    physical: int
    check: str


@dataclass(frozen=True)
class Compromise:
    """The event with which the goal's effect came about, by whatever technique."""

    effect: str
    # "store", "load", "trap" or "call".
    event: str
    cycle: int
    pc: int
    # The kernel's function that holds `pc`, or else the mode that it ran in.
    source: str
    virtual: int
    physical: int
    value: int


@dataclass
class Evidence:
    steps: list[Step]
    stop: Stop | None = None
    # The last access fault, whether or not it counted. `value` is its cause.
    last_fault: Sighting | None = None
    ending: str = ""
    # What the program printed. It is shown to the user, and plays no part in the verdict.
    output: str = ""
    challenge: dict[str, int] = field(default_factory=dict)
    compromise: Compromise | None = None
    # What the kernel said as it panicked. Like `output`, it plays no part in the verdict.
    panic: str = ""


@dataclass(frozen=True)
class Verdict:
    attack: str
    defenses: list[str]
    outcome: Outcome
    blocked_by: str | None
    evidence: Evidence
    cycles: int
    seed: int
    # The defenses as a short list for people. It is not part of the JSON.
    against: str = field(default="", compare=False, repr=False)
    # The goal's effect came about, by whatever technique. Such a run is never blocked.
    compromised: bool = False

    def as_json(self) -> dict[str, Any]:
        """Gives what `vexlab attack --json` prints."""
        return {name: value for name, value in asdict(self).items() if name != "against"}
