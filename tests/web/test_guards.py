"""What no visitor can do, by any route."""

import html
import re

import httpx
import pytest

from tests.terminals import PATIENCE_SECONDS
from tests.web.serving import CLASS, Visitor
from vexlab.course import course as courses
from vexlab.grading import bundle_trees
from vexlab.labs import catalog
from vexlab.labs.starters import REGION
from vexlab.web import app, commands
from vexlab.web.limits import Refusal

LAB = "injection"
FILLED = {"{lab}": LAB, "{task}": "attack", "{name:path}": "attack.c"}
ROUTES, STAFF_ROUTES = (
    [(how, re.sub("{.*?}", lambda name: FILLED[name[0]], path)) for how, path, _handle in routes]
    for routes in (app.FOR_EVERYONE, app.FOR_THE_STAFF)
)


def test_every_route_needs_a_link(classroom):
    for cookies in ({}, dict.fromkeys(classroom.visitor("s5").cookies, "guessed")):
        options = {"headers": {"Origin": classroom.origin}, "cookies": cookies, "trust_env": False}
        with httpx.Client(base_url=classroom.origin, **options) as stranger:
            assert {stranger.request(*route).status_code for route in ROUTES + STAFF_ROUTES} == {
                401
            }
            assert stranger.get("/join/guessed").status_code == 403


def test_a_student_gets_no_page_of_the_staffs(classroom):
    student = classroom.visitor("s5")
    assert {student.request(*route).status_code for route in STAFF_ROUTES} == {403}


@pytest.mark.parametrize("origin", ["http://127.0.0.1:1", "https://other.example", "null", ""])
def test_only_its_own_pages_change_anything(classroom, origin):
    staff, changing = classroom.visitor(), [one for one in ROUTES + STAFF_ROUTES if one[0] != "GET"]
    assert {staff.request(*one, headers={"Origin": origin}).status_code for one in changing} == {
        403
    }


def test_a_name_that_merely_leads_to_it_is_refused(classroom):
    assert classroom.visitor("s5").get("/", headers={"Host": "other.example"}).status_code == 421


def test_no_path_leaves_the_visitors_own_files(classroom):
    classroom.visitor("s6").start(LAB).save(LAB, "attack.c", "// private").raise_for_status()
    student = classroom.visitor("s7").start(LAB)
    others = ("../../s6/injection/attack.c", "../../../../course.secret", "../../../links.json")
    for name in (*others, f"reading/../{others[0]}", str(classroom.folder / "course.secret")):
        hidden = name.replace("/", "%2F").replace("..", "%2E%2E")
        for top in (f"/labs/{LAB}/files", "/static", "/parts", "/labs"):
            assert student.get(f"{top}/{hidden}").status_code == 404
        assert student.put(f"/labs/{LAB}/files/{hidden}", content="x").status_code == 403
    for name in (".vexlab.json", ".vexlab-checks.json", "reading/lab.h", "README.md"):
        assert student.put(f"/labs/{LAB}/files/{name}", content="x").status_code == 403
    assert (classroom.work_of("s6", LAB) / "attack.c").read_text() == "// private"


def test_a_compiler_finds_no_secret_no_solution_and_no_other_work(classroom):
    classroom.visitor("s8").start(LAB)
    student = classroom.visitor("s9").start(LAB)
    bundle = courses.load(classroom.folder / "course.toml").bundle_file(LAB)
    tree, reference = bundle_trees.unpacked(bundle.read_bytes())
    earlier = catalog.find("tampering").tasks[0]
    private = [
        *(classroom.folder / name for name in ("course.secret", "served/links.csv")),
        *(classroom.work_of("s8", LAB) / "attack.c", bundle, reference / "task-attack"),
        *(earlier.reference, tree / earlier.source),
    ]
    shown = bundle_trees.without_earlier_solutions(tree)
    assert all(path.exists() for path in private)
    asking = '#if __has_include("{0}")\n#error found {1}\n#endif\n'
    paths = enumerate([shown / earlier.source, *private])
    student.save(LAB, "attack.c", "".join(asking.format(path, n) for n, path in paths))
    assert [one["text"] for one in student.check(LAB, "attack")["problems"]] == ["#error found 0"]

    for task in (task for lab in catalog.all_labs().values() for task in lab.all_tasks):
        if (copy := shown / task.source).exists():
            answers = [found[0] for found in REGION.finditer(task.reference.read_text())]
            assert not any(answer in copy.read_text() for answer in answers), task.source


