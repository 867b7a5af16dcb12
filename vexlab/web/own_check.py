"""One check for a student's own server. It reads a request, and prints lines of JSON."""

import json
import os
import signal
import sys
import threading
from dataclasses import asdict
from pathlib import Path

from vexlab.base.errors import LabError
from vexlab.debug.replay.places import Listing
from vexlab.labs import checking, own_work, replays
from vexlab.labs.results import TaskResult
from vexlab.labs.workspace import Workspace
from vexlab.model.task import Task


def _tell(**message: object) -> None:
    sys.stdout.write(f"\n{json.dumps(message)}\n")
    sys.stdout.flush()


def _end_with_the_server() -> None:
    os.read(sys.stdin.fileno(), 1)
    os.killpg(0, signal.SIGKILL)


def _report(task: Task, text: str, result: TaskResult) -> str:
    compiled = checking.compile_work(task, text) if result.items else None
    listing = None
    if compiled and task.kind == "attack":
        listing = Listing(task.file, text, checking.compile_work(task, text, debug=True))
    return replays.page(task.as_in(text), compiled, checking.PRACTICE_SEEDS, result, listing)


def main() -> None:
    request = json.loads(sys.stdin.readline())
    threading.Thread(target=_end_with_the_server, daemon=True).start()
    workspace = Workspace.around(Path(sys.argv[1]))
    own_work.hide_solutions(workspace.folder)
    task, text = workspace.lab.task(request["task"]), request["text"]
    (result,) = checking.check(
        workspace.lab, {task.name: text}, on_case=lambda case: _tell(case=asdict(case))
    ).tasks
    _tell(result=asdict(result), report=_report(task, text, result) if request["report"] else "")


if __name__ == "__main__":
    try:
        main()
    except LabError as error:
        _tell(fault=str(error))
