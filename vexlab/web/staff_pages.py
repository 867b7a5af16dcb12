"""What the staff see of a class: who is stuck where, the commonest mistakes, and the links."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from starlette.responses import RedirectResponse, Response

from vexlab.base.errors import LabError
from vexlab.grading.served import Receipt
from vexlab.labs import standings
from vexlab.labs.standings import Standing
from vexlab.web import class_links
from vexlab.web.classroom import Classroom
from vexlab.web.lab_pages import score_of
from vexlab.web.limits import Refusal
from vexlab.web.links import Person
from vexlab.web.site import Site
from vexlab.web.visits import Visit


@dataclass(frozen=True)
class _Row:
    person: Person
    known: dict[str, Standing]
    score: float
    latest: Receipt | None


def for_staff(handle: Callable[[Visit], Response]) -> Callable[[Visit], Response]:
    def checked(visit: Visit) -> Response:
        if not visit.person.is_staff:
            raise Refusal(403, "This page is for the staff.")
        return handle(visit)

    return checked


def _students(visit: Visit) -> list[Person]:
    return [person for person in visit.site.links.people if not person.is_staff]


def _hashes_of_starters(site: Site, person: Person, lab: str) -> set[str]:
    with suppress(LabError):
        return set(site.workspace(person, lab).state.handed_out.values())
    return set()


def first_lab(visit: Visit) -> Response:
    return RedirectResponse(f"/staff/labs/{next(iter(visit.site.labs))}", 303)


def progress(visit: Visit) -> Response:
    site, lab, rows = visit.site, visit.site.labs[visit.lab], []
    stuck: dict[tuple[str, str], list[tuple[Person, Standing]]] = defaultdict(list)
    mistakes = Counter[tuple[str, str, str]]()
    for person in _students(visit):
        known = standings.read(site.folder_of(person, lab.name))
        latest = next(iter(site.receipts(person, lab.name)), None)
        rows.append(_Row(person, known, score_of(known, lab.tasks), latest))
        # Handing in checks every task, but no one is stuck on one that they have not begun.
        starters = _hashes_of_starters(site, person, lab.name) if known else set()
        for task, standing in known.items():
            mistakes.update((task, name, text) for name, text in standing.mistakes.items())
            if standing.stuck_on and standing.sha256 not in starters:
                stuck[task, standing.stuck_on].append((person, standing))
    for people in stuck.values():
        people.sort(key=lambda pair: -pair[1].stuck_checks)
    return visit.page(
        "staff.html",
        lab=lab,
        rows=rows,
        stuck=sorted(stuck.items(), key=lambda pair: -len(pair[1])),
        mistakes=mistakes.most_common(),
        waiting=len(visit.server.checks.queue),
        now=time.time(),
    )


def links(visit: Visit) -> Response:
    rows = [(one, visit.site.links.link(one, visit.server.origin)) for one in _students(visit)]
    return visit.page("links.html", lab=None, rows=rows)


def links_as_csv(visit: Visit) -> Response:
    saving = {"Content-Disposition": f'attachment; filename="{class_links.LIST_OF_LINKS}"'}
    table = class_links.links_as_csv(visit.site.links, visit.server.origin)
    return Response(table, media_type="text/csv", headers=saving)


def replace_link(visit: Visit) -> Response:
    site, form = visit.site, visit.form
    assert isinstance(site, Classroom)
    for number, person in enumerate(_students(visit)):
        if person.id == form.get("student") and form.get("action") in ("renew", "revoke"):
            site.links.replace(person, with_a_new_one=form["action"] == "renew")
            class_links.write_links(site.course, site.links, visit.server.origin)
            return RedirectResponse(f"/staff/links#row-{number}", 303)
    raise Refusal(400, "That names no student of the roster, or nothing to do.")
