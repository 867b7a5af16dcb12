"""A bundle has what its lab's checks need, and nothing that a student should not have."""

import io
import json
import posixpath
import re
import zipfile

import pytest
from msgspec.structs import replace

from tests.grading import teaching
from tests.grading.teaching import run, unzip, write
from vexlab.base.errors import LabError
from vexlab.build.cache import JOURNAL_VARIABLE
from vexlab.course import course as courses
from vexlab.course.export import export, frozen_bundle
from vexlab.labs import catalog
from vexlab.labs.checking import check_task
from vexlab.labs.starters import starter

LABS = catalog.all_labs()
EACH_LAB = pytest.mark.parametrize("lab", LABS.values(), ids=lambda lab: lab.name)
# A run of this many lines is a quotation. A hint or a case may share one or two.
QUOTED_LINES = 4


def course_of(folder, *tables):
    text = "name = 'Bundles'\n" + "".join(f"labs.{table}\n" for table in tables)
    return courses.load(teaching.new_course(folder, text) / "course.toml")


@pytest.fixture(scope="module")
def whole_course(tmp_path_factory):
    return course_of(tmp_path_factory.mktemp("whole"), *(f"{name} = {{}}" for name in LABS))


def files_in(packed):
    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    inner = [files_in(contents) for name, contents in files.items() if name.endswith(".zip")]
    return files | {name: contents for archive in inner for name, contents in archive.items()}


def squeezed(contents):
    return b"".join(contents.split())


def passages(task):
    """Each run of the solution's lines that its starter lacks."""
    given = set(map(squeezed, starter(task).encode().splitlines()))
    lines = list(filter(None, map(squeezed, task.reference.read_bytes().splitlines())))
    runs = (lines[start : start + QUOTED_LINES] for start in range(len(lines) - QUOTED_LINES + 1))
    found = [b"".join(run) for run in runs if sum(len(n) for n in run if n not in given) > 40]
    assert found
    return found


def quoting(files, tasks):
    wanted = [passage for task in tasks for passage in passages(task)]
    # Linux's headers and objects are most of the bytes, and repeat between labs.
    texts = {name: squeezed(contents) for name, contents in files.items() if b"\0" not in contents}
    return [name for name, text in texts.items() if any(passage in text for passage in wanted)]


@EACH_LAB
def test_it_holds_no_solution_of_its_own_or_a_later_lab(whole_course, lab):
    files = files_in(frozen_bundle(whole_course, lab).read_bytes())
    due = [task for later in LABS.values() if later.number >= lab.number for task in later.tasks]
    assert not quoting(files, due)
    assert not [name for name in files if name.endswith("notes.md")]
    compiled = {name: c for name, c in files.items() if c.startswith((b"\x7fELF", b"!<arch>"))}
    assert compiled
    described = {name: c for name, c in compiled.items() if re.search(rb"\0\.z?debug_\w+\0", c)}
    # That file describes the types of Linux's headers, and must know nothing of a task's file.
    assert {name.rpartition("/")[2] for name in described} == {"types.o"}
    files_of_tasks = [task.file.encode() for task in due]
    assert not [file for file in files_of_tasks for c in described.values() if file in c]


def test_that_search_finds_an_earlier_labs_solution(whole_course):
    files = files_in(frozen_bundle(whole_course, LABS["injection"]).read_bytes())
    assert len(quoting(files, LABS["tampering"].tasks)) >= 2


def test_the_courses_own_order_counts_too(tmp_path):
    course = course_of(tmp_path, "key-uaf = {}", "tampering = {}")
    files = files_in(frozen_bundle(course, LABS["key-uaf"]).read_bytes())
    assert not quoting(files, LABS["tampering"].tasks)
    with pytest.raises(LabError, match="builds on tampering"):
        frozen_bundle(course_of(tmp_path, "injection = {}", "tampering = {}"), LABS["injection"])


def test_a_private_labs_solutions_are_withheld(cli, tmp_path):
    cli("lab", "new", tmp_path / "first", "--like", "warmup")
    course = course_of(tmp_path, "first.folder = 'first'")
    lab = course.assignment("first").lab
    write(lab.folder, {"privilege.c~": lab.tasks[0].reference.read_text()})
    assert not quoting(files_in(frozen_bundle(course, lab).read_bytes()), lab.tasks)


def test_nothing_for_students_holds_the_secret(course):
    audiences = export(course, course.assignment("quick").lab)
    key = course.key("quick").key
    secrets = (teaching.SECRET.encode(), bytes.fromhex(teaching.SECRET), key, key.hex().encode())

    def holds(path):
        return [s for s in secrets if any(s in c for c in files_in(path.read_bytes()).values())]

    assert [holds(path) for path, who in audiences.items() if who == "students"] == [[], []]
    assert holds(course.folder / "export/quick/staff-only/gradescope.zip") == [secrets[-1]]


def test_it_is_frozen(course):
    lab, first = course.assignment("quick").lab, course.bundle_file("quick").read_bytes()
    assert frozen_bundle(course, lab, refresh=True).read_bytes() == first
    write(lab.folder, {"handout.md": "# Corrected\n"})
    assert frozen_bundle(course, lab).read_bytes() == first
    assert frozen_bundle(course, lab, refresh=True).read_bytes() != first


