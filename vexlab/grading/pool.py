"""Pools this download's entries with those that earlier runs stored, and finds whose each is."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from vexlab.grading import downloads, owners
from vexlab.grading.downloads import Entry
from vexlab.grading.jobs import Store
from vexlab.grading.owners import Ownership
from vexlab.grading.past_runs import StoredEntry, StoredUpload
from vexlab.grading.roster import Roster, Student
from vexlab.grading.uploads import Upload


def _labels(owned: Iterable[Ownership]) -> set[str]:
    return {label for found in owned for label in found.entry.labels}


class Pool:
    """`roster` has the `listed` students, and those whom only earlier rosters had.

    The download is matched against the listed alone. `source` is its name, if there is one.
    """

    def __init__(
        self,
        uploads: list[Upload],
        source: str,
        past: list[StoredEntry],
        roster: Roster,
        listed: set[str],
        store: Store,
    ) -> None:
        self._source, self._past, self._listed, self._store = source, past, listed, store
        self._stored: dict[Ownership, StoredEntry] = {}
        entries = owners.unwrapped(downloads.entries_of(uploads), self._only_listed(roster))
        earlier = (entry for stored in past for entry in stored.entries(store))
        self._seen = [*entries, *earlier]
        self.roster = owners.with_listed_groups(roster, self._seen)
        self.new = self._take_new(entries)
        standing = list(self._standing())
        self.old = [*self._recovered(standing), *self._read_again(standing)]
        # The IDs of those with an old entry, even if only an override made it theirs.
        self.with_old = {who for stored in standing for who in stored.owners}
        self.with_old |= self._teams(student for found in self.old for student in found.concerned)

    def _only_listed(self, roster: Roster) -> Roster:
        return Roster(student for student in roster.students if student.id in self._listed)

    def _teams(self, students: Iterable[Student]) -> set[str]:
        return {member.id for student in students for member in self.roster.team_of(student)}

    def with_new(self) -> set[str]:
        """Gives the IDs of those whose work, or whose group's, is surely in this download."""
        return self._teams(student for found in self.new for student in found.sure)

    def _take_new(self, entries: list[Entry]) -> list[Ownership]:
        """An entry that an earlier run had keeps that run's number, so it replaces no later one."""
        runs = {(u.path, u.sha256): stored.run for stored in self._past for u in stored.uploads}
        this_run = max(runs.values(), default=0) + 1
        owned = owners.sort_out(entries, self._only_listed(self.roster), self._seen)
        for found in owned:
            stored = [StoredUpload.of(upload, self._store) for upload in found.entry.uploads]
            run = max(runs.get((upload.path, upload.sha256), this_run) for upload in stored)
            found.entry.uploads = [replace(upload, run=run) for upload in found.entry.uploads]
            self._stored[found] = StoredEntry(stored, run, self._source)
        return owned

    def _standing(self) -> Iterator[StoredEntry]:
        """Gives the stored uploads that this download does not take the place of."""
        placed, with_new = [found for found in self.new if found.concerned], self.with_new()
        labels, placed_labels = _labels(self.new), _labels(placed)
        paths = {str(upload.path) for found in self.new for upload in found.entry.uploads}
        for old in self._past:
            label = PurePosixPath(old.uploads[0].path).parts[0]
            is_same_source = old.source == self._source
            if label not in placed_labels and not self._listed.issuperset(old.owners):
                # This roster cannot say whose it is, and an earlier one could.
                yield old
            elif label in labels:
                # A file that is gone from an entry of the same download was deleted on purpose.
                rest = [upload for upload in old.uploads if upload.path not in paths]
                if rest and not is_same_source and not old.is_recovered:
                    yield replace(old, uploads=rest)
            elif old.is_recovered:
                if old.uploads[0].sha256 or with_new.isdisjoint(old.owners):
                    yield old
            elif old.owners or not (is_same_source and self._source.endswith("/")):
                yield old

    def _recovered(self, standing: list[StoredEntry]) -> Iterator[Ownership]:
        for stored in (stored for stored in standing if stored.is_recovered):
            students = [student for who in stored.owners for student in self.roster.with_key(who)]
            (entry,) = stored.entries(self._store)
            found = Ownership(entry, students, is_groups=len(students) > 1)
            self._stored[found] = stored
            yield found

    def _read_again(self, standing: list[StoredEntry]) -> Iterator[Ownership]:
        """The roster or the groups may have been mended since, so the names are matched anew."""
        kept = [stored for stored in standing if not stored.is_recovered]
        by_path = {upload.path: stored for stored in kept for upload in stored.uploads}
        entries = [entry for stored in kept for entry in stored.entries(self._store)]
        for found in owners.sort_out(entries, self.roster, self._seen):
            paths = {str(upload.path) for upload in found.entry.uploads}
            stored = by_path[min(paths)]
            uploads = [upload for upload in stored.uploads if upload.path in paths]
            self._stored[found] = replace(stored, uploads=uploads, owners=[])
            yield found

    def for_the_record(self) -> list[StoredEntry]:
        """Gives what to store. Call it once the overrides have moved any entries."""
        return [
            replace(stored, owners=stored.owners or [student.id for student in found.concerned])
            for found, stored in self._stored.items()
        ]
