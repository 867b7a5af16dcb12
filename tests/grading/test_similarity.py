"""Copies are reported, and honest work that only shares the starter is not."""

import re

from tests.grading.finished import LAB, STARTERS, work
from tests.grading.teaching import zip_of

PUBLIC = LAB.task("defense").reference.read_text()
REVOKE = """
void mcu_token_revoke(const void *owner)
{
	int left = MCU_TOKENS;
	while (left-- > 0) {
		if (owner != token_get(&TOKENS[left], owner))
			continue;
		token_set(&TOKENS[left], pointer, 0); /* <script> */
		token_set(&TOKENS[left], owner, 0);
	}
}
"""
ALLOWS = """
bool mcu_token_allows(const struct mcu_token *token, const void *owner, const void *pointer)
{
	int index = 0;
	do {
		if (&TOKENS[index] == token)
			break;
	} while (++index != MCU_TOKENS);
	if (index == MCU_TOKENS || pointer != token_get(&TOKENS[index], pointer))
		return false;
	return !(owner != token_get(&TOKENS[index], owner));
}
"""
OTHER = """
bool mcu_token_allows(const struct mcu_token *token, const void *owner, const void *pointer)
{
	bool found = false;
	for (unsigned n = 0; n < MCU_TOKENS; n++)
		found |= token_get(TOKENS + n, owner) == owner && token_get(TOKENS + n, pointer) == pointer;
	return found;
}
"""
PADDING = "int unused(int n) { switch (n % 7) { case 1: return n << 3; default: return ~n; } }"
ESSAY = (
    "The table field of a session plays the part of satp, and the call is the walker, in software."
)


def with_starter(body):
    return work("defense", 10, STARTERS["tokens.c"].split("bool mcu_token_allows")[0] + body)


def similar_in(term, files, settings=""):
    term.configure(settings)
    download = {f"{who}.zip": zip_of(own) for who, own in files.items()}
    scores = term.scores(download, "id\n" + "\n".join(files))
    return scores, {(one.kind, one.file, *sorted(one.students)) for one in term.result.similar}


def test_copies_are_found_through_their_disguises(term):
    disguised = re.sub(r"\b(left|index)\b", r"my_\1", f"// Mine.\n{REVOKE}{ALLOWS}").replace(
        "\t", "  "
    )
    files = {
        "ann": {"tokens.c": with_starter(ALLOWS + REVOKE), "answers.md": ESSAY},
        "bob": {"tokens.c": with_starter(ALLOWS + REVOKE).replace("\n", "\r\n")},
        "cy": {"tokens.c": with_starter(disguised), "answers.md": f"{ESSAY} I think."},
        "di": {"tokens.c": with_starter(OTHER)},
        "ed": {"tokens.c": PUBLIC},
        "flo": {"tokens.c": PUBLIC.replace("offset", "distance") + PADDING},
    }
    scores, found = similar_in(term, files)
    assert found == {
        ("identical", "tokens.c", "ann", "bob"),
        ("similar", "tokens.c", "ann", "bob", "cy"),
        ("similar", "tokens.c", "ed", "flo"),
        ("public", "tokens.c", "ed"),
        ("like-public", "tokens.c", "flo"),
        ("similar", "answers.md", "ann", "cy"),
    }
    assert [scores[who] for who in ("ann", "bob", "cy", "di")] == [10] * 4

    page = (term.results / "summary.html").read_text()
    assert re.search(r'shared"><span>\d+</span>\s*int my_left', page)
    assert ("<script" in page, "Short correct answers converge" in page) == (False, True)
    assert "bob" not in (term.results / "feedback/ann.txt").read_text()


def test_starters_and_partners_are_no_copies(term):
    commented = {file: f"// My name.\n{text}" for file, text in STARTERS.items()}
    files = dict.fromkeys(("ann", "bob"), STARTERS) | dict.fromkeys(("cy", "di"), commented)
    files |= {who: {"tokens.c": with_starter(ALLOWS)} for who in ("ed", "flo")}
    assert similar_in(term, files, "groups.reds = ['ed', 'flo']")[1] == set()


def test_a_copy_is_found_in_a_class_whose_answers_converge(term):
    def answer(number):
        return {"tokens.c": with_starter(ALLOWS + f"int own_{number} = {number} * 2 + {number};")}

    files = {f"s{n}": answer(n) for n in range(60)}
    files |= {
        who: {"tokens.c": with_starter(f"// {who}{ALLOWS}{REVOKE}")} for who in ("ann", "bob")
    }
    similar_in(term, files)
    pairs = [{m.student, m.other} for one in term.result.similar for m in one.evidence]
    assert {"ann", "bob"} in pairs
