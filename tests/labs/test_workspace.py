"""`vexlab lab`, as a student uses it."""

import hashlib
import json
import shutil
import subprocess
import sys
import zipfile

import pytest

from vexlab.base.errors import LabError
from vexlab.labs import catalog, submission, workspace
from vexlab.labs.checking import check_task
from vexlab.labs.workspace import STATE_FILE, Workspace

LAB = catalog.find("shadow-stack")
ATTACK = LAB.task("attack")


@pytest.fixture
def folder(cli, tmp_path):
    place = tmp_path / "my labs" / "it's mine"
    assert cli("lab", "start", LAB.name, place).returncode == 0
    return place


def check(cli, folder, *arguments):
    return json.loads(cli("lab", "check", *arguments, "--workspace", folder, "--json").out)


def test_list_is_an_array_in_order(cli):
    labs = json.loads(cli("lab", "list", "--json").out)
    assert [lab["name"] for lab in labs][:3] == ["warmup", "tampering", "injection"]
    assert labs[1]["tasks"][0] | {"title": ""} == {
        "name": "attack",
        "title": "",
        "kind": "attack",
        "file": "attack.c",
        "points": 10,
        "level": "guided",
    }
    assert [task["level"] for task in labs[1]["further_tasks"]] == ["unguided", "flawed"]


@pytest.mark.parametrize("lab", ["warmup", "reuse", "shadow-stack"])
def test_an_editor_finds_every_header(cli, tmp_path, lab):
    cli("lab", "start", lab, tmp_path / "a b")
    commands = json.loads((tmp_path / "a b/compile_commands.json").read_text())
    assert {command["file"] for command in commands} == {p.name for p in tmp_path.glob("*/*.c")}
    for command in commands:
        subprocess.run(
            [*command["arguments"], "-fsyntax-only"], cwd=command["directory"], check=True
        )


def test_a_corrected_lab_never_overwrites_work(folder, monkeypatch):
    (folder / "attack.c").write_text("mine")
    (folder / "README.md").unlink()
    assert dict(Workspace.at(folder, LAB).hand_out())["attack.c"] == "kept"
    assert (folder / "README.md").exists()

    for correction in ("corrected", "corrected again"):
        monkeypatch.setattr(workspace, "starter", lambda *_, text=correction: text)
        fates = dict(Workspace.at(folder, LAB).hand_out())
        assert (fates["runtime.c"], (folder / "runtime.c").read_text()) == ("updated", correction)
        assert (folder / fates["attack.c"].split()[-1]).read_text() == correction
    assert [(folder / name).read_text() for name in ("attack.c", "attack.c.new")] == [
        "mine",
        "corrected",
    ]


def test_work_outlives_a_damaged_state_file(cli, folder):
    (folder / "attack.c").write_text("mine")
    (folder / STATE_FILE).write_text("{")
    assert "Delete it" in cli("lab", "check", "--workspace", folder).err
    (folder / STATE_FILE).unlink()
    cli("lab", "start", LAB.name, folder)
    assert (folder / "attack.c").read_text() == "mine"


def test_files_as_windows_saves_them(cli, folder):
    for task in LAB.tasks:
        text = task.reference.read_text().replace("\n", "\r\n")
        (folder / task.file).write_bytes(text.encode("utf-8-sig"))
    result = check(cli, folder)
    assert (result["score"], result["points"], result["seeds"]) == (20, 20, [1, 2])


def test_editing_manifests_earns_nothing(cli, folder):
    state = json.loads((folder / STATE_FILE).read_text())
    (folder / STATE_FILE).write_text(json.dumps(state | {"score": 20, "defenses": "none"}))
    manifest = (LAB.folder / "lab.toml").read_text().replace("shadow-stack-plain", "none")
    (folder / "lab.toml").write_text(manifest)
    (folder / "rules.py").write_text("raise SystemExit('this ran')")
    (folder / "attack.toml").write_text("[steps]\n")
    # This would succeed if the edited manifest counted.
    (folder / "attack.c").write_text(
        ATTACK.reference.read_text().replace("if (shadow_top)", "if (0)")
    )
    (result,) = check(cli, folder, "attack")["tasks"]
    assert [item["passed"] for item in result["items"]] == [True, True, False]
    assert result["score"] == 6.67


