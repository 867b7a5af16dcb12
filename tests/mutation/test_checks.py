"""The mutation runs are only as good as their list of checks."""

import pytest

from tests.mutation import checks


@pytest.mark.parametrize(
    ("name", "line", "mutated"),
    [
        ("Plugin.scala", "  fault setWhen (bad) // check: the-rule", "  ;"),
        ("tables.c", "\t\treturn -EPERM; /* check: the-rule */", "\t\t;"),
        ("0001-hook.patch", "+\tverify(mm); /* check: the-rule */", "+\t;"),
    ],
)
def test_only_the_marked_statement_is_removed(tmp_path, name, line, mutated):
    (tmp_path / name).write_text(f"before\n{line}\nafter\n")
    (check,) = checks.discover(tmp_path)
    assert (check.name, check.line) == ("the-rule", 2)
    assert check.removed() == f"before\n{mutated}\nafter\n"


def test_the_context_of_a_patch_holds_no_checks(tmp_path):
    (tmp_path / "0002-later.patch").write_text(" verify(mm); /* check: the-rule */\n")
    assert checks.discover(tmp_path) == []


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("\t/* check: alone */\n", "must end the line"),
        ("a(); /* check: early */ b();\n", "must end the line"),
        ("a(b,\n  c); /* check: wrapped */\n", "must end the line"),
        ("a(); /* check: twin */\nb(); /* check: twin */\n", "more than one check is named twin"),
    ],
)
def test_a_marker_that_would_mislead_is_refused(tmp_path, text, complaint):
    (tmp_path / "tables.c").write_text(text)
    with pytest.raises(ValueError, match=complaint):
        checks.discover(tmp_path)
