"""Every route of the server, and the loop that serves them."""

import socket
from functools import partial
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles

from vexlab.base.errors import LabError
from vexlab.base.paths import PACKAGE
from vexlab.build import web_parts
from vexlab.web import files, lab_pages, signing_in, staff_pages, task_pages
from vexlab.web.consoles import Consoles
from vexlab.web.limits import MAX_KEYS_BYTES, Refusal
from vexlab.web.visits import Server, guarded, private, refused

_LAB, _TASK = "/labs/{lab}", "/labs/{lab}/tasks/{task}"
FOR_EVERYONE = (
    ("GET", "/", lab_pages.home),
    ("POST", "/leave", signing_in.leave),
    ("GET", _LAB, lab_pages.overview),
    ("POST", f"{_LAB}/start", lab_pages.start),
    ("POST", f"{_LAB}/submit", lab_pages.submit),
    ("GET", f"{_LAB}/submission.zip", lab_pages.download),
    ("GET", f"{_LAB}/files/{{name:path}}", files.read),
    ("PUT", f"{_LAB}/files/{{name:path}}", files.save),
    ("GET", _TASK, task_pages.workbench),
    ("GET", f"{_TASK}/status", task_pages.status),
    ("POST", f"{_TASK}/check", task_pages.check),
    ("POST", f"{_TASK}/hint", task_pages.hint),
    ("GET", f"{_TASK}/replay", task_pages.replay_page),
    ("GET", f"{_TASK}/replay.html", task_pages.replay),
)
FOR_THE_STAFF = (
    ("GET", "/staff", staff_pages.first_lab),
    ("GET", f"/staff{_LAB}", staff_pages.progress),
    ("GET", "/staff/links", staff_pages.links),
    ("POST", "/staff/links", staff_pages.replace_link),
    ("GET", "/staff/links.csv", staff_pages.links_as_csv),
)


def application(server: Server) -> Starlette:
    colours = (PACKAGE / "debug/colours.css").read_bytes()

    async def give_colours(_request: Request) -> Response:
        return Response(colours, media_type="text/css")

    async def no_route(request: Request, error: Exception) -> Response:
        status = error.status_code if isinstance(error, HTTPException) else 404
        return refused(server.site, request, Refusal(status, "There is no such page."))

    pages = [
        *FOR_EVERYONE,
        *((how, path, staff_pages.for_staff(one)) for how, path, one in FOR_THE_STAFF),
    ]
    routes: list[BaseRoute] = [
        *(Route(path, private(server, one), methods=[method]) for method, path, one in pages),
        Route(
            "/join/{token}",
            guarded(server, partial(signing_in.join, server)),
            methods=["GET", "POST"],
        ),
        WebSocketRoute(f"{_LAB}/console", Consoles(server).endpoint),
        Route("/colours.css", give_colours),
        Mount("/static", StaticFiles(directory=Path(__file__).parent / "static")),
        Mount("/parts", StaticFiles(directory=web_parts.folder())),
    ]
    app = Starlette(routes=routes, exception_handlers={HTTPException: no_route})
    # That redirect would be built from the name that the request gave.
    app.router.redirect_slashes = False
    return app


def listening(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=1024
        )
    except OSError as error:
        reason = (error.strerror or str(error)).partition(" (")[0]
        raise LabError(
            f"Cannot listen on port {port} of {host}: {reason}.",
            "If another `vexlab serve` has it, use that one. Or give another --port or --host.",
        ) from error


def serve(app: Starlette, listener: socket.socket) -> None:
    # A log of requests would hold the private links.
    settings = uvicorn.Config(
        app,
        ws="wsproto",
        ws_max_size=MAX_KEYS_BYTES,
        log_level="warning",
        access_log=False,
        server_header=False,
        proxy_headers=False,
        timeout_graceful_shutdown=2,
    )
    uvicorn.Server(settings).run([listener])
