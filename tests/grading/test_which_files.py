"""Which of a student's files are graded, and that all the others are named."""

import gzip
import io
import os
import zipfile

import pytest

from tests.grading.finished import LAB, STARTERS, both, work
from tests.grading.teaching import write, zip_of
from vexlab.base.errors import LabError
from vexlab.course.archives import tarred
from vexlab.grading import Status, file_search, uploads
from vexlab.labs import submission

ROSTER = "id,name,email\n101,Zoë First,zf@example.edu\n102,Other One,oo@example.edu\n"
MINE, BETTER, TOKENS = work("attack", 7), work("attack", 9), work("defense", 10)
WORKSPACE = {
    "lab/attack.c": MINE,
    "lab/README.md": LAB.handout,
    "lab/microcontroller.zip": zip_of({"attack.c": work("attack", 3)}),
    "__MACOSX/attack.c": BETTER,
}


def in_order(folder, files):
    """Writes a folder whose files came in an hour apart."""
    for order, name in enumerate(files):
        os.utime(write(folder, {name: files[name]}) / name, (2e9, 2e9 + 3600 * order))
    return folder


def on_canvas(files):
    return {f"firstzoe_101_{n}_{name}": text for n, (name, text) in enumerate(files.items(), 50)}


@pytest.mark.parametrize("zipped", [False, True], ids=["folder", "zip"])
@pytest.mark.parametrize(
    "files",
    [
        {"101/attack.c": MINE},
        {"all of them/101/Attack.C": MINE, "all of them/.DS_Store": ""},
        {"spring/section a/101/attack.c": MINE},
        {"zf_attack.c": MINE},
        {"101_20270503_attack.c": MINE},
        {"101_2027_05_attack.c": MINE},
        {"First, Zoe - lab 102.zip": zip_of(WORKSPACE)},
        {"zf@example.edu.tar": tarred({"./attack.c": MINE.encode()})},
        {"101.tar.gz": gzip.compress(tarred({"attack.c": MINE.encode()}))},
        {"0101.zip": zip_of({"lab.zip": zip_of({"attack.c": MINE})})},
        {"firstzoe_101_5_attack-2.c": MINE},
        {"firstzoe_101_5_attack_final.c.txt": MINE},
        {"firstzoë_987654_5_attack.c": MINE},
        {"Zoë First_9_assignsubmission_file_/attack.c": MINE},
        {"Zoë First_9_assignsubmission_file_attack.c": MINE},
    ],
    ids=lambda files: next(iter(files)),
)
def test_the_forms_that_work_comes_in(term, tmp_path, files, zipped):
    source = files if zipped else write(tmp_path / "in", files)
    assert [row.score for row in term.assess(source, ROSTER)[1].students] == [7, None]


@pytest.mark.parametrize(
    ("files", "score", "unused"),
    [
        ({"attack.c": STARTERS["attack.c"], "attack (1).c": MINE}, 7, ["attack.c"]),
        ({"a.zip": zip_of({"attack.c": MINE}), "b.zip": zip_of({"tokens.c": TOKENS})}, 17, []),
        ({"a.zip": zip_of(both(7)), "pictures.zip": zip_of({"a.png": "x"})}, 17, ["a.png"]),
        ({"attack.c": MINE, "attack 2.c": MINE + "// again"}, 7, ["attack.c"]),
        ({"attack.c": MINE, "scratch.c": "int x;", "util.h": "int y;"}, 7, ["scratch.c", "util.h"]),
        ({"attack.c": BETTER, "attack_old.c": MINE}, 9, ["attack_old.c"]),
        ({"attack.c": MINE, "attack-1.c": BETTER}, 9, ["attack.c"]),
        ({"a.zip": zip_of(both()), "b.rar": "?"}, 20, ["b.rar"]),
        ({"a.zip": zip_of({"reuse/attack.c": "x", "mine/lab/attack.c": MINE})}, 7, ["attack.c"]),
        ({"lab.zip": zip_of(WORKSPACE)}, 7, ["microcontroller.zip/attack.c"]),
    ],
)
def test_the_work_is_found_and_the_rest_is_named(term, files, score, unused):
    row = term.assess(on_canvas(files), ROSTER)[1].students[0]
    assert row.score == score
    assert len(row.unused) == len(unused)
    for path, name in zip(sorted(row.unused), unused, strict=True):
        assert path.endswith(name)
        assert path in row.reason


