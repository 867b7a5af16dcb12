"""Makes a lab's bundle: the tool and its sources, less the solutions, and frozen by hash."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

from vexlab.base import prebuilt
from vexlab.base.errors import LabError
from vexlab.base.paths import PACKAGE, SOURCES
from vexlab.build import libc
from vexlab.build.cache import Job, artifact, files_under
from vexlab.build.toolchain import CROSS
from vexlab.course import bundled_labs, manual
from vexlab.course.archives import zipped
from vexlab.course.course import Course
from vexlab.course.templates import render
from vexlab.labs import catalog, checking, kinds
from vexlab.labs.starters import starter
from vexlab.model import attacks
from vexlab.model.attacks import Attack
from vexlab.model.defenses import NONE, Defenses
from vexlab.model.lab import Lab
from vexlab.model.levels import DESIGN, FIRST
from vexlab.model.task import Task
from vexlab.systems import registry
from vexlab.systems.linux import kernel_kit

SOURCE_FOLDERS = ("cores", "defenses", "exploits", "firmware", "os", "soc", "LICENSES")
_ATTACK_COMMAND = re.compile(r"vexlab\s+attack\s+([\w-]+)((?:\s+--\w+\s+[\w.,-]+)*)")
_STRAY = re.compile(r"(^|/)(\.git/|\.?#)|(~|\.(bak|orig|rej|swp))$")


def _withheld_tasks(course: Course, lab: Lab) -> list[Task]:
    """Lists the tasks of this lab, and of each that is later in our order or in the course's."""
    order = list(course.assignments)
    later = order[order.index(lab.name) + 1 :]
    if too_late := [name for name in lab.prerequisites if name in later]:
        raise LabError(
            f"The {lab.name} lab builds on {too_late[0]}, which comes after it in {course.path}.",
            "Put their tables in the order that they are taken.",
        )
    # A private lab may have any number, and its solutions may be close to those that it copies.
    labs = [course.assignment(name).lab for name in (lab.name, *later)]
    due = {task.source for one in labs for task in one.all_tasks}
    return [
        task
        for ours in catalog.all_labs().values()
        for task in ours.all_tasks
        if task.level in (FIRST, DESIGN)
        if ours.number >= lab.number or task.source in due
    ]


def _withheld_attacks(withheld: list[Task]) -> set[Path]:
    """Lists all but earlier labs' attacks: one that no lab sets is close to one that is set."""
    ours = (task for lab in catalog.all_labs().values() for task in lab.tasks)
    taught = {task.judged_attack().folder for task in ours if task.kind == "attack"}
    due = {task.judged_attack().folder for task in withheld if task.kind == "attack"}
    return {attack.folder for attack in attacks.all_attacks().values()} - (taught - due)


def source_files(folder: Path) -> dict[str, Path]:
    """Lists a folder's files, less editors' backups, which may hold a solution."""
    return {name: path for name, path in files_under(folder).items() if not _STRAY.search(name)}


def tool_files() -> dict[str, bytes]:
    """Gives the Python package, less the sources that a wheel keeps inside it."""
    return {
        f"{PACKAGE.name}/{name}": path.read_bytes()
        for name, path in source_files(PACKAGE).items()
        if not path.is_relative_to(PACKAGE / "sources")
    }


def _sources(withheld: list[Task]) -> Iterator[tuple[str, bytes]]:
    starters = {task.reference: starter(task).encode() for task in withheld}
    secret = _withheld_attacks(withheld)
    telling = {SOURCES / source for task in withheld for source in task.withheld}
    for folder in SOURCE_FOLDERS:
        for name, path in source_files(SOURCES / folder).items():
            if path in telling:
                continue
            if path in starters:
                yield f"{folder}/{name}", starters[path]
            elif path.parent not in secret or path.suffix != ".c":
                yield f"{folder}/{name}", path.read_bytes()
    yield from tool_files().items()
    yield "LICENSE", (SOURCES / "LICENSE").read_bytes()


def _without_debug_information(compiled: bytes) -> bytes:
    if not compiled.startswith(b"\x7fELF"):
        return compiled

    def build(job: Job) -> None:
        (job.out / "stripped").write_bytes(compiled)
        job.run(f"{CROSS}strip", "-gD", job.out / "stripped")

    inputs = [hashlib.sha256(compiled).hexdigest()]
    return (artifact("stripped", "Stripping", inputs, build, quiet=True) / "stripped").read_bytes()


