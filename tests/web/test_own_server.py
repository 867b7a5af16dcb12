"""One student's server, on the ordinary workspace."""

import json
import re

import psutil

from tests.web.serving import serving
from vexlab.labs import catalog, submission
from vexlab.labs.starters import solution


def test_it_listens_on_loopback(own_server):
    sockets = psutil.Process(own_server.process.pid).net_connections()
    assert {one.laddr.ip for one in sockets} == {"127.0.0.1"}


def test_the_browser_and_the_command_line_share_a_workspace(cli, tmp_path):
    cli("lab", "start", "warmup", cwd=tmp_path)
    folder, walk = tmp_path / "warmup", catalog.find("warmup").task("walk")
    (folder / walk.file).write_bytes(b"# saved\r\n# on Windows\r\n")
    with serving(folder) as server:
        student = server.visitor()
        student.save("warmup", walk.file, solution(walk)).raise_for_status()
        assert (folder / walk.file).read_bytes() == solution(walk).replace("\n", "\r\n").encode()
        assert json.loads(cli("lab", "check", "walk", "--json", cwd=folder).out)["score"] == 6
        assert student.status("warmup", "walk")["score"] == 6
        assert "6 of 20" in student.get("/").text

        cli("lab", "hint", "walk", cwd=folder)
        assert len(student.post("/labs/warmup/tasks/walk/hint").json()["hints"]) == 2
        student.post("/labs/warmup/submit")
    packed = submission.unpack((folder / "warmup.zip").read_bytes())
    assert packed.files[walk.file] == (folder / walk.file).read_bytes()


def test_a_save_of_an_old_version_is_refused(own_server):
    student = own_server.visitor().start("warmup")
    old, file = student.read("warmup", "walk.toml"), own_server.folder / "warmup/walk.toml"
    file.write_text("# newer\n")
    refused = student.save("warmup", "walk.toml", "# older\n", old["version"])
    assert (refused.status_code, refused.json()["text"]) == (409, "# newer\n")
    assert file.read_text() == "# newer\n"


def test_a_check_shows_what_an_attack_plots(own_server):
    student = own_server.visitor().start("warmup")
    program = '#include <stdio.h>\nint main(void) { puts("plot cached 7\\nplot cached 7"); }\n'
    student.save("warmup", "privilege.c", program)
    assert "cached: 2 values" in student.check("warmup", "privilege")["html"]


def test_every_task_of_every_level_has_its_page(own_server):
    student = own_server.visitor()
    for lab in catalog.all_labs().values():
        for level in lab.offered_levels:
            student.post(f"/labs/{lab.name}/start", data={"level": level, "student": "s1"})
        for task in lab.with_levels(dict.fromkeys(lab.offered_levels, 1)).for_student("s1").tasks:
            page = student.get(f"/labs/{lab.name}/tasks/{task.name}").raise_for_status().text
            assert re.search(r'id="handout".*?<h[12]>.{300}.*</article>', page, re.S), task.name
            assert "EDITION_" not in page, (lab.name, task.name)
            assert page.count("<h2>Task") <= 1, (lab.name, task.name)
