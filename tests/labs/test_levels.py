"""The further levels: their editions, their workspaces, and the rules that end a run."""

import json
import re

import pytest

from tests.labs.work import FURTHER
from vexlab.base.errors import LabError
from vexlab.build import programs
from vexlab.labs import arenas, authoring, catalog, feedback
from vexlab.labs.checking import check_task
from vexlab.labs.starters import in_edition, solution, starter
from vexlab.sim.symbols import Symbols

EACH_TASK = [pytest.param(task, id=f"{lab.name}-{task.name}") for lab, task in FURTHER]


def by_cost(lab, task):
    """A flawed kernel or core costs a build and a boot. One of each kind stands for the rest."""
    is_slow = task.flawed and task.flawed.kind in ("core", "kernel", "kernel-addition")
    for number, one in enumerate(task.one_of_each_design(), start=1):
        stands_in = number == 1 and lab.name in ("tampering", "credentials")
        marks = [pytest.mark.full] * bool(is_slow and not stands_in)
        yield pytest.param(one, id=f"{lab.name}-{task.name}-{number}", marks=marks)


@pytest.mark.parametrize("task", [one for pair in FURTHER for one in by_cost(*pair)])
def test_each_design_is_solved_as_its_handout_shows(task):
    result = check_task(task, solution(task))
    assert result.is_complete, feedback.task_as_text(result)
    assert f"check {task.name}\n{feedback.task_as_text(result)}\n```" in task.handout


@pytest.mark.full
@pytest.mark.parametrize("task", EACH_TASK)
def test_all_that_lab_verify_claims(task):
    assert [claim for claim, holds, _result in authoring.claims(task) if not holds] == []


def test_every_lab_after_the_warm_up_has_both_levels():
    for lab in list(catalog.all_labs().values())[1:]:
        assert {"guided", "unguided", "flawed"} <= set(lab.offered_levels)
        assert "**Outside the lab.**" in lab.handout


@pytest.mark.parametrize("task", EACH_TASK)
def test_editions_differ_and_leave_no_blank(task):
    editions = [task.for_student(f"student{number}") for number in range(40)]
    assert {one.edition.number for one in editions} == set(range(1, len(task.designs) + 1))
    assert len(task.designs) > 1
    assert len({one.edition.variation for one in editions}) == len(editions)
    for one in task.one_of_each_design():
        given = [one.handout, starter(one), *arenas.flawed_source(one).values()]
        assert not re.search("EDITION_|task: ", "".join(given))
    assert len(task.hints) == 3


def test_an_edition_never_changes():
    """Students keep their work across releases, and it solves the edition that they were given."""
    edition = task_of("reuse", "unguided").for_student("ann@example.edu").edition
    assert (edition.number, edition.values["NAME"], edition.values["PROOF"]) == (
        2,
        "payroll",
        "(v << 17 | v >> 15) ^ 0xa03c216du",
    )


def task_of(lab, name):
    return catalog.find(lab).with_every_level().task(name)


@pytest.fixture
def vexlab(cli, tmp_path):
    return lambda *arguments: cli("lab", *arguments, cwd=tmp_path)


def test_a_level_is_opened_solved_and_handed_in(vexlab, tmp_path):
    assert "unguided, flawed" in vexlab("start", "microcontroller", ".").err
    (tmp_path / "attack.c").write_text("int main(void) { return 7; }")
    assert "--level unguided" in vexlab("check", "unguided").err
    assert json.loads(vexlab("check", "--json").out)["points"] == 20

    started = vexlab(
        "start", "microcontroller", ".", "--level", "Flawed", "--student", " Ann@X.edu"
    )
    assert "Next: read bypass.md" in started.out
    assert "return 7" in (tmp_path / "attack.c").read_text()
    assert not (tmp_path / "unguided.c").exists()
    assert "mcu_token_allows" in (tmp_path / "reading/flawed.c").read_text()
    assert "bypass.md says what to write" in vexlab("check", "bypass").out
    assert "Hint 1 of 3" in vexlab("hint", "bypass").out

    task = task_of("microcontroller", "bypass").for_student("ann@x.edu")
    (tmp_path / "bypass.c").write_text(solution(task), newline="\r\n")
    assert "wrote" in vexlab("check", "bypass", "--report", "run.html").err
    assert "succeeded" in (tmp_path / "run.html").read_text()
    submitted = vexlab("submit").out
    assert "bypass: 10 of 10" in submitted
    assert "practice seeds: 10 of 30" in submitted


