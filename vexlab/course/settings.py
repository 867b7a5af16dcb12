"""The small tables of a course file, and the checks on their values."""

import math
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, TypeVar

Table = TypeVar("Table")


@dataclass(frozen=True)
class LatePolicy:
    percent_per_day: float = 0
    grace_minutes: float = 0

    def days_late(self, submitted: datetime, deadline: datetime) -> int:
        """Counts each day that has begun as a whole one."""
        if submitted <= deadline + timedelta(minutes=self.grace_minutes):
            return 0
        return math.ceil((submitted - deadline) / timedelta(days=1))

    def penalty_percent(self, days: int) -> float:
        return min(100, days * self.percent_per_day)


@dataclass(frozen=True)
class Limits:
    """For compiling one file. Time is the processor's, so a busy machine fails no one."""

    seconds: int = 120
    memory_mb: int = 2048
    output_mb: int = 256
    processes: int = 128

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not isinstance(value, int) or value < 1:
                raise ValueError(f"{name} must be a whole number, and not zero")


@dataclass(frozen=True)
class Columns:
    """Headings of the roster and the gradebook, where vexlab does not know them."""

    id: str = ""
    name: str = ""
    grade: str = ""
    maximum: str = ""
    feedback: str = ""
    submitted: str = ""
    status: str = ""
    group: str = ""
    # Columns that have no bearing on a grade, whatever they look like.
    ignore: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Totals:
    """What a lab with no score does to the term's total."""

    absent: str = "blank"
    excused: str = "skip"
    drop_lowest: int = 0

    def __post_init__(self) -> None:
        for name in ("absent", "excused"):
            if getattr(self, name) not in ("blank", "skip", "zero", "full"):
                raise ValueError(f'{name} must be "blank", "skip", "zero" or "full"')
        if not isinstance(self.drop_lowest, int):
            raise ValueError("drop_lowest must be a whole number")


def amount(value: object, what: str) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value < math.inf:
        raise ValueError(f"{what} must be a number, and not negative")
    return value


def only(table: dict[str, Any], known: set[str], where: str) -> None:
    if unknown := sorted(table.keys() - known):
        raise ValueError(f"{where} has no key '{unknown[0]}'; it takes {', '.join(sorted(known))}")


def read(kind: type[Table], table: dict[str, Any], where: str) -> Table:
    """Fills in one of the classes above. Each value must be of its default's type."""
    defaults = vars(kind())
    only(table, set(defaults), where)
    for name, value in table.items():
        if isinstance(defaults[name], list):
            if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
                raise ValueError(f'{name} must be a list, such as ["Enrolled"]')
        elif not isinstance(defaults[name], str):
            amount(value, name)
        elif not isinstance(value, str):
            raise ValueError(f"{name} must be in quotes")
    return kind(**table)
