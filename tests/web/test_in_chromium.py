"""The pages, as a student and the staff use them."""

import json

from tests.grading import teaching
from tests.web.serving import CLASS, MARKUP, serving, until
from vexlab.course import course as courses
from vexlab.labs import catalog
from vexlab.labs.starters import solution

EDITOR = "document.querySelector('.CodeMirror').CodeMirror"


def follow(page, link):
    """A task's page saves before it leaves, so the click may end while it is still on show."""
    with page.expect_event("load"):
        page.click(link)


def open_task(page, name):
    follow(page, f".tasks a[href$='/{name}']")
    page.wait_for_selector(f"[data-task$='/{name}'][data-is-ready]")


def begin(page, lab):
    follow(page, f"a.card[href='/labs/{lab}']")
    follow(page, "text=Start this lab")
    page.wait_for_selector("[data-is-ready]")
    return page


def replace_text(page, text):
    page.click(".CodeMirror")
    page.keyboard.press("Control+A")
    page.keyboard.insert_text(text)


def checked(page):
    with page.expect_response("**/check"):
        page.keyboard.press("Control+Enter")
    status = page.url + "/status"
    until(lambda: not page.request.get(status).json()["is_busy"])
    score = page.request.get(status).json()["score"]
    page.wait_for_selector(f"#results .verdict b:text-matches('^{score:g} of')")
    return page.inner_text("#results")


def run_in_console(page, command, awaited):
    page.click("[role=tab]:text('Console')")
    page.fill("#command", command)
    page.keyboard.press("Enter")
    page.wait_for_selector(f"#terminal .xterm-rows:has-text({json.dumps(awaited)})")


def test_a_lab_from_the_first_page_to_a_grade(cli, classroom, new_page):
    course = courses.load(classroom.folder / "course.toml")
    handout = teaching.handout_in(course.bundle_file("warmup"))
    privilege, walk, spinal = catalog.find("warmup").tasks
    page = begin(new_page(classroom.link_of("s1")), "warmup")
    assert "Goal:" in page.inner_text("#handout")

    replace_text(page, "int main(void)\n{\n\treturn missing;\n}\n")
    assert "0 of 6 points" in checked(page)
    problem = page.wait_for_selector(".CodeMirror-code > div:nth-child(3) .problem")
    assert "undeclared" in problem.inner_text()
    page.click("[role=tab]:text('Hints')")
    page.click("#hint")
    assert page.wait_for_selector("#hints li").text_content() == privilege.hints[0]
    replace_text(page, teaching.solved(privilege, handout))
    assert "6 of 6 points" in checked(page)
    page.click("#replay")
    page.frame_locator("#player").locator(".side .box").first.wait_for()
    until(lambda: page.frames[1].evaluate("document.hasFocus()"))

    open_task(page, "walk")
    run_in_console(page, "vexlab walk 0xc0012344 --defenses secure-region", "physical 0x40012344")
    run_in_console(page, "vexlab shell", "student@vexlab")
    page.keyboard.type("echo $((6 * 7))th\n")
    page.wait_for_selector("#terminal .xterm-rows:has-text('42th')")
    replace_text(page, solution(walk))

    open_task(page, "spinal")
    replace_text(page, solution(spinal) + "\nobject Wrong { val bit: Int = true }\n")
    checked(page)
    assert "required: Int" in page.wait_for_selector(".problem").inner_text()
    replace_text(page, solution(spinal))
    follow(page, "text=Hand in")
    assert "The end of its task's page says how" in page.inner_text("main")
    page.click("#hand-in button")
    page.wait_for_selector("#receipt:has-text('20 of 20')")

    result = cli("grade", "served", "--lab", "warmup", *CLASS, "--json", cwd=classroom.folder)
    assert result.returncode == 0, result.err
    assert {row["id"]: row["score"] for row in json.loads(result.out)["students"]}["s1"] == 20


def test_a_file_that_changed_on_disk_is_never_overwritten_in_silence(own_server, new_page):
    page = begin(new_page(own_server.link, color_scheme="dark"), "injection")
    file = own_server.folder / "injection/attack.c"
    replace_text(page, "// typed")
    until(lambda: page.wait_for_timeout(50) or file.read_text() == "// typed")
    page.wait_for_selector("#saving:text-is('Saved')")

    file.write_text("// from another editor")
    page.wait_for_selector(".CodeMirror-line:has-text('from another editor')")

    page.route("**/status", lambda route: route.abort())
    file.write_text("// changed again")
    page.keyboard.insert_text(" and here")
    page.wait_for_selector("#conflict:visible")
    mine = page.evaluate(f"{EDITOR}.getValue()")
    assert file.read_text() == "// changed again"
    page.click("#keep-mine")
    until(lambda: page.wait_for_timeout(50) or file.read_text() == mine)
    page.keyboard.press("Control+Z")
    until(lambda: page.wait_for_timeout(50) or file.read_text() == "// changed again")


