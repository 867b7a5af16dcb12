"""A class's links: who has one, and the list of them that the staff hand out."""

import re
from pathlib import Path

from vexlab.base.user_files import replace_user_file
from vexlab.course.course import Course
from vexlab.grading import roster as rosters
from vexlab.grading import served, sheets, vocabulary
from vexlab.grading.roster import Roster
from vexlab.web.links import Links, Person

STAFF = Person("staff", "The staff", is_staff=True)
LIST_OF_LINKS = "links.csv"


def roster_and_links(sheet: sheets.Sheet, course: Course) -> tuple[Roster, Links]:
    listed = rosters.students_in(sheet, course)
    roster, emails = rosters.of_class(sheet, listed), {}
    for row, student in listed.items():
        cells = (
            sheet.cell(row, name) for name in (*vocabulary.LOGIN, *vocabulary.OTHER_IDENTITIES)
        )
        emails[student.id] = next((cell for cell in (*cells, student.id) if "@" in cell), "")
    folder = course.folder / served.FOLDER
    folder.mkdir(0o700, exist_ok=True)
    served.prepare(folder)
    people = (Person(one.id, one.name, email=emails[one.id]) for one in roster.students)
    return roster, Links(folder, [STAFF, *people])


def links_as_csv(links: Links, origin: str) -> bytes:
    students = (one for one in links.people if not one.is_staff)
    rows = ((one.id, one.name, one.email, links.link(one, origin)) for one in students)
    return sheets.as_csv([("id", "name", "email", "link"), *rows])


def write_links(course: Course, links: Links, origin: str) -> Path:
    path = course.folder / served.FOLDER / LIST_OF_LINKS
    replace_user_file(path, links_as_csv(links, origin), private=True)
    return path


def last_origin(course: Course) -> str:
    """Reads from the list of links the address under which the course was last served."""
    path = course.folder / served.FOLDER / LIST_OF_LINKS
    found = (
        re.search(rb",(https?://[^/,]+)/join/[\w-]+\s*$", path.read_bytes(), re.M)
        if path.exists()
        else None
    )
    return found[1].decode() if found else ""
