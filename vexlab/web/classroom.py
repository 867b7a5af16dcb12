"""The site of a class. Its labs are the course's bundles, and all work runs in the sandbox."""

import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from vexlab.base import progress
from vexlab.base.errors import LabError
from vexlab.course.course import Course
from vexlab.course.export import frozen_bundle
from vexlab.grading import roster as rosters
from vexlab.grading import served, session, timing
from vexlab.grading.grader import Graded, Work
from vexlab.grading.roster import Student
from vexlab.grading.runners import Runner
from vexlab.grading.served import Receipt
from vexlab.labs.workspace import Workspace
from vexlab.model import editions
from vexlab.web.class_links import roster_and_links
from vexlab.web.deadlines import Deadlines
from vexlab.web.links import Person
from vexlab.web.processes import run_on_terminal
from vexlab.web.site import OnProgress, Site


def _edition_of(person: Person) -> str:
    """An ID may have signs that no edition's name can. The grader knows its key as well."""
    with suppress(LabError):
        return editions.student_id(person.id)
    return rosters.key_of(person.id)


class Classroom(Site):
    is_class = True

    def __init__(self, course: Course, roster: Path, labs: Sequence[str], runner: Runner) -> None:
        self.course, self.title = course, course.name
        self._runner, self.places = runner, runner.places
        sheet = rosters.read_sheet(roster, course)
        everyone, self.links = roster_and_links(sheet, course)
        self.folder = course.folder / served.FOLDER
        timings = timing.read(sheet, rosters.students_in(sheet, course), course)
        self._graders, self._rosters, self._deadlines = {}, {}, {}
        for assignment in map(course.assignment, labs or course.assignments):
            lab, in_groups = assignment.lab, rosters.in_groups(everyone, assignment, course)
            frozen_bundle(course, lab)
            self._graders[lab.name] = session.grader_for(course, lab, roster, serves=True)
            self._rosters[lab.name] = in_groups
            self._deadlines[lab.name] = Deadlines(course, assignment, in_groups, timings)
        self.labs = {name: grader.lab for name, grader in self._graders.items()}
        progress.say(f"work is isolated by {next(iter(self._graders.values())).isolation.name}")
        listed = {served.folder_name_of(one.id) for one in everyone.students}
        if others := sorted({one.name for one in self.folder.glob("work/[!.]*")} - listed):
            progress.say(
                f"the roster has no one for this work in {self.folder}: {', '.join(others)}"
            )

    def build_what_checks_need(self) -> None:
        for grader in self._graders.values():
            for task in grader.lab.tasks:
                try:
                    grader.needs(task.name)
                except LabError as error:
                    progress.say(f"{grader.lab.name} cannot be checked yet. {error}")
        progress.say("every lab is ready to be checked")

    def folder_of(self, person: Person, lab: str) -> Path:
        owner = ".staff" if person.is_staff else served.folder_name_of(person.id)
        return self.folder / "work" / owner / lab

    def workspace(self, person: Person, lab: str) -> Workspace:
        workspace = Workspace.at(
            self.folder_of(person, lab), self.labs[lab], self._graders[lab].tree
        )
        workspace.state.student = workspace.state.student or _edition_of(person)
        return workspace

    def run(self, person: Person, lab: str, work: Work, on_progress: OnProgress) -> Graded | str:
        graded = self._runner.run(self._graders[lab], work, on_progress)
        if not isinstance(graded, str):
            return graded
        # A fault's text has the judge's log, which may name what a student must not see.
        progress.say(f"a check of {lab}'s {work.task} failed, by no fault of the work's. {graded}")
        return "The server could not run this check. Try again, and tell the staff if it goes on."

    def console(
        self,
        person: Person,
        lab: str,
        words: list[str],
        terminal: int,
        on_poll: Callable[[], object],
    ) -> None:
        grader = self._graders[lab]
        if words[0] != "source":
            grader.console(words, terminal, on_poll)
            return
        # This runs nothing of a student's, and may have to fetch Linux. It prints what it finds, so
        # it gets the tree that has no solutions.
        env = os.environ | grader.environment_without_solutions
        run_on_terminal(words, terminal, on_poll, cwd="/", env=env)

    def hand_in(self, person: Person, lab: str, packed: bytes) -> None:
        if person.is_staff:
            raise LabError("The staff's own work is not handed in.", "Check each task instead.")
        served.take(self.folder, lab, person.id, packed)

    def _student(self, person: Person, lab: str) -> Student:
        return self._rosters[lab].with_key(person.id)[0]

    def receipts(self, person: Person, lab: str) -> list[Receipt]:
        if person.is_staff:
            return []
        return served.receipts(self.folder, lab, self._student(person, lab), self._rosters[lab])

    def partners(self, person: Person, lab: str) -> list[str]:
        team = [] if person.is_staff else self._rosters[lab].team_of(self._student(person, lab))
        return [member.name for member in team if member.id != person.id]

    def deadline(self, person: Person, lab: str) -> datetime | None:
        return self._deadlines[lab].of(person)

    def lateness(self, person: Person, lab: str, moment: datetime) -> str:
        return self._deadlines[lab].lateness(person, moment)

    def in_words(self, moment: datetime) -> str:
        return f"{moment.astimezone(self.course.zone):%Y-%m-%d %H:%M %Z}"

    def for_students(self, message: str) -> str:
        return re.sub(rf"{re.escape(str(self.folder))}/(\S*/)?", "", message)