@pytest.mark.parametrize("task", LAB.tasks, ids=lambda task: task.name)
def test_a_compile_error_names_the_students_own_line(cli, folder, task):
    (folder / task.file).write_text("\n\nint broken = undeclared;\n")
    result = cli("lab", "check", task.name, "--workspace", folder)
    assert f"  {task.file}:3:" in result.out
    assert result.out.startswith(f"{task.name}: 0 of 10")


def test_a_worksheet_as_people_fill_it_in():
    task = catalog.find("warmup").task("walk")
    work = task.reference.read_text().replace("0x40012344", '"0X40012344"')
    assert check_task(task, work.replace("DAGXRV", "dag-x-rv")).score == task.points
    wrong = check_task(task, work.replace("768", "767"))
    assert [item.detail for item in wrong.items if not item.passed] == [
        "You wrote 767 for root_index, which is wrong."
    ]


def test_after_prepare_a_check_builds_nothing_that_needs_a_network(cli, folder):
    assert cli("lab", "prepare").returncode == 0
    assert "Fetching" not in cli("lab", "check", "attack", "--workspace", folder).err


def test_hints_come_one_at_a_time(cli, folder):
    counts = [
        cli("lab", "hint", "attack", "--workspace", folder).out.count("Hint ") for _ in range(4)
    ]
    assert counts == [1, 2, 3, 3]


def test_watch_needs_no_change_events_or_times(folder, pytestconfig):
    command = [sys.executable, "-m", "vexlab", "lab", "watch", "--workspace", folder]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=pytestconfig.rootpath, **pipes) as watching:
        try:
            assert "watching" in watching.stderr.readline()
            solved = shutil.copyfile(ATTACK.reference, folder / "solved")
            shutil.copystat(folder / "attack.c", solved)
            solved.replace(folder / "attack.c")
            assert watching.stdout.readline() == "attack: 10 of 10 points\n"
        finally:
            watching.kill()


def test_submit_prints_what_the_archive_holds(cli, folder):
    shutil.copyfile(ATTACK.reference, folder / "attack.c")
    (folder / "notes.txt").write_text("private")
    for _ in range(2):
        cli("lab", "hint", "defense", "--workspace", folder)
    result = cli("lab", "submit", "--workspace", folder)
    packed = (folder / "shadow-stack.zip").read_bytes()

    assert "Score on the practice seeds: 10 of 20" in result.out
    assert hashlib.sha256(packed).hexdigest() in result.out
    handed_in = submission.unpack(packed)
    assert list(handed_in.files) == ["attack.c", "runtime.c", "answers.md"]
    assert all(f"  {name} (" in result.out for name in handed_in.files)
    assert submission.pack(handed_in) == packed
    assert handed_in.hints_shown == {"defense": 2}
    assert "hints you were shown: 2 for defense" in result.out
    assert b"## Question 2.1\n\n> " in handed_in.files["answers.md"]
    assert "warning: answers.md is untouched" in result.err


def test_an_altered_submission_is_refused(tmp_path):
    packed = submission.pack(submission.Submission("warmup", {"a.c": b"one"}))
    (tmp_path / "original.zip").write_bytes(packed)
    with zipfile.ZipFile(tmp_path / "altered.zip", "w") as altered:
        altered.writestr("a.c", "two")
        altered.writestr(
            submission.INDEX, zipfile.Path(tmp_path / "original.zip", submission.INDEX).read_text()
        )
    for bad, message in (
        ((tmp_path / "altered.zip").read_bytes(), "have changed"),
        (packed[:50], "no whole"),
    ):
        with pytest.raises(LabError, match=message):
            submission.unpack(bad)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["start", "tamperin"], "Did you mean tampering?"),
        (["start", "reuse", "{}"], "holds the shadow-stack lab"),
        (["start", "reuse", "{}/attack.c"], "Cannot make"),
        (["check", "--workspace", "{}/.."], "not in a lab's workspace"),
        (["check", "defence", "--workspace", "{}"], "Did you mean defense?"),
        (["hint", "--workspace", "{}"], "attack, defense"),
        (["submit", "--workspace", "{}", "--output", "{}/attack.c"], "End it in .zip"),
    ],
)
def test_a_slip_is_explained(cli, folder, arguments, message):
    result = cli("lab", *(argument.format(folder) for argument in arguments))
    assert result.returncode == 2
    assert message in result.err
