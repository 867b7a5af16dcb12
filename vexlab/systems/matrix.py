"""Runs every attack against every defense that bears on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from vexlab.base import progress
from vexlab.base.parallel import on_every_core
from vexlab.base.tables import table
from vexlab.model import attacks
from vexlab.model.attacks import BY_CHANCE, SUCCEEDED, Attack
from vexlab.model.defenses import Defenses
from vexlab.model.verdict import Outcome, Verdict
from vexlab.systems.registry import reference_program, system_of


@dataclass(frozen=True)
class Matchup:
    """An attack and a list of defenses: one line of its manifest's [expected] table."""

    attack: Attack
    against: str

    @property
    def is_by_chance(self) -> bool:
        return self.attack.expected[self.against] == BY_CHANCE

    @property
    def expected(self) -> tuple[Outcome, str | None]:
        """Gives the outcome, and the defense that should block. By chance, it is the likelier."""
        entry = self.against if self.is_by_chance else self.attack.expected[self.against]
        return (Outcome.SUCCEEDED, None) if entry == SUCCEEDED else (Outcome.BLOCKED, entry)

    @property
    def defenses(self) -> Defenses:
        return Defenses.parse(self.against, self.attack.folder)

    def prepare(self) -> None:
        system_of(self.attack).prepare(self.attack, self.defenses)

    def run(self, seed: int) -> Verdict:
        program = reference_program(self.attack, self.defenses)
        return system_of(self.attack).judge(self.attack, program, self.defenses, seed)


@dataclass(frozen=True)
class Cell:
    matchup: Matchup
    verdict: Verdict

    @property
    def as_expected(self) -> bool:
        was_lucky = self.matchup.is_by_chance and self.verdict.outcome is Outcome.SUCCEEDED
        return was_lucky or (self.verdict.outcome, self.verdict.blocked_by) == self.matchup.expected

    def as_json(self) -> dict[str, Any]:
        outcome, blocked_by = self.matchup.expected
        expectation: dict[str, Any] = {"expected": outcome, "expected_blocked_by": blocked_by}
        expectation["by_chance"] = self.matchup.is_by_chance
        return (
            self.verdict.as_json()
            | expectation
            | {"against": self.matchup.against, "as_expected": self.as_expected}
        )


def matchups() -> list[Matchup]:
    return [
        Matchup(attack, against)
        for attack in attacks.all_attacks().values()
        if system_of(attack).is_available()
        for against in attack.expected
    ]


def prepare(todo: Sequence[Matchup]) -> None:
    """Builds what the runs need. The first goes alone, since it builds what most of them share."""
    first, *others = {(one.attack.target, one.defenses): one for one in todo}.values()
    first.prepare()
    on_every_core(Matchup.prepare, others)


def run(seed: int) -> list[Cell]:
    todo = matchups()
    prepare(todo)
    with progress.step(f"Running {len(todo)} attacks"):
        return on_every_core(lambda matchup: Cell(matchup, matchup.run(seed)), todo)


def _words(outcome: Outcome, blocked_by: str | None) -> str:
    return f"{outcome} by {blocked_by}" if blocked_by else outcome


def as_text(cells: list[Cell]) -> str:
    rows = [
        (
            cell.matchup.attack.name,
            cell.matchup.against,
            _words(cell.verdict.outcome, cell.verdict.blocked_by),
            BY_CHANCE if cell.matchup.is_by_chance else _words(*cell.matchup.expected),
            "" if cell.as_expected else "DIFFERS",
        )
        for cell in cells
    ]
    agreeing = sum(cell.as_expected for cell in cells)
    summary = f"{agreeing} of {len(cells)} outcomes are as expected."
    return f"{table(('attack', 'against', 'outcome', 'expected', ''), rows)}\n{summary}"
