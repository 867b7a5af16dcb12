"""Linux as a `System`."""

from collections.abc import Callable, Sequence
from pathlib import Path

from vexlab.base.errors import LabError
from vexlab.build import core, headers, libc, programs
from vexlab.build.soc import MemoryMap
from vexlab.model.attacks import Attack
from vexlab.model.defenses import Defenses
from vexlab.systems.interface import AttackLibrary, BoardImage, System
from vexlab.systems.linux import (
    attack_programs,
    board_images,
    boot,
    host_programs,
    kernel,
    kernel_kit,
    tasks,
)
from vexlab.systems.linux import shadow_stack as shadow_stacks
from vexlab.systems.linux.guest import LinuxGuest
from vexlab.systems.linux.trial import LinuxTrial

_TASK_KINDS = {
    "core": tasks.CoreTask(),
    "kernel": tasks.KernelTask(),
    "kernel-addition": tasks.KernelAdditionTask(),
    "runtime": tasks.RuntimeTask(),
    "host": tasks.HostTask(),
    "worksheet": tasks.WorksheetTask(),
}


class Linux(System):
    name = "linux"
    task_kinds = _TASK_KINDS
    board_profile = "linux"
    runs_programs = has_shell = True

    def booted(self, defenses: Defenses, waves: bool = False) -> boot.BootedLinux:
        """Gives the snapshot that guests and trials start from."""
        defenses.require_target(self.name)
        return boot.booted(defenses, boot.images_with(defenses, waves))

    def attack_options(self) -> list[str]:
        return [*libc.include_options(), f"-I{headers.include()}", *attack_programs.LIBRARY_OPTIONS]

    def compile_attack(self, source: Path, debug: bool = False) -> bytes:
        return attack_programs.users_attack(source, debug)

    def compile_for(self, attack: Attack, source: Path, debug: bool = False) -> bytes:
        return attack_programs.users_attack(source, debug, attack.has_shortcuts)

    def own_attack(self, source: Path, options: Sequence[str] = ()) -> Path:
        return attack_programs.own_attack(source, options)

    def check(self, attack: Attack) -> None:
        if attack.victim_command and not attack.victim:
            raise attack.manifest.error("victim_command", "It needs `victim = true`")
        if attack.host:
            attack.manifest.require_known("host", "host", attack.host, host_programs.known())

    def prepare(self, attack: Attack, defenses: Defenses) -> boot.BootedLinux:
        if attack.host:
            host_programs.program(attack.host, defenses)
        return self.booted(defenses)

    def trial(
        self, attack: Attack, program: bytes, defenses: Defenses, seed: int, waves: bool = False
    ) -> LinuxTrial:
        return LinuxTrial(attack, program, self.booted(defenses, waves), seed)

    def guest(self, defenses: Defenses, seed: int) -> LinuxGuest:
        return LinuxGuest(self.booted(defenses), seed)

    def attack_library(self) -> AttackLibrary:
        archive = programs.own_archive(attack_programs.LIBRARY, attack_programs.LIBRARY_OPTIONS)
        return AttackLibrary([attack_programs.LIBRARY_FOLDER], archive, "lab_device")

    def compiler(self, shadow_stack: str | None) -> Path | None:
        return shadow_stacks.compiler(shadow_stack) if shadow_stack else None

    def references(self) -> dict[str, Path]:
        images = boot.images()
        return {
            "core-linux.v": core.reference(),
            "rootfs.cpio": images.rootfs,
            "firmware/fw_jump.bin": images.firmware / "fw_jump.bin",
            **self.references_for(Defenses()),
            **host_programs.libraries(),
        }

    def references_for(self, defenses: Defenses) -> dict[str, Path]:
        more = defenses.needing_own_kernel
        folder, built = kernel.reference_name(more), kernel.lab_kernel(more)
        names = ("Image", "vmlinux", "System.map", kernel_kit.TYPES)
        return {f"{folder}/{name}": built / name for name in names}

    def board_images(
        self, memory_map: Callable[[], MemoryMap], defenses: Defenses, attack: str | None
    ) -> list[BoardImage]:
        if attack:
            raise LabError(
                "--attack is for the mcu profile. Linux has all of its attacks at once.",
                "Leave it out, and type `attack NAME` on the board.",
            )
        defenses.require_target(self.name)
        return board_images.images(memory_map(), defenses)


LINUX = Linux()
