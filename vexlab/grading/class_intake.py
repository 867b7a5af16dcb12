"""Takes in a whole class: what this download has, and what earlier runs had of the others."""

from dataclasses import replace

from vexlab.grading import downloads, overrides, owners, past_runs
from vexlab.grading import roster as rosters
from vexlab.grading.attempts import Keep
from vexlab.grading.handed_out import HandedOut
from vexlab.grading.handins import Handin
from vexlab.grading.intake import Intake
from vexlab.grading.named_files import Finder
from vexlab.grading.overrides import Override, Overrides
from vexlab.grading.roster import Roster, Student
from vexlab.grading.tables import Tables
from vexlab.grading.uploads import Upload


class ClassIntake:
    """A run is partial if its download lacks work that an earlier one had."""

    def __init__(
        self,
        tables: Tables,
        uploads: list[Upload],
        past: list[Handin],
        handed_out: HandedOut,
        keep: Keep,
        points: float,
    ) -> None:
        self._tables = tables
        self._known, unlisted = past_runs.by_student(past, tables.roster)
        # A group, or a row of the overrides, may name someone whom a straggler's roster lacks.
        others = [handin.student for handin in unlisted]
        grouped = rosters.in_groups(tables.roster, others, tables.assignment, tables.course)
        owned, self._roster = owners.sort_out(downloads.entries_of(uploads), grouped)
        self.overrides = Overrides([tables.course.folder])
        if tables.overrides:
            everyone = Roster([*self._roster.students, *others])
            self.overrides = overrides.read(
                tables.overrides, tables.course, tables.assignment, everyone, points
            )
        self._known = {who: self._undisputed(who, old) for who, old in self._known.items()}
        self._finder = Finder(handed_out, keep, self.overrides.folders)
        self._intake = Intake(
            owned, self._roster, tables.timings, self.overrides.of, self._finder, tables.assignment
        )
        self.owned = self._intake.owned
        self.present = {label for found in self.owned for label in found.entry.labels}
        claimed = {label for found in self.owned if found.sure for label in found.entry.labels}
        unlisted = [handin for handin in unlisted if claimed.isdisjoint(handin.labels)]
        missing = [self._known[s.id] for s in self._roster.students if self._is_missing(s)]
        self.is_partial = not self.present or any(h.labels for h in (*missing, *unlisted))

        # The notes on each student who is carried over, by ID.
        self.kept: dict[str, list[str]] = {}
        self.handins = [self._handin(student) for student in self._roster.students]
        self.handins += [
            self._keep(handin, None)
            for handin in unlisted
            if self.is_partial or handin.student.id in self.overrides.of
        ]
        self.roster = Roster(handin.student for handin in self.handins)
        self._complete(handed_out)

    def _undisputed(self, student: str, past: Handin) -> Handin:
        if not past.is_ambiguous:
            return past
        named = {who: {n.name for n in one.files} for who, one in self.overrides.of.items()}
        own = named.pop(student, set())
        return past_runs.without_claims_on(past, set().union(*named.values()) - own)

    def _is_missing(self, student: Student) -> bool:
        past = self._known.get(student.id)
        is_here = past is None or self._intake.has_entries_for(student)
        return not is_here and past is not None and self.present.isdisjoint(past.labels)

    def _override_for(self, past: Handin, student: Student) -> Override:
        """Deleting a row withdraws it. Grading with another file, or with none, does not."""
        path = self._tables.overrides
        is_same_file = path is not None and past.override.source == path.name
        return self.overrides.of.get(student.id, Override() if is_same_file else past.override)

    def _keep(self, past: Handin, listed: Student | None) -> Handin:
        student = listed or past.student
        override = self._override_for(past, student)
        timings = self._intake.timings_of(listed) if listed else []
        handin = replace(past_runs.kept(past, timings, override, self._finder), student=student)
        notes = self.kept[student.id] = ["They are not in this roster."] * (listed is None)
        is_unread = override is past.override and override != Override()
        if is_unread or any(named not in override.files for named in past.override.files):
            notes.append("An override of an earlier run still counts for them.")
        return handin

    def _handin(self, student: Student) -> Handin:
        past = self._known.get(student.id)
        if past and self.is_partial and self._is_missing(student):
            is_by_hand = past.attempts() or past.override != Override()
            if past.labels or (is_by_hand and self._override_for(past, student) is past.override):
                return self._keep(past, student)
        handin = self._intake.handin(student, past)
        if past and past.labels:
            past_runs.join(handin, past, self.present, self._intake.has_own_entries(student))
        return handin

    def _complete(self, handed_out: HandedOut) -> None:
        key = self._tables.course.key(handed_out.lab.name)
        excused = self._tables.gradebook.excused(self.roster)
        for handin in self.handins:
            student, tasks = handin.student, handed_out.lab.tasks
            seeds = {task.name: list(key.seeds(student.seed_name, task.name)) for task in tasks}
            handin.seeds = seeds | handin.seeds
            handin.is_excused = excused.get(
                student.id, self._known.get(student.id, handin).is_excused
            )
