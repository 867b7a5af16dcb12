"""Draws the way from Linux's tasks to the page that an attack is about."""

import json
from functools import cached_property

from vexlab.base import prerequisites
from vexlab.build.cache import Job, artifact
from vexlab.judge.sketch import HELD, OWNER, Box, Row, Sketch, Subjects
from vexlab.sim import offsets
from vexlab.systems.linux.guest import LinuxGuest

_MEMBERS = (
    *("task_struct.mm", "task_struct.cred", "task_struct.thread.token"),
    *("mm_struct.pgd", "cred.euid"),
)


class TaskSketcher:
    def __init__(self, guest: LinuxGuest) -> None:
        self._guest = guest

    @cached_property
    def _offsets(self) -> dict[str, int]:
        """Gives nothing on a machine with no GDB, whose pictures then begin at the roots."""

        def build(job: Job) -> None:
            (job.out / "offsets.json").write_text(json.dumps(offsets.values(self._guest, _MEMBERS)))

        if prerequisites.missing(prerequisites.FOR_DEBUGGING):
            return {}
        folder = artifact("offsets", "Asking GDB", self._guest.type_files(), build, quiet=True)
        return dict(json.loads((folder / "offsets.json").read_text()))

    def _member(self, sketch: Sketch, box: Box, member: str) -> Row:
        return sketch.word(box, member.rpartition(".")[2], box.physical + self._offsets[member])

    def _follow(self, sketch: Sketch, pointer: Row, title: str) -> Box | None:
        physical = self._guest.physical(sketch.read(pointer.physical))
        return sketch.box(HELD, physical, title, pointer) if sketch.is_memory(physical) else None

    def _task(
        self,
        sketch: Sketch,
        task: int,
        title: str,
        virtual: int,
        with_cred: bool,
        with_token: bool = True,
    ) -> None:
        box = sketch.box(OWNER, self._guest.physical(task), title)
        if with_token and sketch.read(box.physical + self._offsets["task_struct.thread.token"]):
            pointer = self._member(sketch, box, "task_struct.thread.token")
            if token := self._follow(sketch, pointer, "token"):
                sketch.word(token, "owner", token.physical)
                sketch.word(token, "root", token.physical + 4)
        if with_cred and (
            cred := self._follow(
                sketch, self._member(sketch, box, "task_struct.cred"), "credentials"
            )
        ):
            sketch.word(cred, "euid", cred.physical + self._offsets["cred.euid"], str)
        if mm := self._follow(sketch, self._member(sketch, box, "task_struct.mm"), "mm"):
            pointer = self._member(sketch, mm, "mm_struct.pgd")
            if sketch.is_memory(root := self._guest.physical(sketch.read(pointer.physical))):
                sketch.walk(root, virtual, pointer)

    def draw(self, sketch: Sketch, subjects: Subjects, victim: int, victim_root: int) -> None:
        # Every root maps the kernel's half alike.
        is_kernels = subjects.focus >= self._guest.symbols["_start"]
        if self._offsets and victim and (is_kernels or subjects.focus_root == victim_root):
            self._task(sketch, victim, "victim's task", subjects.focus, is_kernels)
        elif not (self._offsets and subjects.task and is_kernels):
            sketch.walk(subjects.focus_root, subjects.focus)
        virtual = subjects.alias or subjects.focus
        if self._offsets and subjects.task:
            with_cred = is_kernels and bool(victim)
            self._task(sketch, subjects.task, "attacker's task", virtual, with_cred, not victim)
            if subjects.alias and is_kernels:
                sketch.walk(subjects.root, subjects.focus)
        elif subjects.root:
            sketch.walk(subjects.root, virtual)
