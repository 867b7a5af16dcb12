"""A student's folder for one lab.

Its state file only says which lab that is, whose it is and which levels are open, and remembers
hints and starters. Whatever decides a mark is read from the lab itself, so editing anything here
but the tasks' files changes none.
"""

import hashlib
import io
import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from vexlab.base.errors import LabError, unknown_name
from vexlab.base.paths import SOURCES, WORKSPACE_STATE_FILE, workspace_around
from vexlab.base.user_files import UTF16_MARKS, read_source_file, read_user_file, write_user_file
from vexlab.labs import answers, arenas, catalog
from vexlab.labs.editors import compile_commands
from vexlab.labs.starters import starter
from vexlab.model import editions
from vexlab.model.lab import READING_FOLDER, Lab
from vexlab.model.levels import FIRST, LEVELS
from vexlab.model.task import Task

FORMAT = 1
STATE_FILE = WORKSPACE_STATE_FILE
ANSWERS_FILE = "answers.md"
MAX_FILE_BYTES = 1 << 20
ALL_LEVELS = "all"


@dataclass
class State:
    lab: str
    format: int = FORMAT
    hints_shown: dict[str, int] = field(default_factory=dict)
    # The hash of each file as it was last handed out.
    handed_out: dict[str, str] = field(default_factory=dict)
    # The levels that were opened, besides those that the lab starts with.
    levels: list[str] = field(default_factory=list)
    student: str = ""


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def as_text(saved: bytes) -> str:
    encoding = "utf-16" if saved.startswith(UTF16_MARKS) else "utf-8-sig"
    return io.TextIOWrapper(io.BytesIO(saved), encoding=encoding, errors="replace").read()


def _read_text(path: Path) -> str:
    return as_text(read_user_file(path, MAX_FILE_BYTES))


def _as_reading(sources: list[Path]) -> dict[str, str]:
    return {f"{READING_FOLDER}/{source.name}": source.read_text() for source in sources}


def _read_state(folder: Path) -> State:
    path = folder / STATE_FILE
    try:
        saved = json.loads(_read_text(path))
        if saved["format"] > FORMAT:
            raise LabError(f"{folder} was made by a newer vexlab.", "Upgrade this one.")
        hints = {task: max(0, int(count)) for task, count in saved["hints_shown"].items()}
        levels, student = list(map(str, saved.get("levels", []))), str(saved.get("student", ""))
        return State(str(saved["lab"]), FORMAT, hints, dict(saved["handed_out"]), levels, student)
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise LabError(
            f"{path} is damaged ({error}).",
            "Delete it and run `vexlab lab start LAB FOLDER` again. Your work is kept.",
        ) from error


