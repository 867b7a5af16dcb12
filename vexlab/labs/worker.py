"""What runs inside the sandbox, from a bundle's own copy of the tool. Its folder is the scratch.

`compile` may run a student's Scala, so nothing that it leaves is trusted, and it sees no reference.
`judge` takes the compiled file as data, and runs it only in the simulator.
"""

import json
import shutil
import sys
from dataclasses import asdict
from pathlib import Path

from vexlab.base import prebuilt
from vexlab.base.errors import MachineError
from vexlab.debug.replay.places import Listing
from vexlab.labs import catalog, checking, kinds, replays
from vexlab.labs.results import Item
from vexlab.labs.starters import starter
from vexlab.labs.workspace import as_text
from vexlab.model.lab import Lab
from vexlab.model.task import Task
from vexlab.systems.tasks import WorkError

# A newer tool talks to an older bundle through these files, so they are part of a bundle's format.
REQUEST, WORK, COMPILED, COMPLAINT = "request.json", "work", "compiled", "complaint"
RESULT, REPORT = "result.json", "report.html"
# An attack with its debug information, for a report; and a line for each case as it ends.
WITH_SYMBOLS, CASES = "with-symbols", "cases.jsonl"
# The exit status which says that the machine failed, and not the work.
MACHINE_FAULT = 75


def _note_case(case: Item) -> None:
    with open(CASES, "a") as file:
        file.write(json.dumps(asdict(case)) + "\n")


def _compile(task: Task, work: str, with_report: bool) -> None:
    try:
        Path(COMPILED).write_bytes(checking.compile_work(task, work))
        if with_report and task.kind == "attack":
            Path(WITH_SYMBOLS).write_bytes(checking.compile_work(task, work, debug=True))
    except WorkError as error:
        Path(COMPLAINT).write_text(str(error))


def _judge(task: Task, work: str, seeds: list[int], with_report: bool) -> None:
    compiled = Path(COMPILED).read_bytes() if Path(COMPILED).exists() else None
    if compiled is None:
        result = checking.not_built(task, Path(COMPLAINT).read_text())
    else:
        result = checking.judge_compiled(task, compiled, seeds, False, _note_case)
    checking.with_notes_on(task, work, result)
    Path(RESULT).write_text(json.dumps(asdict(result)))
    if with_report:
        symbols = Path(WITH_SYMBOLS)
        listing = Listing(task.file, work, symbols.read_bytes()) if symbols.exists() else None
        Path(REPORT).write_text(replays.page(task, compiled, seeds, result, listing))


def _ship(lab: Lab) -> None:
    """Copies out what lets the lab's files be compiled without the other solutions' sources."""
    for kind in {task.kind for task in lab.tasks} & kinds.OF_SYSTEMS.keys():
        for name, folder in kinds.OF_SYSTEMS[kind].in_place_of_sources().items():
            shutil.copytree(folder, name, ignore=shutil.ignore_patterns(".*", "*.log"))


def main() -> None:
    (lab,) = catalog.all_labs().values()
    if sys.argv[1] == "ship":
        _ship(lab)
        return
    request = json.loads(Path(REQUEST).read_text())
    task = lab.task(request["task"])
    work = as_text(Path(WORK).read_bytes()) if Path(WORK).exists() else starter(task)
    task = task.as_in(work)
    match sys.argv[1]:
        case "compile":
            _compile(task, work, request.get("report", False))
        case "judge":
            _judge(task, work, request["seeds"], request["report"])
        case "judge-reference":
            compiled = prebuilt.reference(f"task-{task.name}", Path).read_bytes()
            checking.judge_compiled(task, compiled, request["seeds"], previews=False)


if __name__ == "__main__":
    try:
        main()
    except MachineError as fault:
        print(fault, file=sys.stderr)
        sys.exit(MACHINE_FAULT)