def test_a_students_scala_reads_none_of_them_either(classroom):
    student, task = classroom.visitor("s10").start("warmup"), catalog.find("warmup").task("spinal")
    paths = ["/usr/bin/env", classroom.folder / "course.secret", classroom.folder / "served"]
    asked = ", ".join(f'new java.io.File("{one}").canRead' for one in [*paths, task.reference])
    telling = f'sys.error("READABLE " + Seq({asked}).mkString(" "))'
    starter = student.read("warmup", task.file)["text"]
    work, count = re.subn(r"(class \w+[^{]*\{)", rf"\1 {telling};", starter, count=1)
    assert count
    student.save("warmup", task.file, work)
    assert "READABLE true false false false" in student.check("warmup", task.name)["html"]


@pytest.mark.parametrize(
    "line",
    [
        "attack pt-reuse --source attack.c",
        "attack pt-reuse --sour=attack.c",
        "attack ../x",
        "attack pt-reuse --report r.html",
        "shell --gdb",
        "shell --defenses=./x",
        "walk 0 --program x.c",
        "source /etc/passwd",
        "shell; id",
        "grade .",
        "walk 'x",
        "",
    ],
)
def test_a_classs_console_takes_no_file(line):
    with pytest.raises(Refusal):
        commands.words_of(line, is_class=True)


def test_a_command_may_be_pasted_from_a_handout():
    line = "$ vexlab walk  0xc0400000 --defenses=ptstore,cfi"
    assert commands.words_of(line, is_class=True) == line.split()[2:]


def test_sizes_and_rates_have_limits(classroom):
    student = classroom.visitor("s11").start("warmup")
    before = student.read("warmup", "walk.toml")
    for body in (b"#" * (2 << 20), iter([b"#" * (1 << 19)] * 3)):
        refused = student.save("warmup", "walk.toml", body)
        assert (refused.status_code, "limit of 1 MiB" in refused.text) == (413, True)
    assert student.read("warmup", "walk.toml") == before

    answers = [student.post("/labs/warmup/tasks/walk/check") for _ in range(61)]
    assert [one.status_code for one in answers] == [200] * 60 + [429]
    assert re.search(r"60 checks in 10 minutes. Try again in \d+ seconds", answers[-1].text)
    assert classroom.visitor("s12").start("warmup").check("warmup", "walk")["score"] == 0


def test_a_link_can_be_revoked_and_renewed(cli, classroom):
    old, student = classroom.link_of("s13"), classroom.visitor("s13").start(LAB)
    student.save(LAB, "attack.c", "// kept")
    classroom.visitor().post("/staff/links", data={"student": "s13", "action": "revoke"})
    assert (student.get("/").status_code, student.get(old).status_code) == (401, 403)
    assert classroom.link_of("s13") == ""

    renewed = cli("serve", *CLASS, "--renew", "s13", cwd=classroom.folder).out.strip()
    assert renewed == classroom.link_of("s13") != old
    assert Visitor(renewed).read(LAB, "attack.c")["text"] == "// kept"
    assert student.get("/").status_code == 401


def test_anothers_link_does_not_sign_a_student_in_unasked(classroom):
    student = classroom.visitor("s14")
    assert "signed in as someone else" in student.get(classroom.link_of("s15")).text
    assert "Student 14" in html.unescape(student.get("/").text)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--host", "0.0.0.0"], "Give that with --url"),
        (["--course", "course.toml"], "both --course and --roster"),
        (["--dask", "tcp://127.0.0.1:1"], "--dask is for a class"),
        (["--url", "https://example.edu/labs"], "with no path"),
        (["--port", "0", *CLASS], "Another `vexlab serve` has this course"),
    ],
)
def test_wrong_options_are_explained(cli, classroom, options, said):
    result = cli("serve", *options, cwd=classroom.folder, timeout=PATIENCE_SECONDS)
    assert (result.returncode, said in " ".join(result.err.split())) == (2, True), result.err
