"""Keeps the evidence of one trial, and turns it into the verdict."""

from vexlab.model.attacks import Attack
from vexlab.model.defenses import Defenses
from vexlab.model.verdict import Evidence, Outcome, Step, Verdict

MAX_OUTPUT_CHARACTERS = 16_000


class Record:
    def __init__(self, attack: Attack, defenses: Defenses, seed: int) -> None:
        self.attack, self.defenses, self.seed = attack, defenses, seed
        self.evidence = Evidence([Step(name, text) for name, text in attack.steps.items()])
        # The machine's cycle from which the evidence counts.
        self.start = 0
        # The defenses whose stopping events block this attack.
        self.can_block = set(attack.stops)
        # An event that did not count, and why. It is told after the ending.
        self.remark = ""

    def verdict(self, cycles: int, ending: str, output: bytes = b"") -> Verdict:
        evidence, stop = self.evidence, self.evidence.stop
        evidence.output = output.decode(errors="replace")[:MAX_OUTPUT_CHARACTERS]
        remark = self.remark
        if stop and stop.defense not in self.can_block:
            remark = (
                f"The rules reported a stop by {stop.defense}, which does not count, since "
                f"[stops] in {self.attack.manifest.path} does not name it"
            )
        evidence.ending = ". ".join(filter(None, (ending, remark)))
        outcome, blocked_by = Outcome.FAILED, None
        if evidence.steps[-1].reached:
            outcome, evidence.ending = Outcome.SUCCEEDED, "the goal was reached"
        elif stop and stop.defense in self.can_block:
            outcome, blocked_by = Outcome.BLOCKED, stop.defense
        return Verdict(
            *(self.attack.name, list(self.defenses.enabled), outcome, blocked_by),
            *(evidence, cycles, self.seed, str(self.defenses)),
        )