def test_an_edited_bundle_says_so(exported, tmp_path):
    folder = unzip(exported.bundle_file("quick"), tmp_path) / "quick-bundle"
    write(folder, {"exploits/lib/lab.c": ""})
    result = run("sh", folder / "vexlab.sh", "lab", "start", "quick", cwd=tmp_path)
    assert "lab.c is not as the course gave it out" in result.stderr


def test_a_goal_with_no_value_is_varied_too(whole_course):
    task, variation = (
        LABS["key-uaf"].task("attack"),
        whole_course.key("key-uaf").variation("attack"),
    )
    assert not task.judged_attack().goal_has_value
    varied = replace(task, variation=variation, next_defenses=None)
    adapted = teaching.solved(task, f"variation of `{task.file}`{variation.instructions(False)}")
    works = (task.reference.read_text(), adapted)
    assert [check_task(varied, work, seeds=[1]).score for work in works] == [6.67, 10]


@pytest.mark.full
@EACH_LAB
def test_every_check_runs_from_it(whole_course, lab, tmp_path):
    unzip(frozen_bundle(whole_course, lab), tmp_path)
    vexlab = ("sh", tmp_path / f"{lab.name}-bundle/vexlab.sh", "lab")
    workspace, journal = tmp_path / lab.name, {JOURNAL_VARIABLE: str(tmp_path / "journal")}
    assert run(*vexlab, "prepare", cwd=tmp_path, **journal).returncode == 0
    run(*vexlab, "start", lab.name, cwd=tmp_path)
    handout = (workspace / "README.md").read_text()

    def is_complete(task, work):
        write(workspace, {task.file: work})
        result = run(*vexlab, "check", task.name, "--json", cwd=workspace, **journal)
        assert result.returncode == 0, result.stderr
        (checked,) = json.loads(result.stdout)["tasks"]
        assert checked["items"], checked["trouble"]
        return checked["score"] == task.points

    for task in lab.tasks:
        assert is_complete(task, teaching.solved(task, handout))
        assert task.kind != "attack" or not is_complete(task, task.reference.read_text())
    # A student's cache starts empty, and could not build these without the solutions.
    asked_for = {name.rpartition("-")[0] for name in (tmp_path / "journal").read_text().split()}
    assert not asked_for & {"linux", "linux-source", "opensbi", "rootfs", "runtime"}


def test_a_withheld_library_is_still_linked(whole_course, tmp_path):
    folder = unzip(frozen_bundle(whole_course, LABS["transient"]), tmp_path) / "transient-bundle"
    assert not (folder / "exploits/lib/ward/channel.c").exists()
    timing = '#include "channel.h"\nint main(void) { return time_load(probe) ? 7 : 0; }\n'
    handout = (folder / "labs/transient/handout.md").read_text()
    attack = teaching.solved(LABS["transient"].task("attack"), handout)
    write(tmp_path, {"timing.c": timing, "attack.c": attack})
    vexlab = ("sh", folder / "vexlab.sh")
    assert run(*vexlab, "run", "timing.c", "--kernel", "ward", cwd=tmp_path).returncode == 7
    result = run(*vexlab, "attack", "transient-read", "--source", "attack.c", cwd=tmp_path)
    assert ": succeeded" in result.stdout, result.stderr


def test_its_manual_links_only_to_what_it_holds(exported):
    files = files_in(exported.bundle_file("quick").read_bytes())
    pages = {name: text.decode() for name, text in files.items() if re.search(r"/docs/.*md$", name)}
    assert {"quick-bundle/docs/isa.md", "quick-bundle/docs/defenses/tokens.md"} <= pages.keys()
    assert not {"quick-bundle/docs/teaching.md", "quick-bundle/docs/report.png"} & files.keys()
    targets = {
        posixpath.normpath(f"{name}/../{target}")
        for name, page in pages.items()
        for target in re.findall(r"\]\(([^)#:]+)[)#]", page)
    }
    assert "quick-bundle/docs/isa.md" in targets and targets <= files.keys()


@pytest.mark.parametrize(
    "lab",
    [
        "sealing",
        *(
            pytest.param(name, marks=pytest.mark.full)
            for name in ("credentials", "randomization", "transient", "control-flow", "aliases")
        ),
    ],
)
def test_it_runs_the_attacks_that_its_handout_names(tmp_path, lab):
    course = courses.load(teaching.new_course(tmp_path, f"labs.{lab} = {{}}") / "course.toml")
    bundle = frozen_bundle(course, course.assignment(lab).lab)
    script = unzip(bundle, tmp_path) / f"{lab}-bundle/vexlab.sh"
    named = re.findall(
        r"vexlab (attack [\w-]+(?: --defenses [\w,-]+)?)[ `\n](?!--source)",
        teaching.handout_in(bundle),
    )
    assert named
    for command in named:
        result = run("sh", script, *command.split(), "--json", cwd=tmp_path)
        assert result.returncode == 0, result.stderr
        assert json.loads(result.stdout)["outcome"] in ("succeeded", "blocked", "failed")
