"""A class's server: its queue, its staff's pages, its submissions, and what outlives it."""

import json
import os
import re
import threading
from datetime import UTC, datetime, timedelta

from tests.grading import teaching
from tests.web.serving import CLASS, COURSE, new_class, serving, until
from vexlab.labs import catalog, submission
from vexlab.labs.starters import solution
from vexlab.web.fair_queue import FairQueue

WALK = catalog.find("warmup").task("walk")
WARMUP = (*CLASS, "--lab", "warmup")
NEVER_ENDS = "int main(void) { for (;;); }\n"


def started(server, name):
    """Empties the task whose starter would take a whole core's build to grade."""
    student = server.visitor(name).start("warmup")
    student.save("warmup", catalog.find("warmup").task("spinal").file, "unfinished")
    return student


def test_people_take_turns():
    may_run, has_begun, ran = threading.Event(), threading.Event(), []

    def run(job):
        has_begun.set()
        may_run.wait()
        ran.append(job)

    queue, jobs = FairQueue(1, run), ["a2", "a3", "b1", "b2", "c1"]
    queue.add("a", "a1")
    has_begun.wait()
    for job in jobs:
        queue.add(job[0], job)
    promised = sorted(jobs, key=lambda job: queue.place_of(job[0], job))
    may_run.set()
    until(lambda: len(ran) == 6)
    assert ran[1:] == promised == ["b1", "c1", "a2", "b2", "a3"]


def test_the_staff_see_who_is_stuck_and_on_what_mistake(classroom):
    task = catalog.find("warmup").task("privilege")
    mistaken = solution(task).replace("(volatile uint32_t *)lab", "(uint32_t *)lab")
    for name in ("s20", "s21"):
        student = classroom.visitor(name).start("warmup")
        student.save("warmup", task.file, mistaken)
        student.check("warmup", task.name)
    page = classroom.visitor().get("/staff/labs/warmup").text
    stuck, mistakes = re.findall(r"<section.*?</section>", page, re.S)
    assert re.search(r"load.*Student 20.*Student 21", stuck, re.S)
    assert re.search(r">2</span>.*load-optimised-away", mistakes)


def test_a_kill_in_mid_check_loses_nothing(tmp_path):
    with serving(new_class(tmp_path), *WARMUP, "--jobs", "1") as server:
        first, second = (started(server, name) for name in ("s1", "s3"))
        first.save("warmup", "privilege.c", NEVER_ENDS).raise_for_status()
        first.post("/labs/warmup/submit").raise_for_status()
        assert second.post("/labs/warmup/tasks/walk/check").json()["place"] == 1
        first.save("warmup", WALK.file, solution(WALK)).raise_for_status()
        assert first.status("warmup", "privilege")["is_busy"]
        link = server.link_of("s1")
        server.process.kill()
    with serving(tmp_path, *WARMUP) as server:
        assert server.link_of("s1").rpartition("/")[2] == link.rpartition("/")[2]
        first = server.visitor("s1")
        packed = submission.unpack(first.get("/labs/warmup/submission.zip").content)
        assert packed.files["privilege.c"].decode() == NEVER_ENDS
        assert first.check("warmup", "walk")["score"] == 6


def test_grading_takes_the_servers_times_and_not_the_files(cli, tmp_path):
    deadline = (datetime.now(UTC) - timedelta(hours=36)).strftime("%Y-%m-%dT%H:%M:%SZ")
    with serving(new_class(tmp_path), *WARMUP) as server:
        student = started(server, "s1")
        student.post("/labs/warmup/submit")
        student.save("warmup", WALK.file, solution(WALK))
        before = datetime.now(UTC).replace(microsecond=0)
        student.post("/labs/warmup/submit")
        after = datetime.now(UTC)
    for file in tmp_path.glob("served/submissions/*/*/*.zip"):
        os.utime(file, (0, 0))
    teaching.write(tmp_path, {"course.toml": COURSE.replace("2099-01-01T00:00:00", deadline)})
    result = cli("grade", "served", *WARMUP, "--json", cwd=tmp_path)
    assert result.returncode == 0, result.err
    (row,) = (row for row in json.loads(result.out)["students"] if row["id"] == "s1")
    assert before <= datetime.fromisoformat(row["submitted"]) <= after
    assert row["score"] == 4.8


