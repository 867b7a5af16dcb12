"""The numbers that an attack prints in lines such as `plot cached 7`, drawn as text."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from vexlab.model.explain import printable

MAX_SERIES, MAX_ROWS, BAR_COLUMNS = 16, 24, 50
_POINT = re.compile(r"^ *plot[ \t]+(\S.{0,39}?)[ \t,;:=]+(-?\d{1,10}) *\r?\n", re.M | re.I)


def series_in(output: str) -> dict[str, list[int]]:
    series = defaultdict(list)
    for label, number in _POINT.findall(output):
        series[printable(label)].append(int(number))
    return series


def as_text(series: Mapping[str, Sequence[int]]) -> Iterator[str]:
    """Gives a row to each value that occurs, so that one far outlier squeezes nothing."""
    for label, values in series.items():
        width = 1
        while len(counts := Counter(value // width * width for value in values)) > MAX_ROWS:
            width *= 2
        yield f"{label}: {len(values)} values"
        for low, count in sorted(counts.items()):
            place = f"{low}-{low + width - 1}" if width > 1 else str(low)
            yield f"{place:>12} {'#' * -(-BAR_COLUMNS * count // max(counts.values()))} {count}"
