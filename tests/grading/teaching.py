"""What an instructor and a class do with files, for the tests and for measure.py."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from vexlab.base.paths import cache_root
from vexlab.course import course as courses
from vexlab.course.archives import zipped
from vexlab.grading import grade

ROOT = Path(__file__).parents[2]
# With a fixed secret, the same sources give the same bundle, and the cache serves the next run.
SECRET = "5e" * 16 + "c7" * 16
COURSE = """
name = "Test course"
timezone = "Europe/Berlin"
late = { percent_per_day = 10, grace_minutes = 15 }
labs.tampering = { weight = 3 }
labs.quick = { folder = "quick", deadline = 2027-05-03T23:59:00 }
"""
DOES_NOTHING = "int main(void) { return 0; }\n"


def write(folder, files):
    for name, contents in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_bytes(contents))
    return folder


def new_course(folder, text):
    return write(folder, {"course.toml": text, courses.SECRET_FILE: SECRET})


def copy_of(course, folder, more=""):
    shutil.copytree(course.folder, folder)
    return with_settings(courses.load(folder / "course.toml"), more)


def with_settings(course, more):
    course.path.write_text(COURSE + more)
    return courses.load(course.path)


def graded(course, lab="quick", **options):
    """The rows by ID, for in/ and roster.csv beside the course file."""
    places = {"course": course.path, "roster": course.folder / "roster.csv"}
    result = grade(course.folder / "in", lab=lab, **places, **options)
    return {student.id: student for student in result.students}


def grade_command(course, lab="quick"):
    places = ("--course", course.path, "--roster", course.folder / "roster.csv")
    return ["grade", course.folder / "in", "--lab", lab, *places]


def as_bytes(contents):
    return contents.encode() if isinstance(contents, str) else contents


def zip_of(files):
    return zipped({name: as_bytes(contents) for name, contents in files.items()})


def unzip(archive, folder):
    """With the files' modes, as the hosting systems do."""
    with zipfile.ZipFile(archive) as opened:
        for entry in opened.infolist():
            os.chmod(opened.extract(entry, folder), entry.external_attr >> 16 & 0o777)
    return folder


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def handout_in(bundle):
    with zipfile.ZipFile(bundle) as opened:
        (name,) = (name for name in opened.namelist() if name.endswith("/handout.md"))
        return opened.read(name).decode()


def solved(task, handout):
    """The reference solution. An attack is adapted as the course's handout says."""
    solution = task.reference.read_text()
    if task.kind != "attack":
        return solution
    section = handout.split(f"variation of `{task.file}`")[1].partition("\n## ")[0]
    formula = re.search(r"```c\n(.*)\n```", section)[1]
    value = "lab.challenge.value" if task.judged_attack().target == "linux" else "lab.value"
    use = f"{value} = {formula};"
    if "`volatile`" in section:
        use = f"volatile uint32_t shown = {formula}; (void)shown;"
    asks = not task.judged_attack().has_shortcuts and task.judged_attack().target == "ward"
    briefing = "struct briefing lab; syscall(SYS_lab_briefing, &lab);" * asks
    # The block keeps `v` apart from the solution's own names.
    change = f"{{ {briefing} uint32_t v = {value}; {use} }}"
    start_of_main = r"^int main\(.*\)\n\{(\s*.*get_briefing\(\);)?"
    adapted, count = re.subn(start_of_main, rf"\g<0> {change}", solution, flags=re.M)
    assert count == 1
    return adapted


def environment(**more):
    """In which a bundle's scripts use this Python and this cache, and so need no network."""
    return os.environ | {"VEXLAB_PYTHON": sys.executable, "VEXLAB_CACHE": str(cache_root())} | more


def run(*command, cwd=ROOT, **variables):
    words = list(map(str, command))
    env = environment(**variables)
    return subprocess.run(words, cwd=cwd, env=env, capture_output=True, text=True, check=False)


def gradescope_container(top, course, lab, files):
    """Lays out `top` as Gradescope does /autograder, and gives the entry point."""
    unzip(course.bundle_file(lab).parent / "staff-only/gradescope.zip", top / "source")
    users = {"users": [{"email": "one@example.edu", "id": 1, "name": "Student One"}]}
    write(top, {"submission_metadata.json": json.dumps(users)})
    write(top / "submission", files)
    (top / "results").mkdir()
    return top / "source/run_autograder"