@pytest.mark.parametrize(
    ("files", "scores"),
    [
        ({"attack.c": BETTER, "attack (1).c": MINE}, {7, 9}),
        ({"attack.c": BETTER, "attack-1.c": MINE}, {7, 9}),
        ({"a.zip": zip_of(both(7)), "b.zip": zip_of(both(9))}, {17, 19}),
        ({"a.zip": zip_of({"x/attack.c": MINE, "y/attack.c": BETTER})}, {7, 9}),
        ({"part1.txt": MINE, "tokens.c": TOKENS}, {10, 17}),
        ({"exploit.c": MINE, "tokens.c": TOKENS}, {10, 17}),
        ({"attack.c": STARTERS["attack.c"] + "// Zoë", "main.c": MINE}, {0, 7}),
        ({"attack.c": MINE, "attack.c.bak": BETTER}, {7, 9}),
    ],
)
def test_files_that_earn_different_scores_hold_the_row(term, files, scores):
    row = term.assess(on_canvas(files), ROSTER)[1].students[0]
    (doubt,) = row.doubts
    assert (row.status, row.score, row.tasks[0].score) == (Status.HELD, None, None)
    assert {choice.score for choice in doubt.choices} == scores
    for choice in doubt.choices:
        term.decided.clear()
        term.decide(*choice.overrides)
        assert term.assess(on_canvas(files))[1].students[0].score == choice.score


@pytest.mark.parametrize("name", ["rest.zip", "rest.7z", "tokens.png", "lab.docx"])
def test_what_cannot_be_read_may_hold_the_missing_work(term, name):
    files = on_canvas({"attack.c": work("attack", 10), name: "?"})
    (doubt,) = term.assess(files, ROSTER)[1].students[0].doubts
    assert name in doubt.question
    term.decide(*doubt.choices[0].overrides)
    assert term.assess(files)[1].students[0].score == 10


def test_in_a_plain_folder_the_latest_attempt_counts(term, tmp_path):
    files = {"101/lab.zip": zip_of(both(9, 9)), "101/lab-1.zip": zip_of(both(3, 3))}
    files |= {
        "102/b.zip": zip_of(both(1, 1)),
        "102/a.zip": zip_of(both(2, 2)),
        "102/tokens.c": TOKENS,
    }
    one, two = term.assess(in_order(tmp_path / "in", files), ROSTER)[1].students
    assert (one.score, two.score, two.submission) == (6, 12, "102/tokens.c")
    assert one.unused["101/lab.zip/attack.c"] == "101/lab-1.zip/attack.c came later"


def test_a_later_archive_that_lacks_a_file_holds_the_row(term, tmp_path):
    files = {"101/a.zip": zip_of(both(7)), "101/b.zip": zip_of({"attack.c": BETTER})}
    (doubt,) = term.assess(in_order(tmp_path / "in", files), ROSTER)[1].students[0].doubts
    assert [choice.score for choice in doubt.choices] == [9, 19]


def test_a_name_that_is_utf8_without_its_flag(term, tmp_path):
    packed = zip_of({"ZoXX First.zip": zip_of(both())}).replace(b"XX", "ë".encode())
    source = write(tmp_path, {"in.zip": packed}) / "in.zip"
    assert term.assess(source, ROSTER)[1].students[0].score == 20


def test_too_many_versions_are_not_all_graded(term):
    count = file_search.MAX_VERSIONS + 1
    files = {f"attack {n}.c": MINE + f"// {n}" for n in range(count)}
    assessment, result = term.assess(on_canvas(files), ROSTER)
    assert (len(assessment.jobs), result.students[0].status) == (count - 1, Status.HELD)


