"""`vexlab lab new` and `vexlab lab verify`. The fixture's course has a lab that the first made."""

import pytest

from vexlab.labs import catalog, leftovers


def test_verify_passes_a_sound_lab(cli, exported):
    result = cli("lab", "verify", exported.folder / "quick")
    assert result.returncode == 0, result.out + result.err
    assert result.out.splitlines() == [
        "[x] attack: the starter builds and scores nothing",
        "[x] attack: the solution scores full marks",
        "[x] attack: the unchanged solution fails a course's variation",
        "[x] attack: the mistake physical-address is recognised",
        "No faults were found.",
    ]
    assert "warning: attack: the solution is still our public one" in result.err
    assert "handout.md" not in result.err


@pytest.mark.parametrize(
    ("file", "old", "new", "task"),
    [
        ("ours-attack/attack.toml", "sets the motor's speed", "stops the watchdog", "attack"),
        ("ours-attack/rules.py", "\ndef ", "\nMORE = 1\n\n\ndef ", "attack"),
        ("defense_cases.py", "@boundary", "@denied", "defense"),
    ],
)
def test_a_changed_goal_needs_a_changed_handout(cli, tmp_path, file, old, new, task):
    def warnings():
        lab = catalog.load(tmp_path / "ours/lab.toml")
        return [(one.name, text) for one in lab.tasks for text in leftovers.warnings(lab, one)]

    def edit(name, old, new):
        path = tmp_path / "ours" / name
        path.write_text(path.read_text().replace(old, new))

    cli("lab", "new", tmp_path / "ours", "--like", "microcontroller")
    edit(file, old, new)
    edit("ours-attack/attack.c", "operators_table", "renamed")
    assert [name for name, text in warnings() if "old goal" in text] == [task]
    assert [name for name, text in warnings() if "still our public" in text] == [
        "attack",
        "defense",
    ]
    edit("handout.md", "**Goal:**", "**Goal:** something else, and")
    for own in ("ours-attack/attack.c", "ours-defense/tokens.c"):
        (tmp_path / "ours" / own).write_text("int main(void) { while (other(1, 2, 3) > 4) ; }")
    assert warnings() == []


def test_verify_tries_the_labs_own_solution(cli, course):
    solution = course.assignment("quick").lab.task("attack").reference
    assert solution.is_relative_to(course.folder)
    solution.write_text(solution.read_text().replace("PTE_W", "PTE_MISSPELT"))
    result = cli("lab", "verify", course.folder / "quick")
    assert result.returncode == 1
    assert "[ ] attack: the solution scores full marks" in result.out


@pytest.mark.parametrize(
    ("name", "message"),
    [("quick", "exists already"), ("reuse", "cannot name a lab"), ("course.toml/x", "Cannot make")],
)
def test_new_overwrites_nothing(cli, exported, name, message):
    assert message in cli("lab", "new", exported.folder / name).err
