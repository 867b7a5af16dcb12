"""Sets two runs of one attack side by side, and finds where they part."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import zip_longest
from typing import Any

from vexlab.base.errors import LabError
from vexlab.debug.replay.frames import Frame, Picture
from vexlab.debug.replay.recorder import Recorder
from vexlab.model.attacks import Attack
from vexlab.model.defenses import NONE, Defenses
from vexlab.model.explain import headline, printable
from vexlab.model.verdict import Outcome, Verdict

# Each side's frame at one place of the slider, or None if nothing happens on that side.
Row = tuple[int | None, ...]


@dataclass(frozen=True)
class Side:
    defenses: str
    verdict: Verdict
    recorder: Recorder


def counterpart(attack: Attack, defenses: Defenses, verdict: Verdict) -> Defenses | None:
    """Chooses the other side: no defense for a run that had some in its way, and else one more."""
    if defenses.enabled and verdict.outcome is not Outcome.SUCCEEDED:
        return Defenses.parse(NONE)
    for name in filter(None, (attack.headline, *attack.stops)):
        is_beaten = attack.expected.get(name) == Outcome.SUCCEEDED
        if name in defenses.choices and name not in defenses and not is_beaten:
            for wanted in ([*defenses.enabled, name], [name]):
                try:
                    return Defenses.parse(wanted)
                except LabError:
                    continue  # Some defenses cannot be on together.
    return Defenses.parse(NONE) if defenses.enabled else None


def _likeness(frame: Frame) -> object:
    """Leaves out addresses and values, which any defense may move."""
    findings = [finding.kind for finding in frame.findings if finding.kind != "step"]
    return frame.kind, frame.line, frame.is_refused, findings


def _next_step(frames: Sequence[Frame], start: int) -> tuple[int, list[str]]:
    """Finds the judge's next step, unless a refusal or the goal comes first."""
    for number, frame in enumerate(frames[start:], start):
        if frame.is_refused or any(finding.kind != "step" for finding in frame.findings):
            break
        if frame.findings:
            return number, [finding.text for finding in frame.findings]
    return start, []


def aligned(left: Sequence[Frame], right: Sequence[Frame]) -> tuple[list[Row], int | None]:
    """Gives the rows, and the first at which the runs differ in more than routine."""
    rows: list[Row] = []
    one = other = 0
    while one < len(left) and other < len(right):
        routine = (left[one].is_routine, right[other].is_routine)
        if _likeness(left[one]) == _likeness(right[other]) and routine[0] == routine[1]:
            rows.append((one, other))
        elif any(routine):
            rows.append((one, None) if routine[0] else (None, other))
        else:
            # A loop may run longer on one side. That is no parting if both go on to the same step.
            (end, steps), (other_end, others) = _next_step(left, one), _next_step(right, other)
            if not steps or steps != others:
                break
            rows += [*zip_longest(range(one, end), range(other, other_end)), (end, other_end)]
            one, other = end, other_end
        one, other = one + (rows[-1][0] is not None), other + (rows[-1][1] is not None)
    rest = list(zip_longest(range(one, len(left)), range(other, len(right))))
    return rows + rest, len(rows) if rest else None


def _side(side: Side) -> dict[str, Any]:
    """Many frames share a picture, so each is stored once."""
    frames = side.recorder.frames.all()
    pictures: dict[int, Picture] = {id(frame.picture): frame.picture for frame in frames}
    numbers = {key: number for number, key in enumerate(pictures)}
    ending = printable(side.verdict.evidence.ending)
    left_out = ("picture", "callers", "kernel_pc", "findings")
    return {
        "defenses": side.defenses,
        "outcome": side.verdict.outcome,
        "headline": headline(side.verdict),
        "ending": f"The run ends: {ending}.",
        "left_out": side.recorder.frames.left_out,
        "pictures": list(map(asdict, pictures.values())),
        "frames": [
            {name: value for name, value in vars(frame).items() if name not in left_out}
            | {"picture": numbers[id(frame.picture)], "findings": list(map(asdict, frame.findings))}
            for frame in frames
        ],
    }


def for_the_page(sides: Sequence[Side]) -> dict[str, Any] | None:
    """Gives None if the run ended before its attack began."""
    sides = [side for side in sides if side.recorder.frames.last]
    if not sides:
        return None
    sides.sort(key=lambda side: len(side.verdict.defenses))
    frames = [side.recorder.frames.all() for side in sides]
    alone: list[Row] = [(number,) for number in range(len(frames[0]))]
    rows, parting = aligned(*frames) if len(sides) == 2 else (alone, None)
    listing = sides[0].recorder.listing
    source = listing and {"name": listing.name, "lines": listing.text.splitlines()}
    return {"sides": list(map(_side, sides)), "rows": rows, "parting": parting, "source": source}
