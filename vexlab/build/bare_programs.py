"""Bare-metal programs: one source file, linked with the runtime in firmware/bare."""

from pathlib import Path

from vexlab.base.paths import SOURCES
from vexlab.build import headers, soc
from vexlab.build.cache import Job, Tool, artifact

RUNTIME = SOURCES / "firmware/bare"
COMPILER = "riscv64-unknown-elf-gcc"
OBJCOPY = "riscv64-unknown-elf-objcopy"
TARGET = ("-march=rv32ima_zicsr_zifencei", "-mabi=ilp32", "-mno-relax")

_OPTIONS = ("-O2", "-g", "-Wall", "-Wextra", "-Werror", "-ffreestanding", "-nostdlib", "-static")


def program(source: Path) -> Path:
    """Builds an ELF file for `vexlab run --bare`. `source` defines main(), and has no libc."""
    include = headers.include()
    ram_base = f"ram_base={soc.memory_map().ram.base:#x}"

    def build(job: Job) -> None:
        job.run(
            *(COMPILER, *TARGET, *_OPTIONS, f"-I{include}", f"-I{RUNTIME}"),
            *(f"-Wl,--defsym={ram_base}", "-T", RUNTIME / "link.ld"),
            *(*sorted(RUNTIME.glob("*.S")), source.resolve(), "-o", job.out / "program.elf"),
        )

    inputs = [source, source.suffix, RUNTIME, include, ram_base, Tool(COMPILER)]
    return artifact("bare", f"Compiling {source.name}", inputs, build, quiet=True) / "program.elf"
