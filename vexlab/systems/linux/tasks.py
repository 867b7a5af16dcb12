"""The kinds of lab task on Linux: a file of the core, the kernel or a program, or a worksheet."""

import re
import shutil
import threading
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from vexlab.base import prerequisites
from vexlab.base.errors import BootError, LabError
from vexlab.build import core, headers, libc, programs, simulator
from vexlab.build.cache import files_under
from vexlab.build.toolchain import GCC
from vexlab.judge.onlooker import Onlooker
from vexlab.model.attacks import Attack
from vexlab.model.defenses import Defenses
from vexlab.model.task import Task
from vexlab.model.verdict import Verdict
from vexlab.sim.symbols import Symbols
from vexlab.systems.linux import (
    attack_programs,
    boot,
    host_programs,
    kernel,
    kernel_kit,
    shadow_stack,
    spinal_slips,
)
from vexlab.systems.linux.guest import LinuxGuest
from vexlab.systems.linux.trial import LinuxTrial
from vexlab.systems.tasks import (
    CASE_CYCLES,
    UNVIEWED,
    TaskKind,
    Viewing,
    WorkBuild,
    WorkError,
    blaming_the_work,
    compile_object,
    expect_success,
)

# The form of shadow stack whose runtime students write.
_FORM = "key"
WRAPPER = "__wrap_"

# Verilator turns these into calls on the host, so they would let a core reach its own judge.
_HOST_ACCESS = re.compile(
    rb'\b(im|ex)port\b|"DPI|\$(?!(signed|unsigned|display|finish)\b)\w+'
    rb"|`(?!(timescale|ifdef|ifndef|else|endif)\b)\w*"
)


def _images_for(task: Task, viewing: Viewing) -> boot.Images:
    return boot.images_with(Defenses.parse(task.defenses), viewing.waves)


class LinuxBuild(WorkBuild):
    system = "linux"

    def __init__(
        self,
        task: Task,
        work: Path,
        viewing: Viewing,
        images: boot.Images,
        runtime: Path | None = None,
        host_parts: Mapping[str, Path] | None = None,
    ) -> None:
        super().__init__(task, work, viewing)
        self._images, self._runtime, self._host_parts = images, runtime, host_parts
        self._booting = threading.Lock()
        self._booted: boot.BootedLinux | BootError | None = None

    @property
    def images(self) -> boot.Images:
        return self._images

    def start(self) -> boot.BootedLinux:
        """Boots on the first call. A boot that fails is not tried again."""
        with self._booting:
            if self._booted is None:
                try:
                    self._booted = boot.booted(self.defenses, self.images)
                except BootError as error:
                    self._booted = error
        if isinstance(self._booted, BootError):
            raise self._booted
        return self._booted

    def guest(self, seed: int = 0) -> LinuxGuest:
        return LinuxGuest(self.start(), seed)

    def compiler(self) -> Path | None:
        return shadow_stack.compiler(_FORM, self._runtime) if self._runtime else None

    def _program(self, source: Path, options: Sequence[str]) -> Path:
        return attack_programs.own_attack(source, options, self.compiler())

    def run_case(self, program: bytes, seed: int) -> None:
        with self.guest(seed) as guest:
            expect_success(guest.run_program(program, limit=CASE_CYCLES), guest)

    def trial(
        self, attack: Attack, program: bytes, seed: int, onlooker: Onlooker | None = None
    ) -> Verdict:
        trial = LinuxTrial(attack, program, self.start(), seed, self._runtime, self._host_parts)
        return trial.judge(onlooker)


class CoreBuild(LinuxBuild):
    """Builds its simulator when a case first needs one, so that a proof need not wait for that."""

    def __init__(self, task: Task, work: Path, viewing: Viewing) -> None:
        # Our own simulator is not used, so it need not be one for waves.
        super().__init__(task, work, viewing, _images_for(task, UNVIEWED))
        self._building = threading.Lock()
        self._simulator: Path | WorkError | None = None

    @property
    def images(self) -> boot.Images:
        with self._building:
            if self._simulator is None:
                try:
                    with blaming_the_work():
                        self._simulator = simulator.library(self.work, waves=self.viewing.waves)
                except WorkError as error:
                    self._simulator = error
        if isinstance(self._simulator, WorkError):
            raise self._simulator
        return replace(
            self._images,
            simulator=self._simulator,
            whose=f"the reference kernel, on the core with {self.task.in_words}",
        )

    def core(self) -> Path:
        return self.work


class CoreTask(TaskKind):
    """A Scala file in cores/, which is elaborated into the whole core's Verilog."""

    compiled_name = "VexRiscv.v"

    def compile(self, task: Task, source: Path, debug: bool = False) -> bytes:
        core.require_toolchain()
        copy = shutil.copytree(core.CORES, source.parent / "cores", copy_function=shutil.copyfile)
        shutil.copyfile(source, copy / Path(task.source).relative_to("cores"))
        try:
            with blaming_the_work():
                return core.verilog(cores=copy).read_bytes()
        except FileNotFoundError as error:
            raise WorkError("Generating the core ended without writing any Verilog.") from error

    def build(self, task: Task, work: Path, viewing: Viewing = UNVIEWED) -> LinuxBuild:
        prerequisites.require(prerequisites.FOR_PROOFS)
        if found := _HOST_ACCESS.search(work.read_bytes()):
            raise WorkError(f"The core's Verilog may not use {found[0].decode()}.")
        return CoreBuild(task, work, viewing)

    def in_place_of_sources(self) -> dict[str, Path]:
        return {core.SHIPPED_CLASSES: core.require_toolchain()}

    def likely_causes(self, work: str, trouble: str) -> dict[str, str]:
        return spinal_slips.found_in(work, trouble)


