"""Over 1,000 untidy classes, every student has their true grade or is held with a reason."""

import csv
import io
import json

import pytest

from tests.grading.finished import Term
from tests.grading.invented_classes import COMMENT, InventedClass
from tests.grading.teaching import write

CLASSES, BATCHES = 1000, 10


def term_of(invented, folder):
    term = Term(write(folder, invented.mail))
    term.configure(invented.settings)
    term.decide(*invented.overrides)
    write(folder, {"roster.csv": invented.roster()})
    return term


def check_row(person, row, cells):
    if row.doubts:
        assert person.is_in_doubt, row.reason
        assert row.score is None
        assert all(doubt.question and len(doubt.choices) > 1 for doubt in row.doubts)
    elif person.is_draft and person.earned is None:
        pytest.fail("a draft was graded unasked")
    else:
        assert row.score == person.true_score, row.reason
    wanted = "EX" if person.is_excused else "" if row.score is None else f"{2 * row.score:.2f}"
    assert wanted in cells[4:6]
    assert cells[-1].startswith(COMMENT) or not person.has_comment or len(cells) == 6


def check_that_all_is_accounted_for(invented, assessment, result):
    """Each attachment is one that may be graded, or the results name it."""
    said = json.dumps(result.as_json(), ensure_ascii=False)
    versions = (v for h in assessment.handins for a in h.attempts() for v in a.versions.values())
    candidates = {version.upload for found in versions for version in found}
    listed = {*result.unmatched, *result.ambiguous}
    assert invented.strangers <= listed
    for name in invented.download:
        assert name in candidates or name in said or name.split("/")[0] in listed, name


@pytest.mark.parametrize("batch", range(BATCHES))
def test_each_grade_is_true_or_held(batch, tmp_path):
    held = graded = 0
    for seed in range(batch, CLASSES, BATCHES):
        print("seed", seed)
        invented = InventedClass(seed)
        assessment, result = term_of(invented, tmp_path / str(seed)).assess(invented.download)
        gradebook = list(csv.reader(io.StringIO(assessment.gradebook(result).decode("utf-8-sig"))))
        rows = zip(
            invented.people, result.students, gradebook[-len(invented.people) :], strict=True
        )
        for person, row, cells in rows:
            check_row(person, row, cells)
        check_that_all_is_accounted_for(invented, assessment, result)
        held += sum(bool(row.doubts) for row in result.students)
        graded += sum(row.score is not None for row in result.students)
    assert min(held, graded) > 100


@pytest.mark.parametrize("seed", range(12))
def test_each_choice_gives_the_score_that_it_promises(seed, tmp_path):
    invented = InventedClass(seed)
    rows = term_of(invented, tmp_path / "first").assess(invented.download)[1].students
    only_doubts = ((place, row.doubts[0]) for place, row in enumerate(rows) if len(row.doubts) == 1)
    for place, doubt in only_doubts:
        for number, choice in enumerate(doubt.choices):
            if choice.reading == "it does":
                continue
            term = term_of(invented, tmp_path / f"{place}-{number}")
            term.decide(*choice.overrides)
            after = term.assess(invented.download)[1].students[place]
            assert doubt.question not in [other.question for other in after.doubts]
            assert after.doubts or after.score == choice.score, choice


def standing(row):
    return row.score, row.status, len(row.doubts)


@pytest.mark.parametrize("seed", [*range(8), 142])
def test_grading_one_student_again_leaves_the_others_alone(seed, term):
    invented = InventedClass(seed)
    term = term_of(invented, term.folder)
    before = term.grade(invented.download)
    author = next(iter(invented.download)).split("_")[:2]
    straggler = {n: file for n, file in invented.download.items() if n.split("_")[:2] == author}
    for source in (straggler, None):
        after = term.grade(source)
        assert list(map(standing, after.values())) == list(map(standing, before.values()))
