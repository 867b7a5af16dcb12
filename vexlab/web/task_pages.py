"""One task's page, with its checks, its hints and its replay."""

import re

from starlette.responses import HTMLResponse, JSONResponse, Response

from vexlab.labs import standings
from vexlab.labs.replays import ADVICE_TO_REPLAY
from vexlab.labs.results import TaskResult
from vexlab.labs.workspace import ANSWERS_FILE
from vexlab.model.task import Task
from vexlab.web import commands, files, handouts
from vexlab.web.checks import Check
from vexlab.web.limits import Refusal
from vexlab.web.visits import Visit, rendered

_MAX_PROBLEMS = 50
# What scalac says after a mismatch.
_TYPES = r"(?:\n +(?:found|required) *:.*)*"
# A replay is made where a student's work runs, so it has its own origin and can load nothing.
_REPLAY_POLICY = (
    "sandbox allow-scripts; default-src 'none'; style-src 'unsafe-inline'; "
    "script-src 'unsafe-inline'; frame-ancestors 'self'"
)


def problems_in(task: Task, result: TaskResult) -> list[dict[str, object]]:
    """Finds what GCC, scalac or SpinalHDL said about lines of the task's file."""
    file = re.escape(task.file)
    said = re.findall(
        rf"(?:^|[\s/]){file}:(\d+):(?:\d+:)? (?:fatal )?(error|warning): (.*{_TYPES})",
        result.trouble,
        re.M,
    )
    # SpinalHDL gives its complaint first, and then the calls that led to it.
    said = said or [
        (line, "error", text.strip())
        for text, line in re.findall(
            rf"^(.*[A-Z]{{4}}.*)\n(?:.*\n)??.*\({file}:(\d+)\)", result.trouble, re.M
        )
    ]
    return [
        {"line": int(line), "kind": kind, "text": text} for line, kind, text in said[:_MAX_PROBLEMS]
    ]


def _advice(result: TaskResult) -> str:
    """Says what a check's advice does, with this page's buttons in place of its commands."""
    advice = re.sub(ADVICE_TO_REPLAY, "Replay shows the run.", result.look_at)
    advice = re.sub(r" To run it alone: .*|, or run `vexlab lab hint \w+`", "", advice)
    return re.sub(r"\w+\.md says", "The handout says", advice)


def workbench(visit: Visit) -> Response:
    workspace = visit.workspace()
    task = visit.task(workspace)
    return visit.page(
        "task.html",
        lab=workspace.lab,
        task=task,
        known=standings.read(workspace.folder),
        handout=handouts.of_task(workspace.lab, task),
        editable=[task.file, ANSWERS_FILE],
        reading=files.for_reading(workspace),
        hints=workspace.hints(task),
        command=commands.usual_for(task),
    )


def status(visit: Visit) -> Response:
    workspace, checks = visit.workspace(), visit.server.checks
    task = visit.task(workspace)
    which = (visit.person, visit.lab, task.name)
    # A check is recorded before it is closed, so in this order no result is ever missed.
    check = checks.latest(*which)
    text, standing = files.text_of(workspace, task), standings.read(workspace.folder).get(task.name)
    result, is_current = standing and standing.result, bool(standing and standing.is_of(text))
    place = checks.queue.place_of(visit.person, check) if check else 0
    shown = {
        "check": check,
        "place": place,
        "result": result,
        "is_current": is_current,
        "plot": standing and standing.plot,
        "is_empty": not text.strip(),
    }
    fault = visit.site.for_students(checks.fault(*which))
    return JSONResponse(
        {
            "is_busy": check is not None,
            "queue_id": checks.queue_id,
            "place": place,
            "score": result and result.score,
            "is_complete": bool(result and result.is_complete),
            "html": rendered(
                "result.html", task=task, fault=fault, advice=result and _advice(result), **shown
            ),
            "problems": problems_in(task, result) if result and is_current and not check else [],
            "versions": files.versions(workspace, task.file, ANSWERS_FILE),
            "has_replay": bool(result and result.items)
            and checks.replay_file(*which, text).exists(),
        }
    )


def check(visit: Visit) -> Response:
    workspace = visit.workspace()
    task, with_replay = visit.task(workspace), "replay" in visit.connection.query_params
    text = workspace.work_on(task)
    visit.server.rates.checks.count(visit.person)
    visit.server.checks.add(Check(visit.person, visit.lab, task.name, text, with_replay))
    return status(visit)


def hint(visit: Visit) -> Response:
    with files.changing[visit.site.folder_of(visit.person, visit.lab)]:
        workspace = visit.workspace()
        task = visit.task(workspace)
        hints = workspace.hints(task, one_more=True)
        workspace.save()
    return JSONResponse({"hints": hints, "of": len(task.hints)})


def replay_page(visit: Visit) -> Response:
    workspace = visit.workspace()
    known = standings.read(workspace.folder)
    return visit.page("replay.html", lab=workspace.lab, task=visit.task(workspace), known=known)


def replay(visit: Visit) -> Response:
    workspace = visit.workspace()
    task = visit.task(workspace)
    file = visit.server.checks.replay_file(
        visit.person, visit.lab, task.name, files.text_of(workspace, task)
    )
    if not file.exists():
        raise Refusal(404, f"There is no replay of {task.file} as it is now.", "Record one.")
    return HTMLResponse(file.read_bytes(), headers={"Content-Security-Policy": _REPLAY_POLICY})