class KernelTask(TaskKind):
    """One of our C files in the kernel, which is then linked again."""

    def compiler_options(self, task: Task) -> list[str]:
        return kernel_kit.options_for(task.source, kernel.lab_headers())

    def compile(self, task: Task, source: Path, debug: bool = False) -> bytes:
        return compile_object(source, GCC.name, *self.compiler_options(task), *["-g"] * debug)

    def build(self, task: Task, work: Path, viewing: Viewing = UNVIEWED) -> LinuxBuild:
        if more := Defenses.parse(task.defenses).needing_own_kernel:
            raise LabError(
                f"{task.file} goes into the usual kernel, which lacks {more[0].name}.",
                "Take that out of the list of defenses.",
            )
        images = _images_for(task, viewing)
        objects = kernel_kit.objects_of(images.kernel, viewing.debug_information)
        with blaming_the_work():
            relinked = self._linked(task, objects, work)
        whose = (
            f"a kernel with {task.in_words}" if task.flawed else f"your kernel, with {task.file}"
        )
        images = replace(images, kernel=relinked, whose=whose)
        return LinuxBuild(task, work, viewing, images)

    def _linked(self, task: Task, objects: Path, work: Path) -> Path:
        return kernel_kit.relink(objects, task.source, work)

    def references(self) -> dict[str, Path]:
        objects = files_under(kernel.lab_kernel() / kernel_kit.OBJECTS)
        return {f"kernel/{kernel_kit.OBJECTS}/{name}": path for name, path in objects.items()}

    def shipped(self) -> dict[str, Path]:
        found = files_under(kernel.lab_headers())
        return {f"kernel-headers/{name}": path for name, path in found.items()}


def wrapped_by(addition: Path) -> list[str]:
    """Names the kernel's functions whose calls an added object takes over."""
    names = Symbols(addition, only_global=True).starting_with(WRAPPER)
    return [name.removeprefix(WRAPPER) for name in names]


class KernelAdditionTask(KernelTask):
    """A new C file in the kernel. Its `__wrap_NAME` gets other files' calls of NAME."""

    def compiler_options(self, task: Task) -> list[str]:
        return kernel_kit.options_for(f"{kernel_kit.OWN_FOLDER}/secrets.c", kernel.lab_headers())

    def _linked(self, task: Task, objects: Path, work: Path) -> Path:
        wrapped, known = wrapped_by(work), Symbols(kernel.lab_kernel() / "vmlinux", True)
        for name in wrapped:
            if name not in known:
                raise WorkError(
                    f"{WRAPPER}{name}() would never be called, since the kernel has no global "
                    f"function of that name. A static or an inline one cannot be wrapped. "
                    f"{known.nearest_name(name)}".rstrip()
                )
        return kernel_kit.relink_with(objects, work, wrapped)


class RuntimeTask(TaskKind):
    """The shadow stack's runtime, which programs are then linked with."""

    def compiler_options(self, task: Task) -> list[str]:
        return [*libc.include_options(), *shadow_stack.runtime_options(_FORM)]

    def compile(self, task: Task, source: Path, debug: bool = False) -> bytes:
        options = [*shadow_stack.runtime_options(_FORM), *["-g"] * debug]
        return compile_object(source, libc.compiler(), *options)

    def build(self, task: Task, work: Path, viewing: Viewing = UNVIEWED) -> LinuxBuild:
        # Whatever fails before `blaming_the_work` is no fault of the student's.
        images = _images_for(task, viewing)
        empty = work.with_name("empty.c")
        empty.write_text("int main(void) { return 0; }\n")
        programs.user_program(empty, compiler=shadow_stack.compiler(_FORM))
        with blaming_the_work():
            programs.user_program(empty, compiler=shadow_stack.compiler(_FORM, work))
        return LinuxBuild(task, work, viewing, images, runtime=work)

    def references(self) -> dict[str, Path]:
        forms = shadow_stack.FORMS
        return {f"runtime-{form}.o": shadow_stack.reference_runtime(form) for form in forms}


class HostTask(TaskKind):
    """One of the C files of the program that hosts the task's attack."""

    def compiler_options(self, task: Task) -> list[str]:
        return [*libc.include_options(), f"-I{headers.include()}", f"-I{host_programs.FOLDER}"]

    def compile(self, task: Task, source: Path, debug: bool = False) -> bytes:
        options = [*self.compiler_options(task), "-O2", "-Wall", *["-g"] * debug]
        return compile_object(source, libc.compiler(), *options)

    def build(self, task: Task, work: Path, viewing: Viewing = UNVIEWED) -> LinuxBuild:
        parts = {Path(task.source).name: work}
        return LinuxBuild(task, work, viewing, _images_for(task, viewing), host_parts=parts)


class WorksheetTask(TaskKind):
    """A file of answers, which the cases compare with what they read from the machine."""

    def compile(self, task: Task, source: Path, debug: bool = False) -> bytes:
        return source.read_bytes()

    def build(self, task: Task, work: Path, viewing: Viewing = UNVIEWED) -> LinuxBuild:
        return LinuxBuild(task, work, viewing, _images_for(task, viewing))
