"""`vexlab serve`."""

import fcntl
import os
import re
import socket
import threading
from argparse import ArgumentTypeError, Namespace
from pathlib import Path
from urllib.parse import urlsplit

from vexlab.base import progress
from vexlab.base.errors import LabError
from vexlab.cli.options import Commands, whole_number
from vexlab.course import course as courses
from vexlab.grading import roster as rosters
from vexlab.grading import runners
from vexlab.web import app, class_links, classroom
from vexlab.web.own_labs import OwnLabs
from vexlab.web.visits import LOOPBACK, Server

USUAL_PORT = 8471
_ONLY_FOR_A_CLASS = ("lab", "jobs", "dask", "revoke", "renew")


def _port(text: str) -> int:
    if (port := whole_number(text)) > 65535:
        raise ArgumentTypeError("a port is at most 65535")
    return port


def _url(text: str) -> str:
    found = re.fullmatch(r"(https?)://([a-z\d.-]+|\[[a-f\d:]+\])(:\d{1,5})?/?", text.lower())
    if not found:
        raise ArgumentTypeError(
            "give a scheme and a name with no path, as in https://labs.example.edu"
        )
    # A browser leaves the usual port out of the origin that it sends.
    return found[0].rstrip("/").removesuffix(":443" if found[1] == "https" else ":80")


def _origin(options: Namespace, port: int) -> str:
    host = f"[{options.host}]" if ":" in options.host else options.host
    return str(options.url or f"http://{host}:{port}")


def _check(options: Namespace) -> None:
    if bool(options.course) != bool(options.roster):
        raise LabError("A class needs both --course and --roster.", "Give both, or neither.")
    if not options.course and (
        given := [n for n in _ONLY_FOR_A_CLASS if getattr(options, n) is not None]
    ):
        raise LabError(f"--{given[0]} is for a class.", "Give --course and --roster too.")
    if options.course and options.folder:
        raise LabError("A class's work is kept beside its course file.", "Leave out the folder.")
    if options.folder and not options.folder.is_dir():
        raise LabError(f"{options.folder} is not a folder.", "Name the one that holds your labs.")
    if options.jobs == 0:
        raise LabError("0 jobs would check nothing.", "Give --jobs 1 or more.")
    if options.host not in LOOPBACK and not options.url:
        raise LabError(
            f"On {options.host}, the server must know the address by which people reach it.",
            "Give that with --url. docs/browser.md shows how to put a TLS proxy in front.",
        )


def _replace_link(options: Namespace) -> int:
    """It works beside a running server, which notices at the person's next request."""
    course, name = courses.load(options.course), options.revoke or options.renew
    roster, links = class_links.roster_and_links(rosters.read_sheet(options.roster, course), course)
    origin = _origin(options, options.port)
    if name == class_links.STAFF.id:
        person = class_links.STAFF
    else:
        student = roster.only(name, "--revoke" if options.revoke else "--renew")
        person = next(one for one in links.people if one.id == student.id and not one.is_staff)
    origin = options.url or class_links.last_origin(course) or origin
    links.replace(person, with_a_new_one=not options.revoke)
    class_links.write_links(course, links, origin)
    progress.say(f"the old link of {person.name} no longer works")
    print(links.link(person, origin) or f"{person.name} has no link now. Their work is kept.")
    return 0


def _be_the_only_server(folder: Path) -> None:
    """Two servers would each miss the other's saves. The lock lasts as long as this process."""
    try:
        fcntl.flock(os.open(folder / "running", os.O_CREAT, 0o600), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise LabError("Another `vexlab serve` has this course.", "Stop that one first.") from None


def _serve_a_class(options: Namespace, listener: socket.socket, origin: str) -> None:
    course = courses.load(options.course)
    with runners.runner(options.jobs, options.dask) as runner:
        site = classroom.Classroom(course, options.roster, options.lab or (), runner)
        _be_the_only_server(site.folder)
        application = app.application(Server(site, origin))
        print(f"Each student's link is in {class_links.write_links(course, site.links, origin)}")
        staffs = site.links.link(class_links.STAFF, origin) or "revoked. `--renew staff` makes one."
        print(f"The staff's link is {staffs}", flush=True)
        threading.Thread(target=site.build_what_checks_need, daemon=True).start()
        app.serve(application, listener)


def _serve(options: Namespace) -> int:
    _check(options)
    if options.revoke or options.renew:
        return _replace_link(options)
    listener = app.listening(options.host, options.port)
    origin = _origin(options, listener.getsockname()[1])
    if urlsplit(origin).hostname not in LOOPBACK and origin.startswith("http:"):
        progress.say("warning: with no TLS, anyone on the network can read the links and the work")
    if options.course:
        _serve_a_class(options, listener, origin)
        return 0
    site = OwnLabs(options.folder or Path())
    application = app.application(Server(site, origin))
    print(f"Open {site.links.link(site.links.people[0], origin)}", flush=True)
    progress.say("whoever has that link can run programs as you. Leave with Ctrl-C.")
    app.serve(application, listener)
    return 0


def add_commands(commands: Commands) -> None:
    serve = commands.add("serve", _serve)
    serve.add_argument(
        "folder",
        nargs="?",
        type=Path,
        metavar="FOLDER",
        help="holds your workspaces (default: this one)",
    )
    serve.add_argument(
        "--port", type=_port, default=USUAL_PORT, help=f"default: {USUAL_PORT}; 0 takes a free one"
    )
    serve.add_argument(
        "--host", default="127.0.0.1", metavar="ADDRESS", help="to listen on (default: 127.0.0.1)"
    )
    serve.add_argument("--url", type=_url, help="by which people reach it, such as a proxy's")
    group = serve.add_argument_group("for a class")
    group.add_argument("--course", type=Path, metavar="FILE", help="the course file")
    group.add_argument("--roster", type=Path, metavar="FILE", help="each of these gets a link")
    group.add_argument(
        "--lab", action="append", metavar="LAB", help="serve only these (default: all)"
    )
    group.add_argument(
        "--jobs", type=whole_number, metavar="N", help="checks at once (default: one a core)"
    )
    group.add_argument("--dask", metavar="ADDRESS", help="run the checks on this Dask scheduler")
    link = group.add_mutually_exclusive_group()
    link.add_argument("--revoke", metavar="STUDENT", help="end this student's link, and exit")
    link.add_argument("--renew", metavar="STUDENT", help="end it, print a new one, and exit")
