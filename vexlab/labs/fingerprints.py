"""Reduces a student's file to what copying preserves: runs of tokens that were not handed out.

Layout, comments, strings and the names of variables do not count, and nor does the order of whole
functions.
"""

import re
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from rapidfuzz.distance import LCSseq

RUN_TOKENS = 6
# A file with fewer runs of its own is too short to be like anything.
FEWEST_RUNS = 8
ALIKE_PERCENT = 75
# Beyond this many characters a file is only padded, and lexing it would take seconds.
_LONGEST_TEXT = 100_000
_WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class Fingerprint:
    # The hash of each run, in order of size.
    runs: tuple[int, ...]
    # The lines that each run covers, counted from 0.
    lines: dict[int, set[int]]

    def percent_shared_with(self, other: "Fingerprint") -> int:
        """Gives the share of the smaller that is in the larger, so that padding hides nothing.

        The smaller counts as a third of the larger at least, or any fragment would match.
        """
        sizes = sorted((len(self.runs), len(other.runs)))
        # What two sorted sequences have in common is their longest common subsequence.
        shared = LCSseq.similarity(self.runs, other.runs)
        return int(100 * shared / max(sizes[0], sizes[1] / 3)) if sizes[0] >= FEWEST_RUNS else 0

    def lines_shared_with(self, other: "Fingerprint") -> set[int]:
        return {line for run in self.lines.keys() & other.lines.keys() for line in self.lines[run]}


@cache
def _lexer(file: str) -> Any:
    """Pygments takes a while to find a lexer, so that waits until one is needed."""
    from pygments.lexers import find_lexer_class_for_filename

    kind = None if file.endswith(".md") else find_lexer_class_for_filename(file)
    return kind(stripnl=False) if kind else None


class Fingerprinter:
    """`given` is the starter and whatever else students may copy from, such as the handout."""

    def __init__(self, file: str, given: Iterable[str], vocabulary: Iterable[str] = ()) -> None:
        self._lexer, given = _lexer(file), list(given)
        self._vocabulary = {word for text in (*given, *vocabulary) for word in _WORD.findall(text)}
        self._given = {run for text in given for run, _lines in self._runs(text)}

    def _code_tokens(self, text: str) -> Iterator[tuple[str, bool, int]]:
        """Gives each token, whether it is a name, and its line."""
        from pygments.token import Comment, Name, String

        line = 0
        for kind, token in self._lexer.get_tokens(text):
            if token.strip() and kind not in Comment:
                yield '"' if kind in String else token.strip(), kind in Name, line
            line += token.count("\n")

    def _tokens(self, text: str) -> list[tuple[str, int]]:
        if self._lexer is None:
            lines = enumerate(text.casefold().split("\n"))
            return [(word, number) for number, line in lines for word in _WORD.findall(line)]
        code, tokens = list(self._code_tokens(text)), list[tuple[str, int]]()
        for place, (token, is_name, line) in enumerate(code):
            before = tokens[-1][0] if tokens else ""
            after = code[place + 1][0] if place + 1 < len(code) else ""
            # A copy cannot rename the lab's own functions, fields and constants.
            is_used_so = after.startswith("(") or before in (".", ">") or token.isupper()
            is_fixed = not is_name or (is_used_so and token in self._vocabulary)
            if token != '"' or before != '"':
                tokens.append((token if is_fixed else "name", line))
        return tokens

    def _runs(self, text: str) -> Iterator[tuple[int, set[int]]]:
        tokens = self._tokens(text[:_LONGEST_TEXT])
        for start in range(len(tokens) - RUN_TOKENS + 1):
            words, lines = zip(*tokens[start : start + RUN_TOKENS], strict=True)
            yield zlib.crc32(" ".join(words).encode()), set(lines)

    def of(self, text: str) -> Fingerprint:
        lines: dict[int, set[int]] = {}
        for run, covered in self._runs(text):
            if run not in self._given:
                lines.setdefault(run, set()).update(covered)
        return Fingerprint(tuple(sorted(lines)), lines)