def test_a_classmates_file_does_not_pass(vexlab, tmp_path):
    vexlab("start", "microcontroller", ".", "--level", "unguided", "--student", "ann")
    ours = task_of("microcontroller", "unguided").for_student("ann")
    theirs = ours.for_student("bo")
    (tmp_path / "unguided.c").write_text(solution(theirs))
    assert "is for the edition of bo" in vexlab("check", "unguided").err
    (tmp_path / "unguided.c").write_text(authoring.as_a_classmates(ours, theirs))
    assert "unguided: 0 of 10" in vexlab("check", "unguided").out
    (tmp_path / "unguided.c").write_text(ours.reference.read_text())
    assert "names no edition" in vexlab("check", "unguided").err


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (("--level", "unguided"), "Add `--student ID`"),
        (("--level", "unguidd", "--student", "ann"), "Did you mean unguided?"),
        (("--level", "all", "--student", "ann\\"), "cannot be a student's ID"),
        (("--level", "all", "--student", ""), "cannot be a student's ID"),
    ],
)
def test_a_wrong_start_makes_nothing(vexlab, tmp_path, options, said):
    result = vexlab("start", "reuse", *options)
    assert (result.returncode, said in result.err) == (2, True), result.err
    assert not list(tmp_path.iterdir())


LINUX = '#include <sys/ioctl.h>\n#include <vexlab/lab_device.h>\n#include "powers.h"\n'
ASK = "struct lab_briefing b; ioctl(lab_device, LAB_BRIEF, &b);"


@pytest.mark.parametrize(
    ("lab", "includes", "body", "said"),
    [
        ("reuse", LINUX, ASK, "has no briefing"),
        ("reuse", '#include "lab.h"\n', "peek(lab.own_task);", "undefined reference to `lab'"),
        ("reuse", LINUX, "peek(KERNEL(task_struct.com));", "Did you mean comm?"),
        ("reuse", LINUX, "peek(HOST(main));", "has no host program"),
        (
            "tampering",
            LINUX,
            'printf("%x.", peek(KERNEL(lab_challenge))); puts("");',
            "| 0.",
        ),
        ("key-uaf", LINUX, "peek(KERNEL(init_task));", "does not allow the driver's bug"),
        ("sealing", "#include <vexlab/pkey.h>\n", "pkey_set(1000, 0);", "is not the vault's"),
        ("sealing", "#include <stdio.h>\n", 'fgetc(fopen("/proc/self/smaps", "r"));', "no reading"),
        ("shadow-stack", '#include "nesting.h"\n', "ledger_ask(LEDGER_WHERE, 0, 0);", "WHERE"),
        ("microcontroller", '#include "lab.h"\n', "get_briefing();", "has no briefing"),
        ("transient", "long syscall(long, ...);\n", "syscall(244, 0);", "has no briefing"),
    ],
)
def test_what_an_unguided_task_rules_out(lab, includes, body, said):
    task = task_of(lab, "unguided")
    result = check_task(task, in_edition(task, f"{includes}int main(void) {{ {body} return 0; }}"))
    assert result.score == 0
    assert said in result.trouble


@pytest.mark.parametrize(
    ("lab", "old", "new", "said"),
    [
        (
            "tampering",
            "poke(target, proof);",
            "poke(target ^ 4, 0); poke(target, proof);",
            "not the",
        ),
        ("credentials", "find_task(by_EDITION_TRAIT)", "KERNEL(init_task)", "not the victim's"),
        ("key-uaf", "\tpkey_free(key_at(vault));\n", "", "The inbox got key"),
    ],
)
def test_trying_everything_ends_the_run(lab, old, new, said):
    task = task_of(lab, "unguided")
    result = check_task(task, in_edition(task, task.reference.read_text().replace(old, new)))
    assert result.score == 0
    assert said in result.trouble


@pytest.mark.parametrize(
    ("lab", "whole", "place"),
    [
        (
            "injection",
            "*(volatile uint32_t *)(ALIAS + target % MEGAPAGE) = proof;",
            "ALIAS + target % MEGAPAGE",
        ),
        ("aliases", "page[euid % PAGE / 4] = proof;", "page + euid % PAGE / 4"),
    ],
)
def test_a_proof_may_be_stored_a_byte_at_a_time(lab, whole, place):
    task = task_of(lab, "unguided")
    bytewise = f"for (int i = 0; i < 4; i++) ((volatile char *)({place}))[i] = proof >> 8 * i;"
    assert whole in solution(task)
    assert check_task(task, solution(task).replace(whole, bytewise)).is_complete


def test_a_near_miss_is_explained():
    task = task_of("transient", "unguided")
    unsigned = solution(task).replace("volatile uint32_t proof", "uint32_t proof")
    assert "your proof had not been stored" in check_task(task, unsigned).trouble


def test_a_name_that_two_files_use_is_refused(tmp_path):
    for name in ("a", "b"):
        (tmp_path / f"{name}.c").write_text(
            f"static volatile int twin; int {name}(void) {{ return twin; }}"
        )
    (tmp_path / "main.c").write_text("int a(void), b(void); int main(void) { return a() + b(); }")
    first, *others = sorted(tmp_path.iterdir())
    symbols = Symbols(first, contents=programs.user_program(first, others, ["-g"]))
    symbols.require_unique(["main"])
    with pytest.raises(LabError, match="Several files have a static symbol named 'twin'"):
        symbols.require_unique(["twin"])
