"""An attack: a folder with attack.toml, attack.c and rules.py. See docs/attacks.md."""

import os
from functools import cache
from pathlib import Path
from typing import Annotated

import msgspec

from vexlab.base.errors import LabError, unknown_name
from vexlab.base.paths import SOURCES
from vexlab.model.defense_folders import DEFAULT_SYSTEM
from vexlab.model.defenses import NONE, Defenses
from vexlab.model.editions import Edition
from vexlab.model.manifests import Count, Manifest, Table
from vexlab.model.variation import Variation

EXPLOITS = SOURCES / "exploits"
CHALLENGES = EXPLOITS / "challenges"
MANIFEST, SOURCE, RULES = "attack.toml", "attack.c", "rules.py"
SUCCEEDED, BY_CHANCE = "succeeded", "by chance"


class _Described(Table, frozen=True):
    title: str
    goal: str
    steps: Annotated[dict[str, str], msgspec.Meta(min_length=1)]
    format: Count = 1
    paper: str = ""
    stops: dict[str, str] = {}
    expected: dict[str, str] = {}
    references: dict[str, str] = {}
    target: str = DEFAULT_SYSTEM
    headline: str | None = None
    victim: bool = False
    # A C file that runs in place of the usual victim, from the project's root, and its arguments.
    victim_command: list[str] = []
    # If not, asking for the briefing ends the run, and the library's shortcuts are not linked.
    briefed: bool = True
    # Whether a briefed attack is linked with the library's shortcuts.
    shortcuts: bool = True
    host: str | None = None
    goal_has_value: bool = True
    cycle_limit: Count = 12_000_000
    # Attacks of ours that share a goal. Naming them makes this a challenge, which needs no files of
    # its own: their rules watch for the goal's effect and for the stopping events.
    techniques: list[str] = []


class Attack(_Described, frozen=True, kw_only=True):
    folder: Path
    variation: Variation | None = None
    # For the rules: what fills each blank of the student's edition.
    edition: dict[str, str] = {}

    def in_edition(self, edition: Edition) -> "Attack":
        return msgspec.structs.replace(
            self,
            goal=edition.fill(self.goal),
            steps={name: edition.fill(text) for name, text in self.steps.items()},
            victim_command=[edition.fill(word) for word in self.victim_command],
            variation=edition.variation,
            edition=dict(edition.values),
        )

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def has_shortcuts(self) -> bool:
        return self.briefed and self.shortcuts

    @property
    def manifest(self) -> Manifest:
        return _manifest(self.folder / MANIFEST)

    @property
    def is_ours(self) -> bool:
        return self.folder.parent in (EXPLOITS, CHALLENGES)

    @property
    def rule_files(self) -> list[Path]:
        """Lists its own rules, which a challenge may lack, and then its techniques'."""
        own = [self.folder / RULES] * (not self.techniques or (self.folder / RULES).exists())
        return own + [_ours(name).folder / RULES for name in self.techniques]

    def reference_source(self, defenses: Defenses) -> Path:
        """Chooses the source file that is the reference attack against these defenses."""
        if self.techniques:
            return _ours(self.techniques[0]).reference_source(defenses)
        chosen = (file for defense, file in self.references.items() if defense in defenses)
        return self.folder / next(chosen, SOURCE)

    def reference_name(self, defenses: Defenses) -> str:
        """Gives the name under which a bundle has that file compiled."""
        return f"{self.name}-{self.reference_source(defenses).stem}"


def _manifest(path: Path) -> Manifest:
    return Manifest(path, "manifest of an attack", "docs/attacks.md")


def _check_defense_names(attack: Attack, manifest: Manifest) -> None:
    """Refuses a misspelt defense, which would turn `blocked` into `failed` without a word."""
    known = Defenses().choices
    for against in attack.expected:
        with manifest.at(f"expected.{against}"):
            known += Defenses.parse(against, attack.folder).choices
    known = [name for name in dict.fromkeys(known) if name != NONE]
    for against, outcome in attack.expected.items():
        outcomes = [SUCCEEDED, BY_CHANCE, *known]
        manifest.require_known(f"expected.{against}", "outcome or defense", outcome, outcomes)
    for table, names in (("stops", attack.stops), ("references", attack.references)):
        for name in names:
            manifest.require_known(f"{table}.{name}", "defense", name, known)
    if attack.headline:
        manifest.require_known("headline", "defense", attack.headline, known)


def _with_techniques(challenge: Attack, manifest: Manifest) -> Attack:
    """Gives a challenge the stopping events of its techniques, whose guest it must share."""
    stops: dict[str, str] = {}
    for name in challenge.techniques:
        manifest.require_known("techniques", "attack", name, names())
        technique = _ours(name)
        for key in ("target", "host", "victim"):
            if (theirs := getattr(technique, key)) != getattr(challenge, key):
                raise manifest.error(key, f"It must be as in {name}, which has {theirs!r}")
        stops |= technique.stops
    if len(challenge.steps) > 1:
        raise manifest.error("steps", "A challenge has only one step, which is its goal")
    return msgspec.structs.replace(challenge, stops=stops | challenge.stops)


def load(path: Path) -> Attack:
    """Reads an attack's manifest."""
    manifest = _manifest(path)
    attack = Attack(folder=path.parent, **msgspec.structs.asdict(manifest.read(_Described)))
    _check_defense_names(attack, manifest)
    return _with_techniques(attack, manifest) if attack.techniques else attack


@cache
def _paths() -> dict[str, Path]:
    found = (sorted(folder.glob(f"*/{MANIFEST}")) for folder in (EXPLOITS, CHALLENGES))
    return {path.parent.name: path for paths in found for path in paths}


@cache
def _ours(name: str) -> Attack:
    return load(_paths()[name])


def all_attacks() -> dict[str, Attack]:
    """Reads the attacks in exploits/."""
    return {name: _ours(name) for name in names()}


def names() -> list[str]:
    return [name for name, path in _paths().items() if path.parent.parent == EXPLOITS]


def challenge_names() -> list[str]:
    return [name for name, path in _paths().items() if path.parent.parent == CHALLENGES]


def find(name: str | os.PathLike[str]) -> Attack:
    """Finds one of our attacks or challenges by its name, or any by the path of its folder."""
    if isinstance(name, str) and name.lower() in _paths():
        return _ours(name.lower())
    path = Path(os.path.expanduser(name))
    folder = path.parent if path.name == MANIFEST else path
    if os.path.isfile(folder / MANIFEST):
        return load(folder.resolve() / MANIFEST)
    if isinstance(name, str) and "/" not in name and not os.path.exists(path):
        raise unknown_name("attack", name, _paths())
    if os.path.isfile(path):
        raise LabError(
            f"{path} is a file, and an attack is a name or a folder.",
            f"To judge your own file, run `vexlab attack NAME --source {path}`.",
        )
    lack = f"has no {MANIFEST}" if os.path.isdir(folder) else "is not a folder"
    raise LabError(f"{folder} {lack}.", "Check the path. `vexlab new attack FOLDER` makes one.")