class Workspace:
    """`lab` and `sources` are for a lab from a bundle that this process does not run from."""

    def __init__(
        self, folder: Path, state: State, lab: Lab | None = None, sources: Path = SOURCES
    ) -> None:
        self.folder, self.state, self._sources = folder, state, sources
        self._whole_lab = lab or catalog.find(state.lab)

    @property
    def lab(self) -> Lab:
        """Gives the lab with the levels that are open here, in this student's edition."""
        lab = self._whole_lab
        opened = {level: 1 for level in lab.offered_levels if level in self.state.levels}
        return lab.with_levels(opened | lab.levels).for_student(self.state.student)

    def open(self, levels: Sequence[str], student: str | None) -> None:
        """Adds levels, and says whose editions to hand out. Nothing is written yet."""
        lab = self._whole_lab
        for level in levels:
            if level not in (*lab.offered_levels, ALL_LEVELS):
                offered = [*lab.offered_levels, ALL_LEVELS]
                raise unknown_name(f"level of the {lab.name} lab", level, offered)
        wanted = {*self.state.levels, *(lab.offered_levels if ALL_LEVELS in levels else levels)}
        self.state.levels = [level for level in LEVELS if level in wanted - set(lab.levels)]
        if student is not None:
            self.state.student = editions.student_id(student)
        for task in self.lab.tasks:
            self._require_a_student(task)

    def _require_a_student(self, task: Task) -> None:
        if task.designs and not self.state.student:
            raise LabError(
                f"Each student has their own edition of the {task.name} task, so it needs your ID.",
                f"Add `--student ID` to `vexlab lab start {self.state.lab}`. In a course, give "
                "your ID, login or address as its roster has it.",
            )

    @classmethod
    def around(cls, place: Path) -> "Workspace":
        if folder := workspace_around(place):
            return cls(folder, _read_state(folder))
        raise LabError(
            f"{place.resolve()} is not in a lab's workspace.",
            "Change to the folder that `vexlab lab start LAB` made, or name it with --workspace.",
        )

    @classmethod
    def at(cls, folder: Path, lab: Lab, sources: Path = SOURCES) -> "Workspace":
        """Opens the workspace in a folder, or begins a new one, which `hand_out` then writes."""
        state = _read_state(folder) if (folder / STATE_FILE).exists() else State(lab.name)
        if state.lab != lab.name:
            raise LabError(f"{folder} holds the {state.lab} lab.", "Name another folder.")
        return cls(folder, state, lab, sources)

    @property
    def own_files(self) -> set[Path]:
        """Gives the files that hold the student's work, or that the lab has handed out."""
        names = (*(task.file for task in self.lab.tasks), ANSWERS_FILE, STATE_FILE)
        return {(self.folder / name).resolve() for name in (*names, *self.state.handed_out)}

    def saved(self, task: Task) -> bytes:
        self._require_a_student(task)
        if not (self.folder / task.file).exists():
            raise LabError(
                f"{task.file} is missing from {self.folder}.",
                f"`vexlab lab start {self.lab.name} .` there brings back its starter.",
            )
        saved = read_source_file(self.folder / task.file, MAX_FILE_BYTES)
        if task.designs and (named := editions.named_in(as_text(saved))) != task.student:
            says = f"is for the edition of {named}" if named else "names no edition"
            raise LabError(
                f"{task.file} {says}, and this workspace is {task.student}'s.",
                f"Its first line must be `{editions.line_for(task.student).strip()}`, and it must "
                f"solve the task as {task.handout_file} sets it.",
            )
        return saved

    def work_on(self, task: Task) -> str:
        return as_text(self.saved(task))

    def hints(self, task: Task, one_more: bool = False) -> list[str]:
        """Gives the hints that the student has been shown."""
        shown = min(self.state.hints_shown.get(task.name, 0) + one_more, len(task.hints))
        if one_more:
            self.state.hints_shown[task.name] = shown
        return [" ".join(text.split()) for text in task.hints[:shown]]

    def files_to_hand_in(self) -> dict[str, bytes]:
        files = {task.file: self.saved(task) for task in self.lab.tasks}
        if (self.folder / ANSWERS_FILE).exists():
            files[ANSWERS_FILE] = read_user_file(self.folder / ANSWERS_FILE, MAX_FILE_BYTES)
        return files

    def save(self) -> None:
        text = json.dumps(asdict(self.state), indent=2) + "\n"
        write_user_file(self.folder / STATE_FILE, text.encode())

    def _free_name_beside(self, name: str, text: str) -> Path:
        path = self.folder / f"{name}.new"
        while path.exists() and _read_text(path) != text:
            path = path.with_name(f"{path.name}.new")
        return path

    def _hand_out(self, name: str, text: str) -> str:
        path, earlier = self.folder / name, self.state.handed_out.get(name)
        # An empty file holds no work, and is what a full disk may have left.
        present = _read_text(path) if path.exists() and path.stat().st_size else None
        self.state.handed_out[name] = _hash(text)
        if present is not None and _hash(text) in (earlier, _hash(present)):
            return "kept"
        if present is None or _hash(present) == earlier:
            write_user_file(path, text.encode())
            return "new" if present is None else "updated"
        beside = self._free_name_beside(name, text)
        write_user_file(beside, text.encode())
        changed = "has changed, and " if earlier else ""
        return f"kept; the lab's own version {changed}is in {beside.name}"

    def add_missing_cases(self) -> None:
        """Gives a workspace from an earlier release the files that a check's messages point to."""
        for name, text in _as_reading(self.lab.case_files).items():
            # A check must also work in a folder that can only be read.
            with suppress(OSError, LabError):
                if not (self.folder / name).exists():
                    (self.folder / READING_FOLDER).mkdir(exist_ok=True)
                    self._hand_out(name, text)
                    self.save()

    def _make_folder(self) -> None:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise LabError(
                f"Cannot make {self.folder}: {error.strerror}.", "Name a folder that you can write."
            ) from error

    def hand_out(self, for_editors: bool = True) -> Iterator[tuple[str, str]]:
        """Brings the files up to date, and says what became of each. No work is overwritten.

        What an editor needs to find the headers may take a build of Linux.
        """
        self._make_folder()
        sources = self._sources
        files = {"README.md": self.lab.handout}
        further = [task for task in self.lab.tasks if task.level != FIRST]
        files |= {task.handout_file: task.handout for task in further}
        files |= {task.file: starter(task, sources) for task in self.lab.tasks}
        files |= _as_reading([*(sources / name for name in self.lab.reading), *self.lab.case_files])
        for task in further:
            files |= _as_reading([*(sources / name for name in task.reading), *task.case_files])
            files |= arenas.flawed_source(task)
        (self.folder / READING_FOLDER).mkdir(exist_ok=True)
        files[ANSWERS_FILE] = answers.template(self.lab)
        if for_editors:
            files["compile_commands.json"] = compile_commands(self.lab, self.folder.resolve())
        for name, text in files.items():
            yield name, self._hand_out(name, text)
        self.save()
