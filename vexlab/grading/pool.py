"""Pools this download's entries with those that earlier runs stored, and finds whose each is."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import PurePath

from vexlab.grading import downloads, owners
from vexlab.grading.downloads import Entry, unflagged
from vexlab.grading.jobs import Store
from vexlab.grading.owners import Ownership
from vexlab.grading.past_runs import Record, StoredEntry, StoredUpload
from vexlab.grading.roster import Roster, Student
from vexlab.grading.uploads import Origin, Upload


def _labels(owned: Iterable[Ownership]) -> set[str]:
    return {unflagged(label) for found in owned for label in found.entry.labels}


def _state_of(uploads: Iterable[StoredUpload]) -> str:
    listing = sorted(f"{upload.sha256}  {upload.path}\n" for upload in uploads)
    return hashlib.sha256("".join(listing).encode()).hexdigest()


def _fingerprint(stored: StoredEntry) -> frozenset[tuple[str, float]]:
    """Renaming a file keeps its contents and its time."""
    return frozenset((upload.sha256, upload.order) for upload in stored.uploads)


class Pool:
    """`roster` has the `listed` students, and those whom only earlier rosters had.

    The download is matched against the listed alone. `source` is its path, if there is one. The
    `retimed` are those whose time in the roster is later than in the last run.
    """

    def __init__(
        self,
        uploads: list[Upload],
        source: str,
        past: Record,
        roster: Roster,
        listed: set[str],
        retimed: set[str],
        store: Store,
    ) -> None:
        self._source, self._past, self._listed, self._store = source, past.entries, listed, store
        self.states, self._retimed = dict(past.states), retimed
        self._stored: dict[Ownership, StoredEntry] = {}
        entries = owners.unwrapped(downloads.entries_of(uploads), self._only_listed(roster))
        earlier = [(entry, stored) for stored in self._past for entry in stored.entries(store)]
        self._sources = {entry.name: stored.source for entry, stored in earlier}
        self._seen = [*entries, *(entry for entry, _stored in earlier)]
        self._run = max((stored.run for stored in self._past), default=0) + 1
        self.roster = owners.with_listed_groups(roster, self._seen)
        # This download has these as they were before a later download changed them. They count
        # only if that later download itself was changed back, or the roster says they came again.
        self.outdated: list[Ownership] = []
        self.put_back: list[Ownership] = []
        self.new = list(self._take_new(entries))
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

    def with_unseen(self) -> set[str]:
        """Gives those of them with an upload that no earlier run had."""
        unseen = (found for found in self.new if self._stored[found].run == self._run)
        return self._teams(student for found in unseen for student in found.sure)

    def with_outdated(self) -> set[str]:
        return self._teams(student for found in self.outdated for student in found.concerned)

    def _take_new(self, entries: list[Entry]) -> Iterator[Ownership]:
        """An entry that an earlier run had keeps that run's number, so it replaces no later one."""
        runs = {u.identity: stored.run for stored in self._past for u in stored.uploads}
        for found in owners.sort_out(entries, self._only_listed(self.roster), self._seen):
            stored = [StoredUpload.of(upload, self._store) for upload in found.entry.uploads]
            name, state = found.entry.name, _state_of(stored)
            earlier = self.states.get(name, [])
            if name in self._sources and state in earlier[:-1]:
                is_retimed = any(student.id in self._retimed for student in found.sure)
                if self._sources[name] != self._source and not is_retimed:
                    self.outdated.append(found)
                    continue
                self.put_back.append(found)
            self.states[name] = [*(other for other in earlier if other != state), state]
            run = max(runs.get(upload.identity, self._run) for upload in stored)
            if found.entry.origin is Origin.MOODLE and earlier[-1:] != [state]:
                # To take a file out of Moodle is to hand in again.
                run = self._run
            found.entry.uploads = [replace(upload, run=run) for upload in found.entry.uploads]
            self._stored[found] = StoredEntry(stored, run, self._source)
            yield found

    def _standing(self) -> Iterator[StoredEntry]:
        """Gives the stored uploads that this download does not take the place of."""
        placed, with_new = [found for found in self.new if found.concerned], self.with_new()
        labels, placed_labels = _labels(self.new), _labels(placed)
        paths = {
            unflagged(str(upload.path)) for found in self.new for upload in found.entry.uploads
        }
        download, is_folder = PurePath(self._source).name, self._source.endswith("/")
        unseen = (self._stored[found] for found in self.new)
        renamed = {_fingerprint(stored) for stored in unseen if stored.run == self._run}
        for old in self._past:
            label, is_same_source = unflagged(old.label), PurePath(old.source).name == download
            if label not in placed_labels and not self._listed.issuperset(old.owners):
                # This roster cannot say whose it is, and an earlier one could.
                yield old
            elif label in labels:
                # A file that is gone from an entry of the same download was deleted on purpose.
                rest = [upload for upload in old.uploads if unflagged(upload.path) not in paths]
                if rest and not is_same_source and not old.is_recovered:
                    yield replace(old, uploads=rest)
            elif old.is_recovered:
                if old.uploads[0].sha256 or with_new.isdisjoint(old.owners):
                    yield old
            else:
                is_renamed = old.uploads[0].order and _fingerprint(old) in renamed
                is_tidied_away = is_folder and is_same_source and (is_renamed or not old.owners)
                if not is_tidied_away:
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

    def with_recovered(self) -> set[str]:
        """Gives the IDs of those of whose upload only the graded files were kept."""
        recovered = (found for found in self.old if self._stored[found].is_recovered)
        return self._teams(student for found in recovered for student in found.sure)

    def lost(self) -> Iterator[tuple[str, str]]:
        """Gives each student and stored entry that is no longer theirs, by no override's doing."""
        holders = {label: found for found in self._stored for label in _labels([found])}
        for old in (old for old in self._past if not old.is_recovered):
            found = holders.get(unflagged(old.label))
            if found is None or not any(u.is_vouched_for for u in found.entry.uploads):
                keeping = self._teams(found.concerned) if found else set()
                yield from ((who, old.label) for who in old.owners if who not in keeping)

    def gone(self) -> Iterator[tuple[str, str]]:
        """Gives each student and stored entry that this same folder had, and has no more."""
        for found in self.old if self._source.endswith("/") else ():
            if self._stored[found].source == self._source:
                yield from ((student.id, found.entry.title) for student in found.sure)

    def for_the_record(self) -> list[StoredEntry]:
        """Gives what to store. Call it once the overrides have moved any entries."""
        return [
            replace(stored, owners=stored.owners or [student.id for student in found.concerned])
            for found, stored in self._stored.items()
        ]
