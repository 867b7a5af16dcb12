"""The guest's console: one of vexlab's commands on a terminal, joined to a WebSocket."""

import asyncio
import os
import pty
import termios
import threading
from contextlib import suppress

from starlette.concurrency import run_in_threadpool
from starlette.websockets import WebSocket, WebSocketDisconnect

from vexlab.base.errors import LabError
from vexlab.grading.sandbox import Exceeded
from vexlab.web import commands
from vexlab.web.limits import MAX_CONSOLES, Refusal
from vexlab.web.links import Person
from vexlab.web.visits import Server, Visit

_READ_BYTES = 4096
_POLICY_VIOLATION = 1008
_ENDING_TENTHS = 20


class _Left(Exception):
    """The console's user has closed it, or has lost their link."""


def _window_size(socket: WebSocket) -> tuple[int, int]:
    def number(name: str, usual: int) -> int:
        text = socket.query_params.get(name, "")
        return int(text) if text.isascii() and text.isdigit() and len(text) <= 3 else usual

    return number("rows", 24), number("columns", 80)


async def _show_output(socket: WebSocket, terminal: int) -> None:
    """Returns when the shell has let go of its end of the terminal."""
    loop, readable = asyncio.get_running_loop(), asyncio.Event()
    with suppress(OSError, WebSocketDisconnect, RuntimeError):
        while True:
            loop.add_reader(terminal, readable.set)
            try:
                await readable.wait()
            finally:
                loop.remove_reader(terminal)
            readable.clear()
            with suppress(BlockingIOError):
                await socket.send_bytes(os.read(terminal, _READ_BYTES))


async def _pass_keys(socket: WebSocket, terminal: int) -> None:
    """Returns when the page has gone. Keys that the guest has no room for are dropped."""
    while (message := await socket.receive())["type"] == "websocket.receive":
        with suppress(OSError):
            os.write(terminal, message.get("bytes") or (message.get("text") or "").encode())
        # A flood of messages must leave the server time for pages.
        await asyncio.sleep(0.002)


class Consoles:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._in_use: set[Person] = set()

    def _run(self, visit: Visit, words: list[str], terminal: int, has_left: threading.Event) -> str:
        def on_poll() -> None:
            if has_left.is_set() or not self._server.known(visit.connection):
                raise _Left

        try:
            visit.site.console(visit.person, visit.lab, words, terminal, on_poll)
        except Exceeded as limit:
            return f"The console reached {limit}."
        except _Left:
            pass
        finally:
            os.close(terminal)
        return ""

    async def _join(self, visit: Visit, words: list[str], socket: WebSocket) -> str:
        ours, theirs = pty.openpty()
        os.set_blocking(ours, False)
        termios.tcsetwinsize(theirs, _window_size(socket))
        has_left = threading.Event()
        output, keys = (
            asyncio.create_task(side(socket, ours)) for side in (_show_output, _pass_keys)
        )
        keys.add_done_callback(lambda _task: has_left.set())
        try:
            ending = await run_in_threadpool(self._run, visit, words, theirs, has_left)
            await asyncio.wait([output], timeout=1)
            return ending
        finally:
            has_left.set()
            for one in (output, keys):
                one.cancel()
            await asyncio.wait([output, keys])
            os.close(ours)

    async def _serve(self, socket: WebSocket) -> str:
        visit = Visit(self._server, socket, self._server.admitted(socket))
        visit.workspace()
        words = commands.words_of(socket.query_params.get("command", ""), visit.site.is_class)
        # A command that has just been stopped may need a moment to end.
        for _ in range(_ENDING_TENTHS):
            if visit.person in self._in_use:
                await asyncio.sleep(0.1)
        if visit.person in self._in_use:
            raise Refusal(429, "You have a console open already.", "Close that one first.")
        if len(self._in_use) >= MAX_CONSOLES:
            raise Refusal(429, f"All {MAX_CONSOLES} consoles are in use.", "Try again soon.")
        self._server.rates.consoles.count(visit.person)
        self._in_use.add(visit.person)
        try:
            return await self._join(visit, words, socket)
        finally:
            self._in_use.remove(visit.person)

    async def endpoint(self, socket: WebSocket) -> None:
        try:
            self._server.require_our_own_pages(socket, changes_something=True)
        except Refusal:
            await socket.close(_POLICY_VIOLATION)
            return
        await socket.accept()
        try:
            ending = await self._serve(socket)
        except LabError as error:
            ending = self._server.site.for_students(f"{error.cause} {error.remedy}")
        with suppress(WebSocketDisconnect, RuntimeError):
            await socket.send_text(ending)
            await socket.close()
