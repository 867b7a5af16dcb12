"""A workspace's files, for the editor. A save names the version that it replaces."""

import hashlib
import threading
from collections import defaultdict
from pathlib import Path

from starlette.responses import JSONResponse, Response

from vexlab.base.user_files import UTF16_MARKS, read_user_file, write_user_file
from vexlab.labs.workspace import ANSWERS_FILE, MAX_FILE_BYTES, Workspace, as_text
from vexlab.model.lab import READING_FOLDER
from vexlab.model.task import Task
from vexlab.web.limits import Refusal
from vexlab.web.visits import Visit

# Held from reading a workspace's file to writing it, by the workspace's folder.
changing: dict[Path, threading.Lock] = defaultdict(threading.Lock)


def editable(workspace: Workspace) -> list[str]:
    return [*(task.file for task in workspace.lab.tasks), ANSWERS_FILE]


def for_reading(workspace: Workspace) -> list[str]:
    paths = map(Path, workspace.state.handed_out)
    return sorted(str(path) for path in paths if path.parent == Path(READING_FOLDER))


def saved(workspace: Workspace, name: str) -> bytes:
    """A file that was deleted counts as an empty one, so that its editor can write it again."""
    path = workspace.folder / name
    return read_user_file(path, MAX_FILE_BYTES, "Make it smaller.") if path.exists() else b""


def text_of(workspace: Workspace, task: Task) -> str:
    return as_text(saved(workspace, task.file))


def _version(contents: bytes) -> str:
    return hashlib.sha256(contents).hexdigest()


def versions(workspace: Workspace, *names: str) -> dict[str, str]:
    return {name: _version(saved(workspace, name)) for name in names}


def _described(contents: bytes) -> dict[str, object]:
    is_utf8 = contents.decode(errors="replace").encode() == contents or contents.startswith(
        UTF16_MARKS
    )
    # Saving would turn each byte that is not UTF-8 into the same mark.
    lock = (
        "" if is_utf8 else "This file is not UTF-8, so it cannot be changed here. Save it as UTF-8."
    )
    return {"text": as_text(contents), "version": _version(contents), "lock": lock}


def read(visit: Visit) -> Response:
    workspace, name = visit.workspace(), visit.connection.path_params["name"]
    if name not in (*editable(workspace), *for_reading(workspace)):
        raise Refusal(404, "This lab has no such file.")
    return JSONResponse(_described(saved(workspace, name)))


def save(visit: Visit) -> Response:
    workspace, name = visit.workspace(), visit.connection.path_params["name"]
    if name not in editable(workspace):
        raise Refusal(403, "Only a task's file and answers.md can be changed.")
    with changing[workspace.folder]:
        before = saved(workspace, name)
        contents = (
            visit.body.replace(b"\n", b"\r\n")
            if b"\r\n" in before and b"\r" not in visit.body
            else visit.body
        )
        if len(contents) > MAX_FILE_BYTES:
            raise Refusal(413, f"That is larger than the limit of {MAX_FILE_BYTES >> 20} MiB.")
        # The answer to a save may have been lost, and then the same text comes again.
        if contents != before:
            if visit.connection.headers.get("if-match", "").strip('"') != _version(before):
                cause = f"{name} has changed elsewhere since this page read it."
                return JSONResponse({"error": cause, **_described(before)}, 409)
            write_user_file(workspace.folder / name, contents)
    return JSONResponse({"version": _version(contents)})
