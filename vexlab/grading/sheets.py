"""Tables as spreadsheets save them, and CSV that a spreadsheet will not run."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from zoneinfo import ZoneInfo

import python_calamine

from vexlab.base.errors import LabError
from vexlab.base.user_files import read_user_file
from vexlab.base.user_text import decoded
from vexlab.grading.times import TimeReader, When

MAX_BYTES = 8 << 20
WORKBOOKS = (".xlsx", ".xls", ".ods")
BLANK = ("", "-")
_LONGEST_HEADING = 200
_SEPARATORS = ",;\t|"
_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)?([eE][+-]?\d\d?)?")


def words_of(text: str) -> list[str]:
    """Cuts a text into words, and drops case, accents and punctuation."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return re.findall(r"[^\W_]+", plain.casefold())


@lru_cache(maxsize=4096)
def folded(text: str) -> str:
    return "".join(words_of(text))


@dataclass(frozen=True)
class Sheet:
    path: Path
    headings: list[str]
    # By the number that a spreadsheet shows, and each as long as `headings`.
    rows: dict[int, list[str]]
    separator: str
    # A workbook's other sheets, which are not read.
    other_sheets: list[str] = field(default_factory=list)
    # The columns that something has asked for, so that the others can be reported.
    used: set[int] = field(default_factory=set)
    _found: dict[tuple[str, ...], int | None] = field(default_factory=dict)
    _time_readers: dict[int, TimeReader] = field(default_factory=dict)

    def _find(self, names: Iterable[str]) -> int | None:
        present = [folded(heading) for heading in self.headings]
        for name in filter(None, map(folded, names)):
            if present.count(name) > 1:
                heading = self.headings[present.index(name)]
                raise LabError(f"{self.path} has two columns named '{heading}'.", "Remove one.")
            if name in present:
                self.used.add(present.index(name))
                return present.index(name)
        return None

    def column(self, *names: str) -> int | None:
        """Finds the column whose heading is the first of `names` to appear, and marks it used."""
        if names not in self._found:
            self._found[names] = self._find(names)
        return self._found[names]

    def unused_columns(self) -> list[int]:
        """Lists the columns that hold something, and that nothing has asked for."""
        unused = (column for column in range(len(self.headings)) if column not in self.used)
        return [column for column in unused if any(row[column] for row in self.rows.values())]

    def name_of(self, column: int) -> str:
        return self.headings[column] or f"column {column + 1}"

    def cell(self, row: int, *names: str) -> str:
        column = self.column(*names)
        return "" if column is None else self.rows[row][column]

    def refuse(self, row: int, problem: str, remedy: str) -> LabError:
        return LabError(f"{self.path}, row {row}: {problem}", remedy)

    def number(self, row: int, *names: str) -> float | None:
        text = self.cell(row, *names)
        if text and as_number(text) is None:
            raise self.refuse(row, f"'{text}' is not plainly a number.", "Write it as 7 or 7.5.")
        return as_number(text)

    def time_reader(self, column: int, zone: ZoneInfo) -> TimeReader:
        if column not in self._time_readers:
            is_utc = not {"utc", "gmt"}.isdisjoint(words_of(self.headings[column])[-1:])
            cells = (row[column] for row in self.rows.values())
            self._time_readers[column] = TimeReader(
                cells, zone, ZoneInfo("UTC") if is_utc else zone
            )
        return self._time_readers[column]

    def time(self, row: int, zone: ZoneInfo, *names: str) -> When | None:
        column, text = self.column(*names), self.cell(row, *names)
        if column is None or text in BLANK:
            return None
        when = self.time_reader(column, zone).read(text)
        if when is None:
            problem = f"'{text}' is no time, or could be either of two."
            remedy = f"Write it as 2027-02-01 23:59, in the column '{self.headings[column]}'."
            raise self.refuse(row, problem, remedy)
        return when


def as_number(text: str) -> float | None:
    """Gives None for 1,234 too, since its comma may mean either of two things."""
    is_plain = _NUMBER.fullmatch(text) and not re.search(r",\d{3}$", text)
    return float(text.replace(",", ".")) if is_plain else None


