"""Times as course systems write them, in any language, and as a spreadsheet writes them back."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo

_DAY_FIRST, _MONTH_FIRST = ("%d/%m/%Y", "%d/%m/%y"), ("%m/%d/%Y", "%m/%d/%y")
_PLAIN = ("%Y/%m/%d", "%Y-%m-%d", "%d.%m.%Y", "%d.%m.%y", "%d-%b-%Y", "%d-%b-%y")
_IN_WORDS = ("%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y")
_CLOCKS = (" %H:%M", " %I:%M %p", " %H:%M:%S", " %I:%M:%S %p", "")
_DAY_ZERO = datetime(1899, 12, 30)
_YEAR = re.compile(r"(?<!\d)20\d\d(?!\d)")
_IN_NUMBERS = re.compile(r"(?<![\d/.-])\d\d?([/.-])\d\d?\1(20)?\d\d(?!\d)")
# The usual deadline. A day's last seconds would put everyone's last day in doubt.
_END_OF_DAY = time(23, 59)

_Reading = date | datetime | None


@dataclass(frozen=True)
class When:
    """A moment, or for a date with no time of day the whole of that day."""

    earliest: datetime
    latest: datetime

    def __str__(self) -> str:
        return shown(self.latest) if self.earliest == self.latest else str(self.latest.date())


def shown(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M}"


def _parsed(text: str, dates: Iterable[str]) -> _Reading:
    for day in dates:
        for clock in _CLOCKS:
            with suppress(ValueError):
                moment = datetime.strptime(text, day + clock)
                return moment if clock else moment.date()
    return None


@cache
def _parser() -> Any:
    """It takes a while to import, and learns the roster's language from the first date."""
    from dateparser.date import DateDataParser

    return DateDataParser(
        settings={
            "STRICT_PARSING": True,
            "PARSERS": ["absolute-time"],
            "RETURN_TIME_AS_PERIOD": True,
        }
    )


def _in_any_language(text: str, zone: ZoneInfo) -> _Reading:
    # The library would guess the order of 3/5/2027.
    if not _YEAR.search(text) or _IN_NUMBERS.search(text):
        return None
    found = _parser().get_date_data(text)
    moment: datetime | None = found.date_obj
    if moment is None or found.period != "time":
        return moment and moment.date()
    local = moment.replace(tzinfo=zone)
    if moment.tzinfo is None or moment.tzname() == local.tzname():
        return local
    # Names such as CST stand for several zones.
    return moment if re.search(r"UTC|GMT|[+-]\d\d:?\d\d$", text) else None


@cache
def _readings(text: str, zone: ZoneInfo) -> tuple[_Reading, _Reading]:
    """Reads it as if days came first in its column, and as if months did."""
    for kind in (date, datetime):
        with suppress(ValueError):
            return (kind.fromisoformat(text),) * 2
    if serial := re.fullmatch(r"[3-7]\d{4}([.,]\d+)?", text):
        moment = _DAY_ZERO + timedelta(seconds=round(float(text.replace(",", ".")) * 24 * 3600))
        return (moment if serial[1] else moment.date(),) * 2
    bare = " ".join(re.sub(r"^[A-Za-z]+day\b|,", " ", text).split())
    day_first, month_first = _parsed(bare, _DAY_FIRST), _parsed(bare, _MONTH_FIRST)
    if day_first or month_first:
        return day_first, month_first
    return (_parsed(bare, (*_IN_WORDS, *_PLAIN)) or _in_any_language(text, zone),) * 2


def looks_like_one(text: str) -> bool:
    """Tells quickly whether a cell may hold a date. A bare number is more likely an ID."""
    has_day_and_year = bool(_YEAR.search(text)) and len(re.findall(r"\d+", text)) > 1
    return bool(has_day_and_year or _IN_NUMBERS.search(text) or re.search(r"\d:\d\d", text))


class TimeReader:
    """Reads the cells of one column, since the others may settle the order of 3/5/2027.

    Times come out in `zone`. One that names no zone of its own is read in `written_in`.
    """

    def __init__(self, column: Iterable[str], zone: ZoneInfo, written_in: ZoneInfo) -> None:
        self._zone, self._written_in = zone, written_in
        readings = (_readings(text, zone) for text in column if "/" in text)
        self._orders = {bool(days) for days, months in readings if bool(days) != bool(months)}

    def read(self, text: str) -> When | None:
        """Gives None if it is no time, or could be either of two."""
        day_first, month_first = _readings(text, self._zone)
        found = day_first or month_first
        if day_first and month_first and day_first != month_first:
            if len(self._orders) != 1:
                return None
            found = day_first if True in self._orders else month_first
        if isinstance(found, datetime):
            moment = found if found.tzinfo else found.replace(tzinfo=self._written_in)
            return When(moment.astimezone(self._zone), moment.astimezone(self._zone))
        if found is None:
            return None
        return When(*(datetime.combine(found, end, self._zone) for end in (time.min, _END_OF_DAY)))
