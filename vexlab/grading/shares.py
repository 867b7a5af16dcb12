"""Shares out a download's entries among the students, once the overrides have moved any."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from vexlab.grading.downloads import Entry
from vexlab.grading.named_files import path_of, touches
from vexlab.grading.overrides import NamedFile, Override
from vexlab.grading.owners import Ownership
from vexlab.grading.roster import Roster, Student
from vexlab.grading.uploads import Origin


@dataclass
class Share:
    """The entries that have to do with one student, or with their whole group."""

    own: list[Ownership] = field(default_factory=list)
    of_group: list[Ownership] = field(default_factory=list)
    possible: list[Ownership] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)


class Shares:
    def __init__(
        self, owned: list[Ownership], roster: Roster, decided: Mapping[str, Override]
    ) -> None:
        self.owned, self.roster = owned, roster
        self.of: dict[Student, Share] = defaultdict(Share)
        self._parts: dict[str, Ownership] = {}
        for found, students in self._takers(decided).items():
            self._give(found, list(dict.fromkeys(students)))
        for found in self.owned:
            self._share_out(found)

    def _part_of(self, found: Ownership, named: NamedFile, student: Student) -> Ownership:
        """A plain folder may hold several people's work, so only the named part changes hands."""
        entry = found.entry
        part = [upload for upload in entry.uploads if touches(named, upload)]
        if entry.origin is not Origin.OWN or student in found.sure or part == entry.uploads:
            return found
        name = str(path_of(named))
        return self._parts.setdefault(name, Ownership(Entry(name, Origin.OWN, name, uploads=part)))

    def _takers(self, decided: Mapping[str, Override]) -> dict[Ownership, list[Student]]:
        by_label: dict[str, list[Ownership]] = defaultdict(list)
        for found in self.owned:
            for label in {found.entry.name, *found.entry.labels}:
                by_label[label].append(found)
        takers: dict[Ownership, list[Student]] = defaultdict(list)
        for student in self.roster.students:
            for named in decided[student.id].files:
                for found in by_label.get(next(iter(path_of(named).parts), ""), []):
                    takers[self._part_of(found, named, student)].append(student)

        taken = {upload for part in self._parts.values() for upload in part.entry.uploads}
        for found in self.owned if taken else ():
            found.entry.uploads = [upload for upload in found.entry.uploads if upload not in taken]
        self.owned = [f for f in (*self.owned, *self._parts.values()) if f.entry.uploads]
        return takers

    def _teams(self, students: Iterable[Student]) -> set[Student]:
        return {member for student in students for member in self.roster.team_of(student)}

    def _give(self, found: Ownership, students: list[Student]) -> None:
        """Makes an entry theirs. Its owner keeps it only if it is a group's or a partner's."""
        teams = self._teams(students)
        staying = [student for student in found.sure if student in teams or found.is_groups]
        for loser in (student for student in found.sure if student not in staying):
            self.of[loser].remarks.append(
                f"The overrides give {found.entry.title} to {students[0].label}. If it is "
                "theirs as well, give them such a row too."
            )
        have_it = set(staying) if found.is_groups else self._teams(staying)
        found.sure = staying + [student for student in students if student not in have_it]
        found.possible = [s for s in found.possible if found.is_groups and s not in students]
        found.namesakes, found.remark = [], found.remark * bool(found.possible)
        found.entry.uploads = [replace(u, is_vouched_for=True) for u in found.entry.uploads]

    def _share_out(self, found: Ownership) -> None:
        title = found.entry.title
        for student in found.sure:
            share = self.of[student]
            (share.of_group if found.is_groups else share.own).append(found)
            if found.remark and not found.possible:
                share.remarks.append(f"{title} is taken as theirs, though {found.remark}.")
        for student in found.possible:
            self.of[student].possible.append(found)
        for student in found.namesakes:
            self.of[student].remarks.append(f"{title} has their name, but {found.remark}.")

    def of_team(self, student: Student) -> Share:
        """What is said of the student counts before what is said of a partner."""
        shares = [self.of[member] for member in self.roster.team_of(student)]
        own = dict.fromkeys(found for share in shares for found in share.own)
        of_group = dict.fromkeys(found for share in shares for found in share.of_group)
        possible = dict.fromkeys(found for share in shares for found in share.possible)
        return Share(
            list(own),
            [found for found in of_group if student not in found.possible],
            [found for found in possible if student not in found.sure],
        )
