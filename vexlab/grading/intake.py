"""Gives each student what a download has for them.

The rule: everything that was handed in is either used or reported. Nothing is decided here that
could be read in two ways. Each way becomes a claim, and scoring.py compares their grades.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce

from vexlab.course.course import Assignment
from vexlab.grading import attempts
from vexlab.grading.attempts import Attempt
from vexlab.grading.downloads import Entry
from vexlab.grading.handins import Address, Claim, Handin
from vexlab.grading.named_files import Finder, path_of
from vexlab.grading.overrides import NamedFile, Override
from vexlab.grading.owners import Ownership
from vexlab.grading.roster import Roster, Student
from vexlab.grading.timing import Timing
from vexlab.grading.uploads import Origin, Upload

FEEDBACK = "feedback.txt"


def _is_whole(named: NamedFile, entry: Entry) -> bool:
    return not named.task and str(path_of(named)) in (entry.name, entry.title)


def _touches(named: NamedFile, upload: Upload) -> bool:
    return upload.path.is_relative_to(path_of(named)) or path_of(named).is_relative_to(upload.path)


def _titles(owned: Iterable[Ownership]) -> list[str]:
    return [found.entry.title for found in owned]


@dataclass
class _Share:
    """The entries that have to do with one student."""

    own: list[Ownership] = field(default_factory=list)
    of_group: list[Ownership] = field(default_factory=list)
    possible: list[Ownership] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)


def _address(student: Student, owned: Iterable[Ownership]) -> Address | None:
    for found in (found for found in owned if student in found.addressees):
        upload = max(found.entry.uploads, key=lambda upload: upload.order)
        if upload.origin is Origin.CANVAS and upload.order:
            return Address(Origin.CANVAS, upload.prefix + FEEDBACK)
        if upload.origin is Origin.MOODLE and found.entry.number:
            separator = "/" if len(upload.path.parts) > 1 else ""
            return Address(Origin.MOODLE, upload.prefix + separator + FEEDBACK)
    return None


class Intake:
    def __init__(
        self,
        owned: list[Ownership],
        roster: Roster,
        timings: Mapping[str, Timing],
        decided: Mapping[str, Override],
        finder: Finder,
        assignment: Assignment,
    ) -> None:
        self.owned, self._roster, self._timings = owned, roster, timings
        self._decided, self._finder, self._assignment = decided, finder, assignment
        self._shares: dict[Student, _Share] = defaultdict(_Share)
        self._found: dict[frozenset[Ownership], Attempt] = {}
        self._parts: dict[str, Ownership] = {}
        self._has_groups = any(found.is_groups for found in owned)
        self._assign()
        for found in self.owned:
            self._share_out(found)

    def _assign(self) -> None:
        """Gives each entry that the overrides name to those students, and to no one else."""
        by_label = {
            label: found
            for found in self.owned
            for label in (found.entry.name, *found.entry.labels)
        }
        takers: dict[Ownership, list[Student]] = defaultdict(list)
        for student in self._roster.students:
            for named in self._decided.get(student.id, Override()).files:
                if found := by_label.get(next(iter(path_of(named).parts), "")):
                    takers[self._part_of(found, named, student)].append(student)
        taken = {upload for part in self._parts.values() for upload in part.entry.uploads}
        for found in self.owned if taken else ():
            found.entry.uploads = [upload for upload in found.entry.uploads if upload not in taken]
        self.owned = [
            found for found in (*self.owned, *self._parts.values()) if found.entry.uploads
        ]
        for found, named_for in takers.items():
            students = list(dict.fromkeys(named_for))
            teams = {member for student in students for member in self._roster.team_of(student)}
            staying = [s for s in found.sure if s in teams or found.is_groups]
            for loser in (student for student in found.sure if student not in staying):
                self._shares[loser].remarks.append(
                    f"The overrides give {found.entry.title} to {students[0].label}. If it is "
                    "theirs as well, give them such a row too."
                )
            is_a_partners = bool(staying) and not found.is_groups
            partners = (
                {m for s in staying for m in self._roster.team_of(s)} if is_a_partners else ()
            )
            found.sure = staying + [s for s in students if s not in staying and s not in partners]
            found.possible = [s for s in found.possible if found.is_groups and s not in students]
            found.namesakes, found.remark = [], found.remark * bool(found.possible)

    def _part_of(self, found: Ownership, named: NamedFile, student: Student) -> Ownership:
        """A plain folder may hold several people's work, so only the named part changes hands."""
        entry = found.entry
        part = [upload for upload in entry.uploads if _touches(named, upload)]
        if entry.origin is not Origin.OWN or student in found.sure or part == entry.uploads:
            return found
        name = str(path_of(named))
        if name not in self._parts:
            self._parts[name] = Ownership(Entry(name, Origin.OWN, name, uploads=part))
        return self._parts[name]

    def _share_out(self, found: Ownership) -> None:
        title = found.entry.title
        for student in found.sure:
            share = self._shares[student]
            (share.of_group if found.is_groups else share.own).append(found)
            if found.remark and not found.possible:
                share.remarks.append(f"{title} is taken as theirs, though {found.remark}.")
        for student in found.possible:
            self._shares[student].possible.append(found)
        for student in found.namesakes:
            self._shares[student].remarks.append(f"{title} has their name, but {found.remark}.")

    def _uploads(self, owned: Iterable[Ownership]) -> list[Upload]:
        """Puts Moodle's entries in the order of the worksheet's times, since they have none."""
        uploads = []
        for found in owned:
            timings = (self._timings[student.id] for student in found.sure if not found.is_groups)
            times = [timing.submitted.latest.timestamp() for timing in timings if timing.submitted]
            is_moodles = found.entry.origin is Origin.MOODLE and times
            uploads += [
                replace(u, order=times[0]) if is_moodles else u for u in found.entry.uploads
            ]
        return uploads

    def _attempt(self, owned: Sequence[Ownership]) -> Attempt:
        """A group's members have the same entries, which are read once."""
        key = frozenset(owned)
        if key not in self._found:
            finder = self._finder
            self._found[key] = attempts.find(self._uploads(owned), finder.handed_out, finder.keep)
        return self._found[key]

    def _timing(self, student: Student, owned: Sequence[Ownership]) -> Timing:
        shared, own = self.timings_of(student)
        is_alone = all(found.sure == [student] and not found.is_groups for found in owned)
        return own if is_alone and own.submitted else shared

    def _claim(
        self, student: Student, base: list[Ownership], chosen: list[Ownership], description: str
    ) -> Claim:
        """Reads a student's entries as it would if the overrides named those in `chosen`."""
        owned = base + [found for found in chosen if found not in base]
        attempt = self._attempt(owned) if owned else None
        if attempt and chosen and len(chosen) < len(owned):
            attempt = attempt.under(self._attempt(chosen))
        labels = [label for found in chosen or base for label in found.entry.labels]
        return Claim(attempt, self._timing(student, owned), description, _titles(chosen), labels)

    def _team_entries(self, student: Student, kind: str) -> list[Ownership]:
        shares = (self._shares[member] for member in self._roster.team_of(student))
        entries = dict.fromkeys(found for share in shares for found in getattr(share, kind))
        # What is said of the student counts before what is said of a partner.
        other = "sure" if kind == "possible" else "possible"
        return [found for found in entries if student not in getattr(found, other)]

    def _is_together(self, student: Student) -> bool:
        """The course's groups may not hold for this lab, if several members each handed in."""
        handing_in = [s for s in self._roster.team_of(student) if self._shares[s].own]
        is_certain = self._assignment.names_its_groups or self._team_entries(student, "of_group")
        return bool(is_certain) or len(handing_in) < 2

    def _named_files(self, student: Student) -> list[NamedFile]:
        """A partner's rows choose for the group, unless the student has rows of their own."""
        own = self._decided.get(student.id, Override()).files
        if own or not self._is_together(student):
            return own
        rows = (self._decided.get(s.id, Override()).files for s in self._roster.team_of(student))
        return list(dict.fromkeys(named for files in rows for named in files))

    def _claims(self, handin: Handin, names: list[NamedFile]) -> list[Ownership]:
        """Fills in the claims, and gives the entries that they draw on."""
        student = handin.student
        team = [*self._team_entries(student, "own"), *self._team_entries(student, "of_group")]
        named = [f for f in team if any(_touches(n, u) for n in names for u in f.entry.uploads)]
        whole = [found for found in team if any(_is_whole(name, found.entry) for name in names)]
        own = self._shares[student].own
        base = team if self._is_together(student) else own + [f for f in named if f not in own]
        if any(not name.task for name in names):
            handin.claims = [self._claim(student, base, whole, "the earlier work counts")]
            return base + whole

        possible = self._team_entries(student, "possible")
        partners = [found for found in team if found not in base]
        if base or not partners:
            alone = f"only {', '.join(_titles(base))} is theirs" if base else "nothing is theirs"
            handin.claims = [self._claim(student, base, base, alone)]
        for found in (*partners, *possible):
            handin.claims.append(self._claim(student, base, [found], f"{found.entry.title} counts"))
        questions = [f"{f.entry.title} may be theirs: {f.remark}." for f in possible]
        if partners:
            questions.append(
                f"Several members of {student.group} handed in. If this lab is done alone, or in "
                f"groups, set `groups` to false or true under [labs.{self._assignment.lab.name}]."
            )
        handin.question, handin.is_ambiguous = " ".join(questions), bool(possible)
        return [*base, *partners, *possible]

    def _remark_on_partners(self, handin: Handin, owned: Sequence[Ownership]) -> None:
        student, attempt = handin.student, handin.claims[0].attempt
        used = {version.upload for version in attempt.likeliest().values()} if attempt else set()
        own = _titles(self._shares[student].own)
        for found in (found for found in owned if student not in found.sure and found.sure):
            if any(str(upload.path) in used for upload in found.entry.uploads):
                instead = f", in place of their own {', '.join(own)}" * bool(own)
                handin.remarks.append(
                    f"As a member of {student.group}, they get the work that "
                    f"{found.sure[0].label} handed in{instead}."
                )

    def _moodle_address(self, student: Student) -> Address | None:
        """In a group assignment Moodle would read a participant's number as a group's."""
        if not student.participant or self._has_groups:
            return None
        name = student.name.replace("_", " ").replace("/", " ")
        folder = f"{name}_{student.participant}_assignsubmission_file"
        return Address(Origin.MOODLE, f"{folder}/{FEEDBACK}")

    def has_entries_for(self, student: Student) -> bool:
        return any(self._team_entries(student, kind) for kind in ("own", "of_group", "possible"))

    def has_own_entries(self, student: Student) -> bool:
        """Tells whether the download surely has work that takes the place of any earlier."""
        is_shared = self._assignment.names_its_groups and self._team_entries(student, "own")
        own = self._shares[student].own
        return bool(own or is_shared or self._team_entries(student, "of_group"))

    def timings_of(self, student: Student) -> list[Timing]:
        """Gives what the roster says of a student's group, and of them alone."""
        own = self._timings[student.id]
        partners = [self._timings[s.id] for s in self._roster.team_of(student) if s != student]
        return [own.shared_with(partners), own]

    def handin(self, student: Student, past: Handin | None) -> Handin:
        """The seeds are left to the caller."""
        handin = Handin(student, {}, [], override=self._decided.get(student.id, Override()))
        handin.remarks += self._shares[student].remarks
        names = self._named_files(student)
        owned = self._claims(handin, names)
        handin.address = _address(student, owned) or self._moodle_address(student)

        parts = [name for name in names if not any(_is_whole(name, f.entry) for f in owned)]
        choose(handin, self._finder.chosen(parts, self._uploads(owned), past))
        handin.override = replace(handin.override, files=names)
        self._remark_on_partners(handin, owned)
        return handin


def choose(handin: Handin, chosen: list[Attempt]) -> None:
    """Lays the files that the overrides name over each claim."""
    for claim in handin.claims if chosen else ():
        claim.attempt = reduce(Attempt.under, chosen, claim.attempt or Attempt())