def _cell_text(value: object) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _readings(path: Path, max_bytes: int) -> Iterator[tuple[str, list[list[str]], list[str]]]:
    """Gives each separator that might be the file's, its cells, and any other sheets' names."""
    saved = read_user_file(path, max_bytes, "Save only the rows and columns that grading needs.")
    try:
        if path.suffix.lower() in WORKBOOKS:
            workbook = python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(saved))
            cells = workbook.get_sheet_by_index(0).to_python(skip_empty_area=False)
            yield ",", [list(map(_cell_text, row)) for row in cells], workbook.sheet_names[1:]
            return
    except python_calamine.CalamineError as error:
        raise LabError(f"{path} is not a table ({error}).", "Save it as CSV.") from error
    lines = io.StringIO(decoded(saved), newline="").readlines()
    for separator in _SEPARATORS:
        # With the wrong separator, a stray quote can make one huge cell of the rest.
        with suppress(csv.Error):
            yield separator, list(csv.reader(lines, delimiter=separator, skipinitialspace=True)), []


def _tables(
    path: Path, is_heading: Callable[[set[str]], bool], max_bytes: int
) -> Iterator[tuple[int, Sheet]]:
    """Gives each table that the file could hold, with the number of its row of headings."""
    for separator, lines, other_sheets in _readings(path, max_bytes):
        rows = {n: [cell.strip() for cell in line] for n, line in enumerate(lines, start=1)}
        candidates = [
            number
            for number, row in rows.items()
            if is_heading({folded(cell) for cell in row if len(cell) <= _LONGEST_HEADING})
        ]
        if candidates:
            # A title may be one of the headings' words too, so the widest such row wins.
            top = max(candidates, key=lambda n: sum(map(bool, rows[n])))
            width = len(rows[top])
            below = {n: row for n, row in rows.items() if n > top and any(row) and row != rows[top]}
            padded = {n: row + [""] * (width - len(row)) for n, row in below.items()}
            yield top, Sheet(path, rows[top], padded, separator, other_sheets)


def _checked(sheet: Sheet) -> Sheet:
    for number, row in sheet.rows.items():
        if any(row[len(sheet.headings) :]):
            raise sheet.refuse(
                number,
                "it has more cells than the headings.",
                "Give each column a heading, and put quotes round a cell that holds the separator.",
            )
    return sheet


def read(path: Path, key_headings: Collection[str], remedy: str) -> Sheet:
    """Reads a table whose headings have one of `key_headings`. Rows above them are titles."""
    wanted = set(filter(None, map(folded, key_headings)))
    found = [sheet for _top, sheet in _tables(path, lambda row: bool(row & wanted), MAX_BYTES)]
    if not found:
        names = ", ".join(list(filter(None, key_headings))[:12])
        raise LabError(f"{path} has no column named any of: {names}.", remedy)
    return _checked(max(found, key=lambda sheet: len(sheet.headings)))


def read_back(path: Path, headings: Collection[str], max_bytes: int, remedy: str) -> Sheet:
    """Reads a table of our own. The first row of headings counts: a student may write another."""
    found = list(_tables(path, set(map(folded, headings)).issubset, max_bytes))
    if not found:
        raise LabError(f"{path} lacks one of the columns {', '.join(headings)}.", remedy)
    return _checked(min(found, key=lambda table: table[0])[1])


def is_formula(text: str) -> bool:
    starts_like_one = text.lstrip().startswith(("=", "+", "-", "@"))
    return starts_like_one and text != "-" and not _NUMBER.fullmatch(text)


def as_typed(cell: str) -> str:
    """Takes off the apostrophe that `as_csv` puts before a formula."""
    return cell[1:] if cell.startswith("'") and is_formula(cell[1:]) else cell


def _as_text(value: object) -> str:
    text = "" if value is None else f"{value:g}" if isinstance(value, float) else str(value)
    return f"'{text}" if is_formula(text) else text


def as_csv(rows: Iterable[Sequence[object]], separator: str = ",") -> bytes:
    """The byte-order mark makes Excel read it as UTF-8."""
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([map(_as_text, row) for row in rows])
    return text.getvalue().encode("utf-8-sig")
