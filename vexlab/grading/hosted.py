"""The entry points of the Gradescope and Autolab graders. They run in the grader's own folder."""

import hashlib
import json
import os
import random
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from vexlab.base import machine_faults
from vexlab.base.errors import LabError
from vexlab.base.user_files import replace_user_file
from vexlab.course.course import LabKey
from vexlab.course.export import GRADER_FORMAT
from vexlab.course.settings import Limits
from vexlab.grading import attempts, downloads, file_search, runners
from vexlab.grading.attempts import Attempt
from vexlab.grading.feedback import listed
from vexlab.grading.grader import Grader, Work
from vexlab.grading.roster import key_of, keys_of
from vexlab.grading.uploads import Upload
from vexlab.labs import feedback
from vexlab.labs.results import TaskResult
from vexlab.labs.workspace import as_text
from vexlab.model import editions
from vexlab.model.explain import printable
from vexlab.model.task import Task

_MOST_NAMED = 12
# A service's container sees all of its host's cores, and has memory and processes for few threads.
_MOST_CORES = 2

# Those who handed the work in, as Gradescope describes them.
_Users = list[dict[str, Any]]


def _load(*private: Path) -> tuple[Grader, LabKey]:
    settings = json.loads(Path("grader.json").read_text())
    hidden = [path.resolve() for path in (Path("grader.json"), Path("bundle.zip"), *private)]
    if settings["format"] > GRADER_FORMAT:
        raise LabError("A newer vexlab wrote grader.json.", "Export the lab with --refresh.")
    grader = Grader(Path("bundle.zip").read_bytes(), Limits(**settings["limits"]), hidden)
    return grader, LabKey(bytes.fromhex(settings["key"]))


def _why_ungraded(attempt: Attempt, file: str) -> str:
    """No instructor is at hand to choose between files, so the student is asked to."""
    if len(likely := attempt.likely(file)) > 1:
        return f"Any of {', '.join(v.path for v in likely)} could be {file}. Hand in only one."
    if likely:
        return ""
    others = [f"If {v.path} is it, give it that name." for v in attempt.versions.get(file, [])]
    return " ".join([f"{file} is missing.", *others, *attempt.unreadable.values()])


def _why_not_theirs(task: Task, work: bytes, users: _Users) -> str:
    known = [str(user.get(key) or "") for user in users for key in ("email", "sid")]
    named = editions.named_in(as_text(work))
    if not (task.designs and users and named) or key_of(named) in keys_of(known):
        return ""
    return (
        f"{task.file} is for the edition of {printable(named)}, and not yours. Solve the one that "
        f"`vexlab lab start --student {known[0]}` gives."
    )


def _results(uploads: list[Upload], users: _Users, *private: Path) -> Iterator[TaskResult]:
    """If the service does not say who handed it in, the seeds derive from the files."""
    student = " ".join(sorted(user["email"].lower() for user in users))
    grader, key = _load(*private)
    contents: dict[str, bytes] = {}

    def keep(text: bytes) -> str:
        contents[name := hashlib.sha256(text).hexdigest()] = text
        return name

    attempt = file_search.find(uploads, grader.handed_out, keep)
    files = attempt.likeliest()
    for task in grader.lab.tasks:
        why = _why_ungraded(attempt, task.file)
        if why := why or _why_not_theirs(task, contents[files[task.file].sha256], users):
            yield TaskResult(task.name, task.points, trouble=why)
            continue
        seeds = key.seeds(student or attempts.receipt(files), task.name)
        work = Work(task.name, contents[files[task.file].sha256], seeds)
        graded = runners.runner().run(grader, work)
        if isinstance(graded, str):
            raise LabError(
                f"The grader failed, which is not your fault. {graded}", "Tell the staff."
            )
        outcome = graded.result
        others = [version.path for version in attempt.versions[task.file][1:]]
        others += attempt.unused if task == grader.lab.tasks[-1] else ()
        outcome.remarks += [f"Not graded: {listed(others, _MOST_NAMED)}."] * bool(others)
        yield outcome


def gradescope() -> None:
    """The results are written after each task, since a time-out would lose them all."""
    top = Path.cwd().parent
    output = top / "results/results.json"
    users = json.loads((top / "submission_metadata.json").read_text())["users"]
    tests: list[dict[str, Any]] = []
    try:
        with downloads.files_of(top / "submission") as uploads:
            together = [replace(upload, order=0) for upload in uploads]
            for result in _results(together, users, top / "submission", output.parent):
                test = {"name": result.task, "number": str(len(tests) + 1)}
                test |= {"output": feedback.task_as_text(result), "output_format": "text"}
                test |= {"status": "passed" if result.is_complete else "failed"}
                tests.append(test | {"score": result.score, "max_score": result.points})
                replace_user_file(
                    output, json.dumps({"visibility": "visible", "tests": tests}).encode()
                )
    except Exception:
        # With no results, Gradescope reports that the grader failed. With some, it gives a score.
        output.unlink(missing_ok=True)
        raise


def autolab(handin: Path) -> None:
    scores = {}
    upload = Upload(PurePosixPath(handin.name), 0, partial(downloads.open_plain, handin))
    for result in _results([upload], [], handin, Path("../autograde.tar")):
        print(feedback.task_as_text(result))
        scores[result.task] = result.score
    print(json.dumps({"scores": scores}))


def prepare() -> None:
    grader, _key = _load()
    for task in grader.lab.tasks:
        grader.needs(task.name)


def main() -> None:
    cores = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, random.sample(cores, min(len(cores), _MOST_CORES)))
    try:
        match sys.argv[1:]:
            case ["gradescope"]:
                gradescope()
            case ["autolab", handin]:
                autolab(Path(handin))
            case _:
                prepare()
    except LabError as error:
        sys.exit(f"vexlab: {error}")
    except OSError as error:
        sys.exit(f"vexlab: {machine_faults.explained(error)}")


if __name__ == "__main__":
    main()