@pytest.mark.parametrize(
    ("row", "score"),
    [
        ({"file": "mail/late.zip"}, 19),
        ({"file": "mail/late.zip/attack.c"}, 12),
        ({"file": "mail/loose"}, 13),
        ({"file": "mail/loose/fixed.c", "task": "attack"}, 12),
        ({"file": "inbox/second.zip"}, 8),
    ],
)
def test_an_overrides_file_may_lie_anywhere(term, row, score):
    mail = {"late.zip": zip_of(both(9)), "loose/tokens.c": TOKENS, "loose/fixed.c": "x"}
    write(term.folder / "mail", mail | ({"loose/fixed.c": BETTER} if "task" in row else {}))
    term.decide({"student": "101"} | row)
    files = {"101.zip": zip_of(both(3, 3)), "102.zip": zip_of(both())}
    files |= {"inbox/first.zip": zip_of(both(1, 1)), "inbox/second.zip": zip_of(both(4, 4))}
    result = term.assess(files, ROSTER)[1]
    assert ([one.score for one in result.students], result.unmatched) == ([score, 20], ["inbox"])


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"file": "nowhere.zip"}, "row 2: nowhere.zip is neither in the download"),
        ({"file": "101.zip/other.c"}, "neither in the download"),
        ({"file": "pictures.zip"}, "none of the lab's files"),
        ({"file": "fixed.c"}, "does not say which task"),
        ({"file": "half.zip", "task": "defense"}, "0 files that could be tokens.c"),
    ],
)
def test_an_overrides_file_that_has_no_effect_is_an_error(term, row, message):
    mail = {"pictures.zip": zip_of({"a.png": ""}), "half.zip": zip_of({"attack.c": MINE})}
    write(term.folder, mail | {"fixed.c": MINE})
    term.decide({"student": "101"} | row)
    with pytest.raises(LabError, match=message):
        term.assess({"101.zip": zip_of(both())}, ROSTER)


def test_an_override_vouches_for_a_submission_of_another_lab(term):
    files = {
        "101.zip": submission.pack(submission.Submission("reuse", {"attack.c": MINE.encode()}))
    }
    term.decide({"student": "101", "file": "101.zip"})
    assert term.assess(files, ROSTER)[1].students[0].score == 7


def with_encryption_flag(packed):
    flags = zipfile.ZipFile(io.BytesIO(packed)).start_dir + 8
    return packed[:flags] + b"\x01" + packed[flags + 1 :]


def nested(depth):
    return zip_of({"a.zip": nested(depth - 1)} if depth else {"attack.c": MINE})


@pytest.mark.parametrize(
    ("contents", "reason"),
    [
        (zip_of({"/etc/attack.c": ""}), "leads out of it"),
        (zip_of({"..\\attack.c": ""}), "leads out of it"),
        (zip_of({"attack.c": bytes(2 << 20)}), "the limit of 1 MiB"),
        (zip_of(dict.fromkeys(map(str, range(uploads.MAX_MEMBERS + 1)), "")), "10,000 files"),
        (with_encryption_flag(zip_of({"attack.c": ""})), "encrypted"),
        (submission.pack(submission.Submission("reuse", {"attack.c": b""})), "for the reuse lab"),
        (zip_of({"-1" * 300: ""}), "a name of over"),
        (nested(file_search.MAX_INNER_ARCHIVES + 1), "inner archives"),
        (zip_of({"essay.pdf": "words"}), "essay.pdf is a document"),
        (zip_of({"screen.png": "dots"}), "screen.png: it is none of the lab's files"),
        (b"", "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_archive_is_refused_with_its_reason(term, contents, reason):
    one, two = term.assess({"101.zip": contents, "102/attack.c": MINE}, ROSTER)[1].students
    assert (one.status, one.score, two.score) == (Status.REFUSED, None, 7)
    assert reason in one.reason


def test_what_unpacks_without_bound_is_refused(term, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_UNPACKED_BYTES", 1 << 20)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("attack.c", "")
    files = {"101.tgz": gzip.compress(bytes(2 << 20)), "102.zip": packed.getvalue()}
    one, two = term.assess(files, ROSTER)[1].students
    assert "more than the limit" in one.reason
    assert "another method" in two.reason
