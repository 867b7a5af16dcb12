"""The way in for every request: whose it is, where it comes from, and whether it is too much."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import jinja2
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, HTTPConnection, Request
from starlette.responses import HTMLResponse, JSONResponse, Response

from vexlab.base.errors import LabError, MachineError
from vexlab.labs.workspace import Workspace
from vexlab.model.task import Task
from vexlab.web.checks import Checks
from vexlab.web.limits import MAX_BODY_BYTES, Rates, Refusal
from vexlab.web.links import Person
from vexlab.web.site import Site

LOOPBACK = ("localhost", "127.0.0.1", "::1")
_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    auto_reload=False,
)
_TEMPLATES.filters["number"] = "{:g}".format
# The editor and the terminal add styles of their own.
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def rendered(template: str, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(**values)


class Server:
    """`origin` is how its users reach it, such as https://labs.example.edu."""

    def __init__(self, site: Site, origin: str) -> None:
        self.site, self.origin, self.checks, self.rates = site, origin, Checks(site), Rates()

    def require_our_own_pages(self, connection: HTTPConnection, changes_something: bool) -> None:
        """Another site can make a browser send a request, but not with ours as its origin."""
        host = connection.headers.get("host", "")
        try:
            is_ours = urlsplit(f"//{host}").hostname in (*LOOPBACK, urlsplit(self.origin).hostname)
        except ValueError:
            is_ours = False
        if not is_ours:
            raise Refusal(
                421, "This server does not go by that name.", "Its owner can give one with --url."
            )
        ours = (
            (self.origin, f"http://{host}")
            if urlsplit(f"//{host}").hostname in LOOPBACK
            else (self.origin,)
        )
        if changes_something and connection.headers.get("origin") not in ours:
            raise Refusal(403, "That request did not come from one of this server's own pages.")

    def known(self, connection: HTTPConnection) -> Person | None:
        return self.site.links.owner_of(connection.cookies.get(self.site.links.cookie, ""))

    def admitted(self, connection: HTTPConnection) -> Person:
        if not (person := self.known(connection)):
            source = "the staff sent you" if self.site.is_class else "`vexlab serve` printed"
            raise Refusal(401, "You are not signed in.", f"Open the private link that {source}.")
        self.rates.requests.count(person)
        return person


@dataclass(frozen=True)
class Visit:
    server: Server
    connection: HTTPConnection
    person: Person
    body: bytes = b""

    @property
    def site(self) -> Site:
        return self.server.site

    @property
    def form(self) -> dict[str, str]:
        return dict(parse_qsl(self.body[:4096].decode(errors="replace")))

    @property
    def lab(self) -> str:
        if (name := self.connection.path_params["lab"]) not in self.site.labs:
            raise Refusal(404, "There is no such lab here.")
        return str(name)

    def workspace(self) -> Workspace:
        """Gives the visitor's own. No route takes a person's name, so none can reach another's."""
        workspace = self.site.workspace(self.person, self.lab)
        if not workspace.state.handed_out:
            raise Refusal(404, "You have not started this lab.", "Start it from the list of labs.")
        return workspace

    def task(self, workspace: Workspace) -> Task:
        tasks = {task.name: task for task in workspace.lab.tasks}
        if (name := self.connection.path_params["task"]) not in tasks:
            raise Refusal(404, "This lab has no such task, or its level is not open.")
        return tasks[name]

    def page(self, template: str, **values: object) -> Response:
        return HTMLResponse(rendered(template, site=self.site, person=self.person, **values))


async def _body_of(request: Request) -> bytes:
    too_large = Refusal(
        413, f"That is larger than the limit of {MAX_BODY_BYTES >> 20} MiB.", "Make it smaller."
    )
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise too_large
    body = bytearray()
    async for part in request.stream():
        body += part
        if len(body) > MAX_BODY_BYTES:
            raise too_large
    return bytes(body)


def refused(site: Site, request: Request, error: LabError) -> Response:
    usual = 503 if isinstance(error, MachineError) else 400
    status, wait = (error.status, error.retry_seconds) if isinstance(error, Refusal) else (usual, 0)
    cause, remedy = site.for_students(error.cause), site.for_students(error.remedy)
    headers = _HEADERS | ({"Retry-After": str(wait)} if wait else {})
    if "text/html" in request.headers.get("accept", ""):
        lab = request.path_params.get("lab") if request.method == "POST" else None
        page = rendered("refusal.html", site=site, lab=lab, person=None, cause=cause, remedy=remedy)
        return HTMLResponse(page, status, headers)
    return JSONResponse({"error": f"{cause} {remedy}".strip()}, status, headers)


Endpoint = Callable[[Request], Awaitable[Response]]


def guarded(server: Server, handle: Endpoint) -> Endpoint:
    async def endpoint(request: Request) -> Response:
        try:
            server.require_our_own_pages(request, request.method not in ("GET", "HEAD"))
            response = await handle(request)
        except LabError as error:
            return refused(server.site, request, error)
        except ClientDisconnect:
            return Response(status_code=400)
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    return endpoint


def private(server: Server, handle: Callable[[Visit], Response]) -> Endpoint:
    """Makes the endpoint for a page that needs a link. `handle` runs on a thread, and may wait."""

    async def admit(request: Request) -> Response:
        person = server.admitted(request)
        return await run_in_threadpool(
            handle, Visit(server, request, person, await _body_of(request))
        )

    return guarded(server, admit)