def test_the_page_says_that_a_restart_lost_its_check(tmp_path, new_page):
    with serving(tmp_path) as server:
        page = begin(new_page(server.link), "warmup")
        replace_text(page, "int main(void) { for (;;); }")
        page.click("#check")
        page.wait_for_selector("#results .busy")
        server.process.kill()
        page.wait_for_selector("#results :text('cannot be reached')")
    with serving(tmp_path, "--port", server.origin.rpartition(":")[2]):
        page.wait_for_selector("#results :text('was restarted')")
        replace_text(page, "unfinished")
        assert "was restarted" not in checked(page)


def test_undo_reaches_back_past_another_page(own_server, new_page):
    page = begin(new_page(own_server.link), "injection")
    starter = page.evaluate(f"{EDITOR}.getValue()")
    replace_text(page, "x")
    open_task(page, "defense")
    open_task(page, "attack")
    assert page.evaluate(f"{EDITOR}.getValue()") == "x"
    page.click(".CodeMirror")
    page.keyboard.press("Control+Z")
    assert page.evaluate(f"{EDITOR}.getValue()") == starter
    page.set_viewport_size({"width": 400, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 400


def test_the_keyboard_can_leave_the_editor_and_reach_a_hint(own_server, new_page):
    page = begin(new_page(own_server.link), "injection")
    for _ in range(30):
        if not page.evaluate(f"{EDITOR}.hasFocus()"):
            page.keyboard.press("Tab")
    for key in ("Escape", "ArrowRight", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    page.wait_for_selector("#hints li")
    assert page.evaluate("document.documentElement.scrollWidth") == 1280


def test_names_and_output_stay_text(classroom, new_page):
    page = begin(new_page(classroom.link_of("s2")), "injection")
    replace_text(page, f'#include <stdio.h>\nint main(void) {{ puts("{MARKUP}"); }}\n')
    assert MARKUP in checked(page)
    staff = new_page(classroom.link)
    follow(staff, "nav >> text=injection")
    assert MARKUP in staff.inner_text("#stuck")
    pages = [page, staff, new_page(classroom.link)]
    follow(pages[2], "nav >> text=Links")
    for one in pages:
        assert MARKUP in one.inner_text("body")
        assert one.locator("#planted").count() == 0


def test_another_site_cannot_drive_it(classroom, own_server, chromium):
    """The other site is another port, to which a browser sends the same cookies."""
    work = classroom.visitor("s3").start("injection")
    with chromium.new_context(bypass_csp=True) as context:
        page = context.new_page()
        page.goto(classroom.link_of("s3"))
        page.goto(own_server.link)
        lab = f"{classroom.origin}/labs/injection"
        options = "{method: 'POST', mode: 'no-cors', credentials: 'include'}"
        page.evaluate(f"fetch('{lab}/submit', {options}).catch(() => null)")
        socket = f"new WebSocket('{lab.replace('http', 'ws')}/console?command=shell')"
        handlers = "{onopen: () => tell(true), onerror: () => tell(false)}"
        opens = f"new Promise(tell => Object.assign({socket}, {handlers}))"
        assert not page.evaluate(opens)
        assert work.get("/labs/injection/submission.zip").status_code == 404
        page.goto(lab)
        page.evaluate(f"fetch('{lab}/submit', {options}).then(() => null)")
        assert page.evaluate(opens)
    assert work.get("/labs/injection/submission.zip").status_code == 200


def test_a_classs_console_shows_no_solution(classroom, new_page):
    page = begin(new_page(classroom.link_of("s4")), "injection")
    run_in_console(page, "vexlab source init/version.c", "version-timestamp.c")
    run_in_console(
        page, "vexlab attack pt-inject --defenses walker-check", "Stopped by walker-check"
    )
    run_in_console(page, "vexlab attack pt-inject --source a.c", "does not take '--source'")
    run_in_console(page, "vexlab source a/../../course.toml", "Linux has no file")
    run_in_console(page, "vexlab lab verify", "use Check, Hints and Hand in")
    assert page.wait_for_selector("#disconnect:disabled")
