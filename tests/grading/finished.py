"""Grading with jobs that are already finished: a file's first line says what it earns.

All else is real, from the course file, the roster and the download to the files of results.
"""

import csv
import io
import re
from functools import cache

from tests.grading.teaching import new_course, write, zip_of
from vexlab.course import course as courses
from vexlab.grading import downloads, overrides
from vexlab.grading.assessment import Assessment
from vexlab.grading.handed_out import HandedOut
from vexlab.grading.results_folder import ResultsFolder
from vexlab.grading.tables import Tables
from vexlab.labs import catalog
from vexlab.labs.results import Item, TaskResult

LAB = catalog.find("microcontroller")
COURSE = """
timezone = "America/New_York"
late = { percent_per_day = 10, grace_minutes = 15 }
[labs.microcontroller]
deadline = 2027-03-05T23:59:00
"""


@cache
def handed_out(lab=LAB.name):
    return HandedOut(catalog.find(lab))


STARTERS = handed_out().starters


def work(task, score, body=""):
    return f"// {task} earns {score}\n{body}"


def both(attack=10, defense=10):
    return {"attack.c": work("attack", attack), "tokens.c": work("defense", defense)}


def outcome(job, store):
    said = re.match(
        rf"// {job.task} earns ([\d.]+)", store.read(job.sha256).decode(errors="ignore")
    )
    score = float(said[1]) if said else 0
    return TaskResult(job.task, 10, score, [Item("the_case", "step", "do it all", score == 10)])


def as_csv(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


class Term:
    """A course's folder. Each method does what its instructor would."""

    def __init__(self, folder, settings=COURSE):
        self.folder = new_course(folder, settings)
        self.results = folder / "results" / LAB.name
        self.decided = []

    def configure(self, more):
        write(self.folder, {"course.toml": COURSE + more})

    def decide(self, *rows):
        self.decided += rows
        table = [[row.get(name, "") for name in overrides.HEADINGS] for row in self.decided]
        write(self.folder, {"overrides.csv": as_csv([overrides.HEADINGS, *table])})

    def assess(self, source, roster=None, lab=LAB.name, fresh=False, gradebook=None):
        """`source` is a download's files, a folder, or None."""
        write(self.folder, {"roster.csv": roster} if roster else {})
        if isinstance(source, dict):
            source = write(self.folder, {"download.zip": zip_of(source)}) / "download.zip"
        course = courses.load(self.folder / "course.toml")
        tables = Tables(course, course.assignment(lab), self.folder / "roster.csv", gradebook)
        folder = ResultsFolder(course, lab, None)
        with downloads.files_of(source) as uploads, folder.opened():
            assessment = Assessment(tables, uploads, source, handed_out(lab), folder, fresh)
        outcomes = {job: outcome(job, folder.store) for job in assessment.jobs}
        return assessment, assessment.mark(outcomes, "", "")

    def grade(self, *arguments, **options):
        """Gives the rows by ID. `result` has the rest."""
        assessment, self.result = self.assess(*arguments, **options)
        assessment.write(self.result)
        return {row.id: row for row in self.result.students}

    def scores(self, *arguments, **options):
        """Gives each student's score, or else their status."""
        rows = self.grade(*arguments, **options)
        return {who: str(r.status) if r.score is None else r.score for who, r in rows.items()}

    @property
    def notices(self):
        return "\n".join(self.result.notices)
