"""The course file, and the secret that seeds and variations derive from. See docs/grading.md."""

import hmac
import os
import secrets
import tomllib
from dataclasses import dataclass, field
from datetime import date, datetime, time
from functools import cached_property
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from vexlab.course import settings
from vexlab.course.settings import Columns, LatePolicy, Limits, Totals
from vexlab.errors import LabError, unknown_name
from vexlab.labs import catalog
from vexlab.labs.catalog import Lab
from vexlab.user_files import read_user_file
from vexlab.variation import Variation

FORMAT = 1
MAX_BYTES = 1 << 20
SECRET_FILE = "course.secret"

Groups = dict[str, list[str]]


@dataclass(frozen=True)
class Assignment:
    name: str
    folder: Path
    weight: float
    deadline: datetime | None
    late: LatePolicy
    column: str
    groups: Groups
    # False if the groups are the course's, and nothing says that they hold for this lab.
    names_its_groups: bool
    # For each written answer alike, or for each in the handout's order.
    answer_points: float | list[float]
    # The least percentage that earns each item of the gradebook's scale.
    scale: dict[str, float]

    @cached_property
    def lab(self) -> Lab:
        """Read on first use, so that a private lab still being written holds up no other."""
        manifest = self.folder / "lab.toml"
        if not manifest.exists():
            raise LabError(
                f"There is no {manifest}.",
                f"Restore that folder, or correct `folder` under [labs.{self.name}].",
            )
        return catalog.load(manifest)

    @property
    def penalises_lateness(self) -> bool:
        return self.deadline is not None and self.late.percent_per_day > 0


@dataclass(frozen=True)
class LabKey:
    """All of the secret that one lab needs. A hosted grader holds this, and no student does."""

    key: bytes = field(repr=False)

    def _derive(self, *words: str) -> bytes:
        return hmac.digest(self.key, "\0".join(words).encode(), "sha256")

    def seeds(self, student: str, task: str) -> tuple[int, int]:
        random = self._derive("seeds", student, task)
        return int.from_bytes(random[:6]), int.from_bytes(random[6:12])

    def variation(self, task: str) -> Variation:
        return Variation.from_bytes(self._derive("variation", task))


@dataclass(frozen=True)
class Course:
    path: Path
    name: str
    zone: ZoneInfo
    assignments: dict[str, Assignment]
    groups: Groups
    limits: Limits
    columns: Columns
    totals: Totals

    @property
    def folder(self) -> Path:
        return self.path.parent

    def assignment(self, lab: str | None) -> Assignment:
        if lab is None and len(self.assignments) > 1:
            labs = ", ".join(self.assignments)
            raise LabError(f"{self.path} has several labs.", f"Name one with --lab: {labs}.")
        name = lab.lower() if lab else next(iter(self.assignments))
        if name not in self.assignments:
            raise unknown_name("lab in this course", name, self.assignments)
        return self.assignments[name]

    def bundle_file(self, lab: str) -> Path:
        return self.folder / "export" / lab / f"{lab}-bundle.zip"

    def _secret(self) -> bytes:
        path = self.folder / SECRET_FILE
        if not path.exists() and not any(
            self.bundle_file(lab).exists() for lab in self.assignments
        ):
            with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
                print(secrets.token_hex(32), file=file)
        secret = read_user_file(path, MAX_BYTES).strip() if path.exists() else b""
        if len(secret) < 16:
            raise LabError(
                f"{path} is missing or too short, and this course's bundles derive from it.",
                "Restore it from your backup. To start the course afresh, delete it and export/.",
            )
        return secret

    def key(self, lab: str) -> LabKey:
        return LabKey(hmac.digest(self._secret(), lab.encode(), "sha256"))


def _deadline(value: object, zone: ZoneInfo) -> datetime | None:
    if isinstance(value, datetime):
        return value if value.tzinfo else value.replace(tzinfo=zone)
    if isinstance(value, date):
        return datetime.combine(value, time.max, zone)
    if value is not None:
        raise ValueError(f"write the deadline {value!r} with no quotes, as 2027-02-01T23:59:00")
    return None


def _groups(described: object) -> Groups:
    if not isinstance(described, dict) or not all(isinstance(m, list) for m in described.values()):
        raise ValueError("groups are a table, and a group is a list of students")
    return {name: [str(member) for member in members] for name, members in described.items()}


def _lab_groups(described: object, of_the_course: Groups) -> Groups:
    if isinstance(described, bool):
        return of_the_course if described else {}
    return _groups(described)


def _answer_points(described: object) -> float | list[float]:
    if isinstance(described, list):
        return [settings.amount(points, "each of answer_points") for points in described]
    return settings.amount(described, "answer_points")


def _scale(described: object) -> dict[str, float]:
    if not isinstance(described, dict):
        raise ValueError("write a scale as { Pass = 50, Fail = 0 }")
    scale = {item: settings.amount(least, item) for item, least in described.items()}
    if scale and (min(scale.values()) != 0 or len(set(scale.values())) != len(scale)):
        raise ValueError("the items of a scale start at different percentages, and one at 0")
    return scale


def _assignment(name: str, course: dict[str, Any], path: Path, zone: ZoneInfo) -> Assignment:
    table = course["labs"][name]
    keys = {"weight", "deadline", "late", "column", "folder", "groups", "answer_points", "scale"}
    settings.only(table, keys, f"[labs.{name}]")
    if "folder" in table:
        folder = (path.parent / table["folder"]).resolve()
    else:
        folder = catalog.find(name).folder
    if folder.name != name.lower():
        raise ValueError(f"[labs.{name}] must be named after its folder, {folder.name}")
    return Assignment(
        *(folder.name, folder),
        settings.amount(table.get("weight", 1), "weight"),
        _deadline(table.get("deadline"), zone),
        settings.read(LatePolicy, course.get("late", {}) | table.get("late", {}), "[late]"),
        str(table.get("column", "")),
        _lab_groups(table.get("groups", True), _groups(course.get("groups", {}))),
        "groups" in table,
        _answer_points(table.get("answer_points", 0)),
        _scale(table.get("scale", {})),
    )


def _course(path: Path, described: dict[str, Any]) -> Course:
    tables = {"late", "labs", "groups", "limits", "columns", "totals"}
    settings.only(described, {"format", "name", "timezone", *tables}, "a course")
    if described.get("format", FORMAT) > FORMAT:
        raise LabError(f"{path} is for a newer vexlab.", "Upgrade this one.")
    zone = ZoneInfo(described.get("timezone", "UTC"))
    assignments = {
        name.lower(): _assignment(name, described, path, zone) for name in described.get("labs", {})
    }
    if not assignments:
        raise ValueError("it has no [labs.NAME] table")
    return Course(
        *(path, str(described.get("name", path.parent.name)), zone, assignments),
        _groups(described.get("groups", {})),
        settings.read(Limits, described.get("limits", {}), "[limits]"),
        settings.read(Columns, described.get("columns", {}), "[columns]"),
        settings.read(Totals, described.get("totals", {}), "[totals]"),
    )


def load(path: Path) -> Course:
    saved = read_user_file(path, MAX_BYTES)
    try:
        return _course(path.resolve(), tomllib.loads(saved.decode("utf-8-sig")))
    except (AttributeError, TypeError, ValueError, ZoneInfoNotFoundError) as error:
        raise LabError(
            f"{path} is not a valid course file: {error}.", "See docs/grading.md."
        ) from error
