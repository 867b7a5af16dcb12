"""Finds identical and similar files, and copies of our public solutions. It changes no score."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from vexlab.base.paths import SOURCES
from vexlab.base.user_text import decoded
from vexlab.grading.handed_out import HandedOut
from vexlab.grading.handins import Handin
from vexlab.grading.jobs import Store
from vexlab.grading.marks import Likeness, Match
from vexlab.labs import catalog
from vexlab.labs.fingerprints import ALIKE_PERCENT, FEWEST_RUNS, Fingerprint, Fingerprinter
from vexlab.labs.workspace import ANSWERS_FILE, as_text

# A file is compared with this many others, so that the time grows only as the class does.
MAX_COMPARED = 24
# Honest answers of up to about ten lines often have the same shape. Only those of a line or two
# are often the same in their names and comments as well.
SHORT_RUNS, SHORT_VERBATIM_RUNS = 120, 20

# Each line of a file, with its number and whether the other file has it too.
Listing = list[tuple[int, str, bool]]


@dataclass(eq=False)
class _Work:
    """One file, with all who handed in that, word for word. A group counts as one author."""

    sha256: str
    words: bytes
    fingerprint: Fingerprint
    authors: dict[str, list[str]] = field(default_factory=dict)

    @property
    def students(self) -> list[str]:
        return [student for members in self.authors.values() for student in members]


def _without_layout(text: str) -> bytes:
    return hashlib.sha256(" ".join(text.split()).encode()).digest()


def _public_text(file: str, handed_out: HandedOut) -> str:
    """A private lab's tasks still name the files of ours that they were copied from."""
    tasks = handed_out.lab.tasks
    if file != ANSWERS_FILE:
        paths = [SOURCES / task.source for task in tasks if task.file == file]
    else:
        sources = {task.source for task in tasks}
        labs = catalog.all_labs().values()
        paths = [lab.folder / "notes.md" for lab in labs if sources & {t.source for t in lab.tasks}]
    return "\n".join(path.read_text() for path in paths if path.exists())


def _candidates(works: Sequence[_Work]) -> Iterator[tuple[_Work, _Work]]:
    """Pairs each file with those that share its rarest runs, which a copy and its source do."""
    having: dict[int, list[_Work]] = defaultdict(list)
    for work in works:
        for run in work.fingerprint.runs:
            having[run].append(work)
    for work in works:
        found: dict[_Work, None] = {}
        for sharing in sorted((having[run] for run in work.fingerprint.runs), key=len):
            found |= dict.fromkeys(islice(sharing, MAX_COMPARED))
            if len(found) > MAX_COMPARED:
                break
        yield from ((work, other) for other in found if other.authors.keys() != work.authors.keys())


def _connected(links: dict[_Work, dict[_Work, int]]) -> Iterator[list[_Work]]:
    seen: set[_Work] = set()
    for start in (work for work in links if work not in seen):
        members = [start]
        seen.add(start)
        for work in members:
            members += [other for other in links[work] if other not in seen]
            seen.update(links[work])
        yield members


