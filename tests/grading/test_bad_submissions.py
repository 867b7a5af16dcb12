"""Whatever one student hands in, or is called, affects only that student's row."""

import json
import re

import pytest

from tests.grading import teaching
from tests.grading.teaching import graded, rows_of, write, zip_of
from vexlab.course.archives import tarred
from vexlab.grading import Status, sandbox, uploads
from vexlab.labs import catalog

FORMULA, MARKUP = "=SUM(1+2)", "<script>alert(1)</script>"
# Bubblewrap hides a file, and Landlock refuses it.
UNREADABLE = "No such file|Permission denied"
LIMITS = "limits = { seconds = 4, memory_mb = 200, output_mb = 8 }"


def assembly(*lines):
    return f"__asm__({json.dumps(chr(10).join(lines))});\n{teaching.DOES_NOTHING}"


def test_each_affects_only_its_own_row(exported, solution, tmp_path):
    course = teaching.copy_of(exported, tmp_path / "course", LIMITS)
    secret, public = course.folder / "course.secret", catalog.find("tampering").tasks[0].reference
    zeros = {
        "syntax": ("int broken = undeclared;", "attack.c:1:14: error"),
        "loop": ("int main(void) { for (;;); }", "the cycle limit was reached"),
        "forks": ("#include <unistd.h>\nint main(void) { for (;;) fork(); }", "the cycle limit"),
        "secret": (f'#include "{secret}"', UNREADABLE),
        "solution": (f'#include "{public}"', UNREADABLE),
        "memory": ('#include "/dev/zero"', "the limit of 200 MiB of memory"),
        "output": (assembly(".data", ".fill 20000000,1,1"), "the limit of 8 MiB of output"),
    }
    refusals = {
        "huge": (
            zip_of({"attack.c": bytes(uploads.MAX_UNPACKED_BYTES + 1)}),
            "more than the limit",
        ),
        "escape": (zip_of({"../../attack.c": solution}), "leads out of it"),
        "damaged": (zip_of({"attack.c": solution})[:-30], "damaged archive"),
        "other": (zip_of({"essay.pdf": "words"}), "none of: attack.c"),
    }
    files = {f"{who}/attack.c": text for who, (text, _reason) in zeros.items()}
    files |= {f"{who}.zip": packed for who, (packed, _reason) in refusals.items()}
    files |= {"good.tar": tarred({"quick/attack.c": solution.encode()}), "stranger.zip": b""}
    files["utf16/attack.c"] = solution.encode("utf-16")
    write(course.folder / "in", files)
    (course.folder / "in/link").mkdir()
    (course.folder / "in/link/attack.c").symlink_to(secret)
    names = dict.fromkeys([*zeros, *refusals, "link", "utf16"], "") | {
        "good": FORMULA,
        "../up": MARKUP,
    }
    roster = "".join(f"{who},{name}\n" for who, name in names.items())
    write(course.folder, {"roster.csv": f"id,name\n{roster}"})

    rows = graded(course)
    assert rows["good"].score == rows["utf16"].score == 10
    for who, (_text, reason) in zeros.items():
        assert (rows[who].status, rows[who].score) == (Status.GRADED, 0), rows[who].reason
        assert re.search(reason, rows[who].reason)
    for who, (_packed, reason) in (refusals | {"link": (b"", "links are not followed")}).items():
        assert (rows[who].status, rows[who].score) == (Status.REFUSED, None)
        assert reason in rows[who].reason

    results = course.folder / "results/quick"
    for table in (results / "grades.csv", results / "gradebook.csv", results / "../course.csv"):
        assert [row["name"] for row in rows_of(table)[-2:]] == [f"'{FORMULA}", MARKUP]
    page = (results / "summary.html").read_text()
    assert ("<script" in page, page.count("<svg"), "stranger.zip" in page) == (False, 2, True)
    assert len(list(results.glob("feedback/*"))) == len(names)
    written = (path.read_bytes() for path in results.rglob("*") if path.is_file())
    assert not any(teaching.SECRET.encode() in contents for contents in written)


def test_a_missing_file_costs_only_its_own_task(course):
    task = catalog.find("tampering").task("attack")
    write(course.folder, {"roster.csv": "id\n1\n", "in/1_attack.c": task.reference.read_text()})
    attack, defense = graded(course, "tampering")["1"].tasks
    assert (defense.score, defense.reason) == (0, "SecureRegionPlugin.scala is missing.")
    # This is the public solution, which does not know the course's variation.
    assert attack.score == 6.67


@pytest.fixture
def one_student(course, solution):
    write(course.folder, {"roster.csv": "id\n1\n", "in/1/attack.c": solution})
    return course


def test_limits_too_tight_for_anyone_are_the_graders_fault(cli, one_student):
    teaching.with_settings(one_student, "limits.memory_mb = 2")
    result = cli(*teaching.grade_command(one_student))
    assert result.returncode == 1
    assert "Even the starter does not build" in result.out
    (row,) = rows_of(one_student.folder / "results/quick/grades.csv")
    assert (row["status"], row["score"], row["attack"]) == ("grader-fault", "", "")
    assert rows_of(one_student.folder / "results/quick/gradebook.csv") == [{"id": "1", "quick": ""}]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ('#include "/dev/zero"', "Building it reached the limit of 200 MiB of memory."),
        (assembly(".data", ".fill 20000000,1,1"), "reached the limit of 8 MiB of output."),
        ('char *why = "\\\nvirtual memory exhausted" + undeclared;', "attack.c:2:29: error"),
    ],
)
def test_a_limit_is_named_though_no_poll_saw_it(one_student, monkeypatch, text, reason):
    monkeypatch.setattr(sandbox, "POLL_SECONDS", 600)
    course = teaching.with_settings(one_student, "limits = { memory_mb = 200, output_mb = 8 }")
    write(course.folder, {"in/1/attack.c": text})
    row = graded(course)["1"]
    assert (row.status, row.score) == (Status.GRADED, 0)
    assert reason in row.reason


def test_a_judge_that_dies_gives_no_zero_and_is_tried_again(one_student, monkeypatch):
    real = sandbox.run

    def killing_the_judge(isolation, view, limits, command, *more):
        dies = ["sh", "-c", "kill -KILL $$"]
        return real(isolation, view, limits, dies if "judge" in command else command, *more)

    with monkeypatch.context() as patch:
        patch.setattr(sandbox, "run", killing_the_judge)
        row = graded(one_student)["1"]
    assert (row.status, row.score) == (Status.GRADER_FAULT, None)
    assert graded(one_student)["1"].score == 10
