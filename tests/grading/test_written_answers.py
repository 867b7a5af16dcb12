"""From the questions in answers.md to marks that outlast a regrade."""

import csv

import pytest

from tests.grading.finished import LAB, both
from tests.grading.teaching import rows_of, zip_of
from vexlab.base.errors import LabError
from vexlab.labs import answers, catalog

ROSTER = "id,name\n1,Ann One\n2,Bob Two\n3,Cy Three\n"


def answered(first, last):
    text = answers.template(LAB).replace("## Question 1.2", f"{first}\n\n## Question 1.2")
    return f"{text}{last}\n"


def class_with(text):
    return {
        "1.zip": zip_of(both() | {"answers.md": text}),
        "2.zip": zip_of(both() | {"answers.md": answers.template(LAB)}),
    }


def enter(term, marks, separator=",", encoding="utf-8"):
    """Saves the sheet as a spreadsheet might: sorted otherwise, and with a column added."""
    rows = rows_of(term.results / "answers.csv")
    rows = [row | marks.get(row["question"], {}) if row["student"] != "2" else row for row in rows]
    with (term.results / "answers.csv").open("w", newline="", encoding=encoding) as file:
        writer = csv.DictWriter(file, dict.fromkeys([*rows[0], "marker"]), delimiter=separator)
        writer.writeheader()
        writer.writerows(reversed(rows))


@pytest.fixture
def term(term):
    term.configure("answer_points = [2, 0, 0, 0, 0, 3]")
    return term


@pytest.mark.parametrize("lab", catalog.all_labs().values(), ids=lambda lab: lab.name)
def test_every_task_has_questions_and_the_template_answers_none(lab):
    tasks = {question.number.split(".")[0] for question in answers.questions(lab)}
    assert len(tasks) == len(lab.tasks)
    assert "untouched" in answers.warning(lab, answers.template(lab).replace("\n", "\r\n"))


def test_answers_are_cut_at_their_headings():
    text = answered("The table field.", "The scheduler.")
    found = answers.AnswerReader(LAB).by_question(text)
    assert {number: one for number, one in found.items() if one} == {
        "1.1": "The table field.",
        "2.3": "The scheduler.",
    }
    assert answers.warning(LAB, text) == "has no answer to question 1.2, 1.3, 2.1, 2.2"


def test_answers_of_the_first_release_stand_beside_every_question():
    text = f"# {LAB.title}\n\nAnswer the handout's questions here.\n"
    assert "untouched" in answers.warning(LAB, text)
    assert set(answers.AnswerReader(LAB).by_question(f"{text}1. So.").values()) == {"1. So."}


@pytest.mark.parametrize(
    ("separator", "encoding"), [(",", "utf-8"), (";", "cp1252"), ("\t", "utf-16")]
)
def test_marks_count_and_outlast_a_regrade(term, separator, encoding):
    files = class_with(answered('=cmd()\nkey;mark;comment\n"', "Déjà vu").encode("utf-16"))
    assert term.scores(files, ROSTER) == {"1": "unmarked", "2": 20, "3": "absent"}
    assert rows_of(term.results / "answers.csv")[0]["answer"].startswith("'=cmd()")
    marks = {
        "Q1.1": {"mark": "1,5", "comment": "- très bien", "marker": "AB"},
        "Q2.3": {"mark": "3"},
    }
    enter(term, marks, separator, encoding)
    term.decide({"student": "1", "days_late": 1})
    for source in (files, None):
        assert (term.scores(source)["1"], term.result.points) == (22.05, 25)
    assert "AB" in (term.results / "answers.csv").read_text()
    feedback = (term.results / "feedback/1.txt").read_text()
    assert "Question 1.1: 1.5 of 2 points" in feedback
    assert "Comment: - très bien" in feedback


def test_a_changed_answer_is_marked_again_and_its_old_mark_is_kept(term):
    first, second = class_with(answered("Old.", "Same.")), class_with(answered("New.", "Same."))
    term.grade(first, ROSTER)
    enter(term, {"Q1.1": {"mark": "1"}, "Q2.3": {"mark": "3"}})
    row = term.grade(second)["1"]
    assert (row.status, row.answers[0].score, row.answers[-1].score) == ("unmarked", None, 3)
    assert rows_of(term.results / "answers.csv")[-1]["answer"] == "Old."
    assert term.scores(first)["1"] == 24


@pytest.mark.parametrize("before", [{}, {"answers.pdf": "%PDF one"}])
@pytest.mark.parametrize("size", [1, 2 << 20])
def test_a_new_or_changed_document_is_marked_again(term, before, size):
    files = both() | {"answers.md": answered("See the PDF.", "")}
    term.grade({f"1/{name}": text for name, text in (files | before).items()}, ROSTER)
    for pdf, expected in (("x" * size, "unmarked"), (None, 24)):
        enter(term, {"Q1.1": {"mark": "1"}, "Q2.3": {"mark": "3"}})
        later = {f"1/{name}": text for name, text in (files | {"answers.pdf": pdf}).items()}
        assert term.scores(later if pdf else None)["1"] == expected


def test_a_group_is_marked_once_and_a_document_is_named(term):
    term.configure("answer_points = 1\n[groups]\nReds = [1, 2]")
    term.grade({"Reds.zip": zip_of(both() | {"our answers.pdf": "%PDF"})}, ROSTER)
    rows = rows_of(term.results / "answers.csv")
    assert [(r["student"], r["from_vexlab"]) for r in rows] == [
        ("1 2", "See also Reds.zip/our answers.pdf.")
    ] * 6
    enter(term, {row["question"]: {"mark": "0.5"} for row in rows})
    assert term.scores(None) == {"1": 23, "2": 23, "3": "absent"}


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"mark": "2.5"}, "not from 0 to 2"),
        ({"mark": "good"}, "not plainly a number"),
        ({"mark": "1", "key": ""}, "has no key"),
    ],
)
def test_a_slip_in_the_sheet_is_an_error_that_loses_nothing(term, cells, message):
    term.grade(class_with(answered("One.", "Two.")), ROSTER)
    enter(term, {"Q1.1": cells})
    before = (term.results / "answers.csv").read_bytes()
    with pytest.raises(LabError, match=message):
        term.grade(None)
    assert (term.results / "answers.csv").read_bytes() == before


def test_marks_are_not_silently_put_on_another_scale(term):
    term.grade(class_with(answered("One.", "Two.")), ROSTER)
    enter(term, {"Q1.1": {"mark": "2"}})
    term.configure("answer_points = 4")
    with pytest.raises(LabError, match="it was out of 2, and is now of 4"):
        term.grade(None)


def test_one_who_answered_elsewhere_can_still_be_marked(term):
    assert term.scores({"1.zip": zip_of(both())}, ROSTER)["1"] == 20
    enter(term, {"Q1.1": {"mark": "2"}})
    assert term.scores(None)["1"] == 22


def test_the_list_of_points_must_fit_the_questions(term):
    term.configure("answer_points = [1, 2]")
    with pytest.raises(LabError, match="has 6 questions"):
        term.grade({}, ROSTER)