class _Comparison:
    """Of the versions of one of the lab's files."""

    def __init__(self, file: str, handed_out: HandedOut, store: Store) -> None:
        self._file, self._handed_out, self._store = file, handed_out, store
        handout = handed_out.lab.handout
        if file == ANSWERS_FILE:
            given = [handout]
        else:
            given = [
                handed_out.starters[file],
                *re.findall(r"```\w*\n(.*?)```", handout, re.DOTALL),
            ]
        self._fingerprinter = Fingerprinter(file, given, [handout, *handed_out.reading])
        self._public = _public_text(file, handed_out)

    def _text(self, sha256: str) -> str:
        if not sha256:
            return self._public
        saved = self._store.read(sha256)
        is_prose = self._file == ANSWERS_FILE
        return self._handed_out.answers.own_text(decoded(saved)) if is_prose else as_text(saved)

    def _works(self, handins: Iterable[Handin]) -> list[_Work]:
        works: dict[bytes, _Work] = {}
        for handin in handins:
            attempt, student = handin.claims[0].attempt, handin.student
            likely = attempt.likely(self._file) if attempt else []
            for sha256 in (version.sha256 for version in likely if not version.is_untouched):
                text = self._text(sha256)
                words = _without_layout(text)
                if words not in works:
                    works[words] = _Work(sha256, words, self._fingerprinter.of(text))
                works[words].authors.setdefault(student.seed_name, []).append(student.id)
        # A starter with a comment added is no one's work.
        return [work for work in works.values() if work.fingerprint.runs]

    def _likeness(self, kind: str, works: Sequence[_Work], evidence: list[Match]) -> Likeness:
        students = list(dict.fromkeys(student for work in works for student in work.students))
        most = SHORT_RUNS if kind in ("similar", "like-public") else SHORT_VERBATIM_RUNS
        is_short = all(len(work.fingerprint.runs) < most for work in works)
        evidence.sort(key=lambda match: -match.percent)
        return Likeness(students, kind, self._file, is_short, evidence)

    def _of_the_public(self, works: Iterable[_Work]) -> Iterator[Likeness]:
        public = self._fingerprinter.of(self._public)
        words, copies = _without_layout(self._public), defaultdict[str, dict[_Work, int]](dict)
        for work in works:
            if work.words == words:
                copies["public"][work] = 100
            elif (percent := work.fingerprint.percent_shared_with(public)) >= ALIKE_PERCENT:
                copies["like-public"][work] = percent
        for kind, found in sorted(copies.items(), reverse=True):
            evidence = [Match(s, w.sha256, "", "", found[w]) for w in found for s in w.students]
            yield self._likeness(kind, list(found), evidence)

    def _identical(self, works: Iterable[_Work]) -> Iterator[Likeness]:
        for work in (work for work in works if len(work.authors) > 1):
            first, *others = (members[0] for members in work.authors.values())
            evidence = [Match(other, work.sha256, first, work.sha256, 100) for other in others]
            yield self._likeness("identical", [work], evidence)

    def _similar(self, works: Sequence[_Work]) -> Iterator[Likeness]:
        links: dict[_Work, dict[_Work, int]] = defaultdict(dict)
        for one, other in _candidates([w for w in works if len(w.fingerprint.runs) >= FEWEST_RUNS]):
            if (percent := one.fingerprint.percent_shared_with(other.fingerprint)) >= ALIKE_PERCENT:
                links[one][other] = links[other][one] = percent
        for members in _connected(links):
            nearest = {one: max(links[one], key=links[one].__getitem__) for one in members}
            pairs = {frozenset(pair): pair for pair in nearest.items()}.values()
            evidence = [
                Match(a.students[0], a.sha256, b.students[0], b.sha256, links[a][b])
                for a, b in pairs
            ]
            yield self._likeness("similar", members, evidence)

    def find(self, handins: Iterable[Handin]) -> list[Likeness]:
        works = self._works(handins)
        return [*self._identical(works), *self._of_the_public(works), *self._similar(works)]

    def side_by_side(self, match: Match) -> list[Listing]:
        """Lists the lines of both files that are not the starter's."""
        texts = [self._text(match.sha256), self._text(match.other_sha256)]
        prints = [self._fingerprinter.of(text) for text in texts]
        given = {line.strip() for line in self._handed_out.starters.get(self._file, "").split("\n")}
        listings = []
        for text, own, other in zip(texts, prints, reversed(prints), strict=True):
            shared, lines = own.lines_shared_with(other), enumerate(text.split("\n"))
            written = [(n, line) for n, line in lines if n in shared or line.strip() not in given]
            listings.append([(n + 1, line, n in shared) for n, line in written if line.strip()])
        return listings


class Similarity:
    def __init__(self, handed_out: HandedOut, store: Store) -> None:
        self._by_file = {file: _Comparison(file, handed_out, store) for file in handed_out.files}

    def find(self, handins: Sequence[Handin]) -> list[Likeness]:
        return [
            found for comparison in self._by_file.values() for found in comparison.find(handins)
        ]

    def side_by_side(self, likeness: Likeness, match: Match) -> list[Listing]:
        return self._by_file[likeness.file].side_by_side(match)
