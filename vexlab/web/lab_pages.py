"""The list of labs, and one lab's page: its tasks, its levels and its submissions."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from starlette.responses import RedirectResponse, Response

from vexlab.base.errors import LabError
from vexlab.base.user_text import decoded
from vexlab.grading.served import Receipt
from vexlab.labs import answers, standings, submission
from vexlab.labs.standings import Standing
from vexlab.labs.submission import Submission
from vexlab.labs.workspace import ANSWERS_FILE, Workspace, as_text
from vexlab.model.task import Task
from vexlab.web import files, handouts
from vexlab.web.checks import Check
from vexlab.web.limits import MAX_SUBMISSIONS_OF_A_LAB, Refusal
from vexlab.web.visits import Visit


@dataclass(frozen=True)
class _HandedIn:
    receipt: Receipt
    sha256: str
    # The score of each task whose last check was of this very text.
    scores: dict[str, float]
    changed_since: list[str]
    warning: str


def score_of(known: dict[str, Standing], tasks: list[Task]) -> float:
    return round(sum(known[task.name].last["score"] for task in tasks if task.name in known), 2)


def home(visit: Visit) -> Response:
    site, cards = visit.site, []
    for name in site.labs:
        lab, is_started = site.labs[name], False
        # One damaged workspace must not hide the others. Its own page says what is wrong.
        with suppress(LabError):
            workspace = site.workspace(visit.person, name)
            lab, is_started = workspace.lab, bool(workspace.state.handed_out)
        known = standings.read(site.folder_of(visit.person, name))
        card = {"lab": lab, "is_started": is_started, "score": score_of(known, lab.tasks)}
        card |= {"points": sum(task.points for task in lab.tasks)}
        cards.append(card | {"is_handed_in": bool(site.receipts(visit.person, name))})
    return visit.page("home.html", cards=cards)


def _handed_in(workspace: Workspace, receipt: Receipt, known: dict[str, Standing]) -> _HandedIn:
    packed = receipt.file.read_bytes()
    inside = submission.unpack(packed).files
    scores = {
        task.name: known[task.name].last["score"]
        for task in workspace.lab.tasks
        if task.name in known and known[task.name].is_of(as_text(inside.get(task.file, b"")))
    }
    now = files.versions(workspace, *files.editable(workspace))
    # A level that was opened later has files that the submission lacks, and that may be untouched.
    then = workspace.state.handed_out | {
        n: hashlib.sha256(f).hexdigest() for n, f in inside.items()
    }
    changed = [name for name in now if now[name] != then.get(name) and not receipt.by]
    warning = answers.warning(workspace.lab, decoded(inside.get(ANSWERS_FILE, b"")))
    return _HandedIn(receipt, hashlib.sha256(packed).hexdigest(), scores, changed, warning)


def overview(visit: Visit) -> Response:
    site, person = visit.site, visit.person
    workspace, receipts = site.workspace(person, visit.lab), site.receipts(person, visit.lab)
    lab, known = workspace.lab, standings.read(workspace.folder)
    latest = None
    # A student's own archive may be anything by now.
    with suppress(LabError):
        latest = _handed_in(workspace, receipts[0], known) if receipts else None
    return visit.page(
        "lab.html",
        lab=lab,
        workspace=workspace,
        opening=handouts.opening_of(lab),
        known=known,
        changed=[
            task.name
            for task in lab.tasks
            if task.name in known and not known[task.name].is_of(files.text_of(workspace, task))
        ],
        running=[t.name for t in lab.tasks if visit.server.checks.latest(person, lab.name, t.name)],
        closed=[
            level for level in lab.offered_levels if level not in lab.levels and not site.is_class
        ],
        latest=latest,
        deadline=site.deadline(person, lab.name),
        late=site.lateness(person, lab.name, datetime.now(UTC)),
    )


def start(visit: Visit) -> Response:
    """Makes the workspace, or brings it up to date. A student's own may open more levels."""
    with files.changing[visit.site.folder_of(visit.person, visit.lab)]:
        workspace, form = visit.site.workspace(visit.person, visit.lab), visit.form
        is_new, level = not workspace.state.handed_out, form.get("level")
        if not visit.site.is_class:
            workspace.open([level] if level else [], form.get("student") or None)
        list(workspace.hand_out(for_editors=False))
    first = f"/tasks/{workspace.lab.tasks[0].name}" * is_new
    return RedirectResponse(f"/labs/{visit.lab}{first}", 303)


def submit(visit: Visit) -> Response:
    """The archive is safe before any check begins, so no check can lose or delay it."""
    site, person, workspace = visit.site, visit.person, visit.workspace()
    visit.server.rates.submissions.count(person)
    earlier = site.receipts(person, visit.lab)
    late = site.lateness(person, visit.lab, datetime.now(UTC))
    if earlier and late and visit.form.get("late") != late:
        cause = f"Nothing was handed in. By now it would be {late}."
        raise Refusal(409, cause, "Your earlier submission stands. To replace it, submit again.")
    if len(earlier) >= MAX_SUBMISSIONS_OF_A_LAB:
        cause = f"The limit is {MAX_SUBMISSIONS_OF_A_LAB} submissions of a lab."
        raise Refusal(429, cause, "Your latest one counts. Ask the staff if it must be replaced.")
    work = workspace.files_to_hand_in()
    site.hand_in(
        person, visit.lab, submission.pack(Submission(visit.lab, work, workspace.state.hints_shown))
    )
    known = standings.read(workspace.folder)
    for task in workspace.lab.tasks:
        text = as_text(work[task.file])
        if task.name not in known or not known[task.name].is_of(text):
            visit.server.checks.add(Check(person, visit.lab, task.name, text, with_replay=False))
    return RedirectResponse(f"/labs/{visit.lab}#hand-in", 303)


def download(visit: Visit) -> Response:
    for latest in visit.site.receipts(visit.person, visit.lab)[:1]:
        saving = {"Content-Disposition": f'attachment; filename="{visit.lab}.zip"'}
        return Response(latest.file.read_bytes(), media_type="application/zip", headers=saving)
    raise Refusal(404, "You have not handed this lab in.")