def _attacks_in_handouts(lab: Lab) -> Iterator[tuple[Attack, Defenses]]:
    """Finds each of our attacks that a handout tells its reader to run."""
    for name, options in _ATTACK_COMMAND.findall(
        "\n".join([lab.handout, *(t.handout for t in lab.tasks)])
    ):
        listed = re.search(r"--defenses\s+([\w,-]+)", options)
        # A private lab's handout may name what is not ours.
        with suppress(LabError):
            if name in attacks.all_attacks():
                yield attacks.find(name), Defenses.parse(listed[1] if listed else NONE)


def _references(lab: Lab) -> dict[str, Path]:
    """Gives what was built from solutions, by the names that `prebuilt.reference` asks for."""
    found = registry.DEFAULT.references()
    for task in lab.tasks:
        if task.kind in kinds.OF_SYSTEMS:
            found |= kinds.SYSTEM_OF[task.kind].references()
            found |= kinds.OF_SYSTEMS[task.kind].references()
        if task.flawed:
            found |= kinds.OF_SYSTEMS[task.flawed.kind].references()
        if task.has_attack:
            attack, defenses = task.judged_attack(), Defenses.parse(task.defenses)
            system = registry.system_of(attack)
            found |= system.references()
            for names in filter(None, (task.defenses, task.next_defenses)):
                found |= system.references_for(Defenses.parse(names))
            if task.attack:
                found[attack.reference_name(defenses)] = system.reference_file(attack, defenses)
    for attack, defenses in _attacks_in_handouts(lab):
        system = registry.system_of(attack)
        found |= system.references() | system.references_for(defenses)
        found[attack.reference_name(defenses)] = system.reference_file(attack, defenses)
    return found


def _prebuilt(lab: Lab) -> Iterator[tuple[str, bytes]]:
    reference = f"{prebuilt.PREBUILT}/{prebuilt.REFERENCE}"
    for name, path in _references(lab).items():
        # The kernel's types come from its headers alone, and are all that their file has.
        is_kept = path.name == kernel_kit.TYPES
        contents = path.read_bytes()
        yield f"{reference}/{name}", contents if is_kept else _without_debug_information(contents)
    yield f"{prebuilt.PREBUILT}/{libc.KERNEL_HEADERS}", libc.kernel_headers().read_bytes()
    for task in lab.tasks:
        # With these the grader warms its cache. A worksheet would be its own solution, and the
        # solution of one edition would show the way for all.
        is_secret = task.kind == "worksheet" or task.designs
        solution = starter(task) if is_secret else task.reference.read_text()
        compiled = checking.compile_work(task, solution)
        yield f"{reference}/task-{task.name}", _without_debug_information(compiled)
    built = {(task.flawed or task).kind for task in lab.tasks}
    shipped = [kinds.OF_SYSTEMS[kind].shipped() for kind in built & kinds.OF_SYSTEMS.keys()]
    for files in (*shipped, *(system.shipped() for system in registry.SYSTEMS.values())):
        for name, path in files.items():
            yield f"{prebuilt.PREBUILT}/{name}", path.read_bytes()


def bootstrap_files() -> dict[str, bytes]:
    """Gives the part of the tool that makes and moves the private tools. It holds no lab."""
    files = {f"base/{name}": path for name, path in source_files(PACKAGE / "base").items()}
    files |= {name: PACKAGE / name for name in ("__init__.py", "old_names.py")}
    return {f"bootstrap/{PACKAGE.name}/{name}": path.read_bytes() for name, path in files.items()}


def requirements() -> str:
    wanted = map(Requirement, metadata.requires("vexlab") or [])
    names = sorted(requirement.name for requirement in wanted if not requirement.marker)
    return "".join(f"{name}=={metadata.version(name)}\n" for name in names)


def make(course: Course, lab: Lab) -> bytes:
    """Makes a zip archive of one folder, LAB-bundle."""
    files = dict(_sources(_withheld_tasks(course, lab)))
    files |= bundled_labs.files_of(lab, source_files(lab.folder), course.key(lab.name))
    files |= dict(_prebuilt(lab))
    files["requirements.txt"] = requirements().encode()
    has_editions = any(task.designs for task in lab.tasks)
    files["README.md"] = render("bundle.md", course=course, lab=lab, has_editions=has_editions)
    files["vexlab.sh"] = render("vexlab.sh")
    files |= manual.pages(beside=files)

    hashes = {name: hashlib.sha256(files[name]).hexdigest() for name in sorted(files)}
    index: dict[str, object] = {"format": prebuilt.FORMAT, "course": course.name, "lab": lab.name}
    index |= {"vexlab": prebuilt.version(), "files": hashes}
    index |= {"levels": lab.levels, "boards": prebuilt.board_requirements()}
    files[prebuilt.INDEX] = json.dumps(index, indent=1).encode()
    return zipped({f"{lab.name}-bundle/{name}": files[name] for name in sorted(files)})
