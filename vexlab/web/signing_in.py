"""Turns a private link into a cookie, so that the link is in no page's address."""

from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from vexlab.web.limits import Refusal
from vexlab.web.visits import Server, Visit, rendered

_COOKIE_SECONDS = 30 * 24 * 3600


async def join(server: Server, request: Request) -> Response:
    links, token = server.site.links, request.path_params["token"]
    if not (person := links.owner_of(token)):
        remedy = (
            "Ask the staff for a new one."
            if server.site.is_class
            else "Use the one that `vexlab serve` printed."
        )
        raise Refusal(403, "This link is incomplete, or has been revoked.", remedy)
    # Another site could send a student here with its own link, to have them work in its account.
    if request.method != "POST" and server.known(request) not in (None, person):
        return HTMLResponse(rendered("switch.html", site=server.site, person=None, other=person))
    response = RedirectResponse("/staff" if person.is_staff else "/", 303)
    is_secure = server.origin.startswith("https:")
    response.set_cookie(links.cookie, token, _COOKIE_SECONDS, secure=is_secure, httponly=True)
    return response


def leave(visit: Visit) -> Response:
    response = RedirectResponse("/", 303)
    # The editor's history is kept there, and the next person may use the same tab.
    response.headers["Clear-Site-Data"] = '"storage"'
    response.delete_cookie(visit.site.links.cookie)
    return response
