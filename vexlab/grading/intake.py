"""Reads one student's share of the entries.

The rule: everything that was handed in is either used or reported. Nothing is decided here that
could be read in two ways. Each way becomes a claim, and marking.py compares their grades.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce

from vexlab.course.course import Assignment
from vexlab.grading import file_search, named_files
from vexlab.grading.attempts import Attempt
from vexlab.grading.downloads import Entry
from vexlab.grading.handins import Address, Claim, Handin
from vexlab.grading.named_files import Finder, path_of, touches
from vexlab.grading.overrides import NamedFile, Override
from vexlab.grading.owners import Ownership
from vexlab.grading.roster import Student
from vexlab.grading.shares import Shares
from vexlab.grading.timing import Timing
from vexlab.grading.uploads import Origin, Upload

FEEDBACK = "feedback.txt"


def _is_whole(named: NamedFile, entry: Entry) -> bool:
    return not named.task and str(path_of(named)) in (entry.name, entry.title)


def _titles(owned: Iterable[Ownership]) -> list[str]:
    return list(dict.fromkeys(found.entry.title for found in owned))


class Intake:
    def __init__(
        self,
        shares: Shares,
        timings: Mapping[str, Timing],
        decided: Mapping[str, Override],
        finder: Finder,
        assignment: Assignment,
    ) -> None:
        self._shares, self._team_of, self._timings = shares, shares.roster.team_of, timings
        self._decided, self._finder, self._assignment = decided, finder, assignment
        self._found: dict[frozenset[Ownership], Attempt] = {}
        self._has_groups = any(found.is_groups for found in shares.owned)

    def _uploads(self, owned: Iterable[Ownership]) -> Iterator[Upload]:
        """Puts Moodle's entries in the order of the worksheet's times, since they have none."""
        for found in owned:
            is_dated = found.entry.origin is Origin.MOODLE and found.sure and not found.is_groups
            when = self._timings[found.sure[0].id].submitted if is_dated else None
            for upload in found.entry.uploads:
                yield replace(upload, order=when.latest.timestamp()) if when else upload

    def _attempt(self, owned: Sequence[Ownership]) -> Attempt:
        """A group's members have the same entries, which are read once."""
        key, finder = frozenset(owned), self._finder
        if key not in self._found:
            self._found[key] = file_search.find(
                self._uploads(owned), finder.handed_out, finder.keep
            )
        return self._found[key]

    def _timing(self, student: Student, owned: Sequence[Ownership]) -> Timing:
        own = self._timings[student.id]
        is_alone = all(found.sure == [student] and not found.is_groups for found in owned)
        partners = [self._timings[s.id] for s in self._team_of(student) if s != student]
        return own if is_alone and own.submitted else own.shared_with(partners)

    def _claim(
        self, student: Student, base: list[Ownership], chosen: list[Ownership], description: str
    ) -> Claim:
        """Reads a student's entries as it would if the overrides named those in `chosen`."""
        owned = base + [found for found in chosen if found not in base]
        attempt = self._attempt(owned) if owned else None
        if attempt and chosen and len(chosen) < len(owned):
            attempt = attempt.under(self._attempt(chosen))
        return Claim(attempt, self._timing(student, owned), description, _titles(chosen))

    def _is_together(self, student: Student) -> bool:
        """The course's groups may not hold for this lab, if several members each handed in."""
        handing_in = [member for member in self._team_of(student) if self._shares.of[member].own]
        is_certain = self._assignment.names_its_groups or self._shares.of_team(student).of_group
        return bool(is_certain) or len(handing_in) < 2

    def _named_files(self, student: Student) -> list[NamedFile]:
        """A partner's rows choose for the group, unless the student has rows of their own."""
        own = self._decided[student.id].files
        if own or not self._is_together(student):
            return own
        rows = (self._decided[member.id].files for member in self._team_of(student))
        return list(dict.fromkeys(named for files in rows for named in files))

    def _named_whole(self, names: list[NamedFile], team: list[Ownership]) -> Iterator[Ownership]:
        for named, found in ((n, f) for n in names for f in team if _is_whole(n, f.entry)):
            if any(upload.is_archive for upload in found.entry.uploads):
                named_files.require_work(named, self._attempt([found]))
            yield found

    def _add_claims(self, handin: Handin) -> list[Ownership]:
        """Fills in the claims, and gives the entries that they draw on."""
        student, names = handin.student, handin.files
        share, own = self._shares.of_team(student), self._shares.of[student].own
        team = [*share.own, *share.of_group]
        whole = list(dict.fromkeys(self._named_whole(names, team)))
        named = [f for f in team if any(touches(n, u) for n in names for u in f.entry.uploads)]
        base = team if self._is_together(student) else own + [f for f in named if f not in own]
        if any(not name.task for name in names):
            handin.claims = [self._claim(student, base, whole, "")]
            return list(dict.fromkeys([*base, *whole]))

        partners = [found for found in team if found not in base]
        if base or not partners:
            alone = f"only {', '.join(_titles(base))} is theirs" if base else "nothing is theirs"
            handin.claims = [self._claim(student, base, base, alone)]
        for found in (*partners, *share.possible):
            handin.claims.append(self._claim(student, base, [found], f"{found.entry.title} counts"))
        questions = [f"{f.entry.title} may be theirs: {f.remark}." for f in share.possible]
        if partners:
            questions.append(
                f"Several members of {student.group} handed in. If this lab is done alone, or in "
                f"groups, set `groups` to false or true under [labs.{self._assignment.lab.name}]."
            )
        handin.question, handin.is_ambiguous = " ".join(questions), bool(share.possible)
        return [*base, *partners, *share.possible]

    def _remarks_on_partners(self, handin: Handin, owned: Sequence[Ownership]) -> Iterator[str]:
        student, attempt = handin.student, handin.claims[0].attempt
        used = {version.upload for version in attempt.likeliest().values()} if attempt else set()
        own = _titles(self._shares.of[student].own)
        for found in (found for found in owned if student not in found.sure and found.sure):
            if any(str(upload.path) in used for upload in found.entry.uploads):
                instead = f", in place of their own {', '.join(own)}" * bool(own)
                yield (
                    f"As a member of {student.group}, they get the work that "
                    f"{found.sure[0].label} handed in{instead}."
                )

    def _remarks_on_age(self, handin: Handin, owned: Sequence[Ownership]) -> Iterator[str]:
        runs = {str(upload.path): upload.run for found in owned for upload in found.entry.uploads}
        attempt, newest = handin.claims[0].attempt, max(runs.values(), default=0)
        for version in attempt.likeliest().values() if attempt and not handin.question else ():
            if runs.get(version.upload, newest) < newest and not version.is_chosen:
                yield f"{version.path} is from an earlier download than their last upload."

    def _address(self, student: Student, owned: Iterable[Ownership]) -> Address | None:
        uploads = (u for found in owned if student in found.addressees for u in found.entry.uploads)
        for upload in sorted(uploads, key=lambda upload: (upload.run, upload.order), reverse=True):
            if upload.origin is Origin.CANVAS and upload.order:
                return Address(Origin.CANVAS, upload.prefix + FEEDBACK)
            if upload.origin is Origin.MOODLE and upload.entry[-1].isdigit():
                separator = "/" if len(upload.path.parts) > 1 else ""
                return Address(Origin.MOODLE, upload.prefix + separator + FEEDBACK)
        # In a group assignment, Moodle would read a participant's number as a group's.
        if not student.participant or self._has_groups:
            return None
        name = student.name.replace("_", " ").replace("/", " ")
        return Address(
            Origin.MOODLE, f"{name}_{student.participant}_assignsubmission_file/{FEEDBACK}"
        )

    def handin(self, student: Student) -> Handin:
        handin = Handin(student, self._decided[student.id], self._named_files(student))
        owned = self._add_claims(handin)
        parts = [name for name in handin.files if not any(_is_whole(name, f.entry) for f in owned)]
        chosen = self._finder.chosen(parts, list(self._uploads(owned)))
        for claim in handin.claims if chosen else ():
            claim.attempt = reduce(Attempt.under, chosen, claim.attempt or Attempt())
        handin.address = self._address(student, owned)
        handin.remarks = [
            *self._shares.of[student].remarks,
            *self._remarks_on_partners(handin, owned),
            *self._remarks_on_age(handin, owned),
        ]
        return handin
