"""Reads a TOML file into a msgspec struct. Every error names the file and the key."""

import datetime
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec

from vexlab.base.errors import LabError, suggestion, unknown_name
from vexlab.base.user_files import read_user_file

MAX_BYTES = 1 << 20

# A whole number stays an int, so that 10 points are shown and stored as 10.
Amount = Annotated[int, msgspec.Meta(ge=0)] | Annotated[float, msgspec.Meta(ge=0, le=1e15)]
Count = Annotated[int, msgspec.Meta(ge=1)]

_TOML_TYPES = (datetime.datetime, datetime.date, datetime.time)
_STEP = re.compile(r"\.(\w+)|\[(\d+|\.\.\.)\]")
# msgspec speaks of Python's and JSON's types, and the file's author has written TOML.
_IN_TOML = {
    r" \| null|null \| ": "",
    r"`int`, got `float`": "a whole number, written with no point or exponent",
    r"`(int \| float|float)`": "a number",
    r"`int`": "a whole number",
    r"`(int \| )?str`": "text in quotes",
    r"`bool`": "true or false",
    r"`array`": "a list",
    r"`object`": "a table",
    r"`bool \| object`": "true, false or a table",
    r"`int \| float \| array`": "a number or a list",
    r"Invalid enum value": "It cannot be",
    r"Object contains unknown field `(.*)`": r"There is no key '\1'",
    r"Object missing required field": "It lacks the key",
}


class Table(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The base of every table of a manifest. A key that it does not declare is an error."""


Shape = TypeVar("Shape")


class Manifest:
    """One file. `what` says what it should be, and `page` is the manual's page about that.

    `remedies` says what to write for some keys, by the last part of their names.
    """

    def __init__(
        self, path: Path, what: str, page: str, remedies: Mapping[str, str] | None = None
    ) -> None:
        self.path, self._what, self._page = path, what, page
        self._remedies = remedies or {}

    def error(self, key: str, problem: str, advice: str = "") -> LabError:
        place = f" At `{key}`:" if key else ""
        return LabError(
            f"{self.path} is not a valid {self._what}.{place} {problem.rstrip('.')}.",
            f"{advice}See {self._page}.",
        )

    @contextmanager
    def at(self, key: str) -> Iterator[None]:
        """Turns an error in the block into one about this key of the file."""
        try:
            yield
        except LabError as error:
            raise self.error(key, error.cause, f"{error.remedy} ") from error

    def require_known(self, key: str, kind: str, name: str, known: Iterable[str]) -> None:
        with self.at(key):
            if name not in (choices := list(known)):
                raise unknown_name(kind, name, choices)

    def read(self, shape: type[Shape], newest_format: int = 1) -> Shape:
        saved = read_user_file(self.path, MAX_BYTES, "Check that it is the right file.")
        try:
            described = tomllib.loads(saved.decode("utf-8-sig"))
        except UnicodeDecodeError as error:
            raise self.error("", "It is not UTF-8 text", "Save it as UTF-8. ") from error
        except (RecursionError, ValueError) as error:
            raise self.error("", str(error)) from error
        version = described.get("format")
        if isinstance(version, int) and version > newest_format:
            raise LabError(f"{self.path} is for a newer vexlab.", "Upgrade this one.")
        try:
            return msgspec.convert(described, shape, builtin_types=_TOML_TYPES)
        except msgspec.ValidationError as error:
            raise self._explained(str(error), described, shape) from error

    def _advice(self, problem: str, key: str, shape: type) -> str:
        if unknown := re.search(r"unknown field `(.*)`", problem):
            return suggestion(unknown[1], _all_keys(shape))
        missing = re.findall(r"missing required field `(.*)`", problem)
        names = missing or re.findall(r"[a-z_]+", key)
        remedy = self._remedies.get(names[-1]) if names else None
        return f"{remedy} " if remedy else ""

    def _explained(self, message: str, described: dict[str, Any], shape: type) -> LabError:
        problem = re.split(r" - at `", message)[0]
        key = _key_in(message, deepcopy(described), shape)
        advice = self._advice(problem, key, shape)
        for pattern, words in _IN_TOML.items():
            problem = re.sub(pattern, words, problem)
        return self.error(key, problem, advice)


def _all_keys(shape: type) -> set[str]:
    tables = msgspec.json.schema(shape)["$defs"].values()
    return {key for table in tables for key in table.get("properties", ())}


def _complaint(described: dict[str, Any], shape: type) -> str:
    try:
        msgspec.convert(described, shape, builtin_types=_TOML_TYPES)
    except msgspec.ValidationError as error:
        return str(error)
    return ""


def _key_in(message: str, described: dict[str, Any], shape: type) -> str:
    """Spells out the place of an error, cutting `described` down as it goes.

    msgspec writes [...] for a key that the author chose, so each such key is tried alone.
    """
    node: Any = described
    key = ""
    for field, index in _STEP.findall(message.rpartition("`$")[2] if "`$" in message else ""):
        if index.isdigit():
            node, key = node[int(index)], f"{key}[{int(index) + 1}]"
            continue
        name = field
        for name, value in list(node.items()) if index else ():
            node.clear()
            node[name] = value
            if _complaint(described, shape) == message:
                break
        node, key = node[name], f"{key}.{name}"
    return key.lstrip(".")