def test_a_group_has_one_latest_submission(cli, tmp_path):
    new_class(tmp_path, COURSE + "groups.pair = ['s1', 's3']\n")

    def scores():
        result = cli("grade", "served", *WARMUP, "--json", cwd=tmp_path)
        return [(row["status"], row["score"]) for row in json.loads(result.out)["students"][:3]]

    with serving(tmp_path, *WARMUP) as server:
        first, partner = (started(server, name) for name in ("s1", "s3"))
        first.save("warmup", WALK.file, solution(WALK))
        first.post("/labs/warmup/submit")
        assert "by <bdi>Student One" in partner.get("/labs/warmup").text
        assert "Student One" not in server.visitor("s4").start("warmup").get("/labs/warmup").text
        assert scores() == [("graded", 6), ("absent", None), ("graded", 6)]
        partner.save("warmup", WALK.file, solution(WALK).replace("768", "767"))
        partner.post("/labs/warmup/submit")
        assert "by <bdi>Student 3" in first.get("/labs/warmup").text
        assert scores() == [("graded", 5), ("absent", None), ("graded", 5)]


def test_work_and_links_outlast_a_spreadsheets_changes_to_the_roster(tmp_path):
    with serving(new_class(tmp_path, roster="id\n00123\nJDoe\nleft\n"), *WARMUP) as server:
        tokens = [server.link_of(name).rpartition("/")[2] for name in ("00123", "JDoe")]
        for name in ("00123", "JDoe", "left"):
            server.visitor(name).start("warmup").save("warmup", WALK.file, f"# {name}")
    with serving(new_class(tmp_path, roster="id\n123\njdoe\n"), *WARMUP) as server:
        server.wait_for_words("has no one for this work in .*: left")
        assert tokens == [server.link_of(name).rpartition("/")[2] for name in ("123", "jdoe")]
        texts = [server.visitor(name).read("warmup", WALK.file)["text"] for name in ("123", "jdoe")]
        assert texts == ["# 00123", "# JDoe"]


def test_late_work_replaces_nothing_without_a_warning(tmp_path):
    deadline = (datetime.now(UTC) - timedelta(hours=12)).strftime("%Y-%m-%dT%H:%M:%SZ")
    new_class(tmp_path, COURSE.replace("2099-01-01T00:00:00", deadline))
    late = "1 day late, which costs 10%"
    with serving(tmp_path, *WARMUP) as server:
        student = server.visitor("s1").start("warmup")
        assert late in student.post("/labs/warmup/submit").text
        assert student.post("/labs/warmup/submit", data={"late": ""}).status_code == 409
        assert student.post("/labs/warmup/submit", data={"late": late}).status_code == 200
        assert len(list(tmp_path.glob("served/submissions/warmup/s1/*.zip"))) == 2
        student.wait_for("warmup", "privilege")
        staffs = server.visitor().get("/staff/labs/warmup").text
        assert ("1 day late" in staffs, "Nobody is stuck" in staffs) == (True, True)

        teaching.write(tmp_path, {"overrides.csv": "student,lab,extension_days\ns1,warmup,2\n"})
        assert "day late" not in student.get("/labs/warmup").text


def test_the_page_gives_the_deadline_that_grading_will_use(cli, tmp_path):
    now = datetime.now(UTC)
    deadline, later = (f"{now + timedelta(hours=h):%Y-%m-%dT%H:%M:%SZ}" for h in (-60, 48))
    roster = f"id;Extension\nnone;\nshort;1\ndays;3\ndate;{later}\nboth;1\n"
    new_class(tmp_path, COURSE.replace("2099-01-01T00:00:00", deadline), roster)
    teaching.write(tmp_path, {"overrides.csv": "student,lab,extension_days\nboth,warmup,2\n"})
    expected, shown = {"none": 3, "short": 2, "days": 0, "date": 0, "both": 1}, {}
    with serving(tmp_path, *WARMUP) as server:
        for name in expected:
            page = started(server, name).post("/labs/warmup/submit").text
            shown[name] = int(next(iter(re.findall(r"That is (\d+) days? late", page)), 0))
    rows = json.loads(cli("grade", "served", *WARMUP, "--json", cwd=tmp_path).out)["students"]
    assert shown == {row["id"]: row["days_late"] for row in rows} == expected


def test_checks_run_on_dask(tmp_path, scheduler):
    from distributed import Client

    with serving(new_class(tmp_path / "class"), *WARMUP, "--dask", scheduler) as server:
        student = started(server, "s1")
        student.save("warmup", WALK.file, solution(WALK))
        assert student.check("warmup", "walk")["score"] == 6
    with Client(scheduler, set_as_default=False) as client:
        (executed,) = client.run(lambda dask_worker: dask_worker.state.executed_count).values()
    assert executed >= 2
