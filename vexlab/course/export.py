"""`vexlab export`: a lab's bundle, and graders for the systems that host courses."""

import io
import json
import zipfile
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import msgspec

from vexlab.base import prebuilt, progress
from vexlab.base.errors import LabError
from vexlab.base.user_files import replace_user_file
from vexlab.course import bundles
from vexlab.course.archives import tarred, zipped
from vexlab.course.course import Course
from vexlab.course.templates import render
from vexlab.labs import answers, workspace
from vexlab.labs.starters import starter
from vexlab.model.lab import Lab
from vexlab.model.levels import ONLY_THE_FIRST, in_words

GRADER_FORMAT = 1


def require_the_same_levels(bundle: Path, course: Course, lab: Lab) -> None:
    # The grader explains a damaged bundle.
    with suppress(zipfile.BadZipFile, KeyError), zipfile.ZipFile(bundle) as archive:
        index = json.loads(archive.read(f"{lab.name}-bundle/{prebuilt.INDEX}"))
        if (frozen := index.get("levels", ONLY_THE_FIRST)) != lab.levels:
            raise LabError(
                f"{bundle} was made with the levels {in_words(frozen)}, and {course.path.name} now "
                f"has {in_words(lab.levels)}.",
                f"Change them back, or run `vexlab export {lab.name} --refresh`, and hand the "
                "bundle out again.",
            )


def frozen_bundle(course: Course, lab: Lab, refresh: bool = False) -> Path:
    """Once a bundle exists it is the lab, whatever becomes of vexlab's own sources."""
    path = course.bundle_file(lab.name)
    if refresh or not path.exists():
        with progress.step(f"Making the bundle of {lab.name}"):
            replace_user_file(path, bundles.make(course, lab))
    require_the_same_levels(path, course, lab)
    return path


def _hosted_files(course: Course, lab: Lab, packed: bytes) -> dict[str, bytes]:
    settings = {
        "format": GRADER_FORMAT,
        "key": course.key(lab.name).key.hex(),
        "limits": msgspec.to_builtins(course.limits),
    }
    scripts = {name: render(name, lab=lab) for name in ("setup.sh", "environment.sh")}
    # A frozen bundle may be older than setup.sh, so what that needs comes beside it.
    scripts |= bundles.bootstrap_files()
    return scripts | {"grader.json": json.dumps(settings).encode(), "bundle.zip": packed}


def _classroom_repository(lab: Lab, packed: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        handout = archive.read(f"{lab.name}-bundle/labs/{lab.name}/handout.md")
    return {
        "README.md": handout,
        workspace.STATE_FILE: json.dumps(asdict(workspace.State(lab.name))).encode(),
        workspace.ANSWERS_FILE: answers.template(lab).encode(),
        **{task.file: starter(task).encode() for task in lab.tasks if not task.designs},
        ".gitignore": b"/.classroom/*-bundle/\n/compile_commands.json\n",
        ".github/workflows/classroom.yml": render("classroom.yml", lab=lab),
        ".classroom/setup.sh": render("classroom-setup.sh", lab=lab),
        ".classroom/check.sh": render("classroom-check.sh", lab=lab),
        ".classroom/bundle.zip": packed,
    }


def export(course: Course, lab: Lab, refresh: bool = False) -> dict[Path, str]:
    """Writes a lab's bundle and graders, and says who may have each file."""
    bundle = frozen_bundle(course, lab, refresh)
    packed = bundle.read_bytes()
    hosted = _hosted_files(course, lab, packed)
    staff = {
        "gradescope.zip": zipped(hosted | {"run_autograder": render("run_autograder")}),
        "autolab/autograde.tar": tarred(hosted),
        "autolab/autograde-Makefile": render("autograde-Makefile", lab=lab),
    }
    classroom = bundle.with_name(f"{lab.name}-classroom.zip")
    replace_user_file(classroom, zipped(_classroom_repository(lab, packed)))
    written = {bundle: "students", classroom: "students"}
    for name, contents in staff.items():
        path = bundle.parent / "staff-only" / name
        replace_user_file(path, contents, private=True)
        written[path] = "staff only"
    return written
