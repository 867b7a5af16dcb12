"""Times all of grading but the jobs, for a class and for one ten times as large.

python -m tests.grading.scale
"""

import random
import statistics
import tempfile
import time
from datetime import timedelta
from pathlib import Path

from tests.grading.finished import LAB, STARTERS, Term, as_csv, work
from tests.grading.invented_classes import DEADLINE
from tests.grading.teaching import write, zip_of
from vexlab.labs import answers

SIZES, ROUNDS = (150, 1500), 3


def _code(rng, task):
    """A third of the class converges on the reference solution, and the rest write their own."""
    words = ("peek", "poke", "say", "command", "token_get", "token_set")
    count, start = (
        (1, task.reference.read_text()) if rng.random() < 1 / 3 else (12, STARTERS[task.file])
    )
    calls = (
        f"\t{rng.choice(words)}(x {rng.choice('+-*&|')} {rng.randrange(99)}, y);\n"
        for _ in range(count)
    )
    return work(task.name, rng.choice([3, 10]), f"{start}void mine(void)\n{{\n{''.join(calls)}}}\n")


def _answers(rng):
    words = LAB.handout.split()
    sections = answers.template(LAB).split("## Question")
    return "## Question".join(
        f"{part}{' '.join(rng.choices(words, k=40))}\n\n" for part in sections
    )


def invent(folder, size):
    """Writes a Moodle download and its worksheet. One student in twenty copies another."""
    rng, download, files = random.Random(size), {}, {}
    rows = [["Identifier", "Full name", "ID number", "Grade", "Maximum Grade"]]
    rows[0] += ["Last modified (submission)", "Feedback comments"]
    for number in range(size):
        if number % 20 != 19:
            files = {task.file: _code(rng, task) for task in LAB.tasks} | {
                "answers.md": _answers(rng)
            }
        name, time = (
            f"Given{number} Family{number}",
            DEADLINE + timedelta(minutes=rng.randint(-9000, 900)),
        )
        download[f"{name}_{number}_assignsubmission_file/lab.zip"] = zip_of(files)
        rows.append(
            [
                f"Participant {number}",
                name,
                10_000 + number,
                "",
                100,
                f"{time:%A, %d %B %Y, %I:%M %p}",
                "",
            ]
        )
    return write(folder, {"download.zip": zip_of(download), "roster.csv": as_csv(rows)})


def seconds_for(size):
    with tempfile.TemporaryDirectory() as place:
        term = Term(invent(Path(place), size))
        start = time.perf_counter()
        rows = term.grade(term.folder / "download.zip")
        seconds = time.perf_counter() - start
        assert sum(row.score is not None for row in rows.values()) == size
        assert sum(found.kind == "identical" for found in term.result.similar) >= size // 20
        return seconds


def measure():
    """Gives each size's median. A first run takes in the imports, which would flatter the ratio."""
    seconds_for(20)
    rounds = [[seconds_for(size) for size in SIZES] for _round in range(ROUNDS)]
    return dict(zip(SIZES, map(statistics.median, zip(*rounds, strict=True)), strict=True))


if __name__ == "__main__":
    small, large = (figures := measure()).values()
    print(*(f"{size} students: {seconds:.1f} s" for size, seconds in figures.items()), sep="\n")
    print(f"ratio: {large / small:.1f}")
