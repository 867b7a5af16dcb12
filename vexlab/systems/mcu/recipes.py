"""The microcontroller's programs: the service's image, and attacks that run beside it."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from vexlab.base import prebuilt
from vexlab.base.paths import SOURCES
from vexlab.build import bare_programs, c_types, headers, programs
from vexlab.build.cache import Job, Tool, artifact
from vexlab.build.libc import bare_libgcc
from vexlab.model import isa

FIRMWARE = SOURCES / "firmware/mcu"
LIBRARY, THREADS, GUEST = (FIRMWARE / part for part in ("lib", "threads", "guest"))
ATTACK_LIBRARY = SOURCES / "exploits/lib/mcu"
ATTACK_SCRIPT = ATTACK_LIBRARY / "bare/attack.ld"
# A lab's solution. It is built apart from the rest, so that a student's can take its place.
TOKENS = LIBRARY / "tokens.c"
TOKENS_OBJECT = "mcu-tokens.o"

_ATTACK_SUPPORT = (
    ATTACK_LIBRARY / "lab.c",
    GUEST / "format.c",
    GUEST / "request.c",
    THREADS / "string.c",
)
LINK = ("-nostdlib", "-static", "-Wl,--gc-sections,--no-warn-rwx-segments")


def options() -> list[str]:
    folders = (headers.include("mcu"), LIBRARY, THREADS, GUEST)
    return [
        *bare_programs.TARGET,
        *("-O2", "-g", "-Wall", "-Wextra", "-ffreestanding", "-ffunction-sections"),
        *(f"-I{folder}" for folder in folders),
    ]


def attack_options() -> list[str]:
    return [*options(), f"-I{ATTACK_LIBRARY}", f"-I{ATTACK_LIBRARY / 'bare'}"]


@cache
def shared_types() -> c_types.CTypes:
    """Gives the structures that the tool shares with the service."""
    inputs = [*sorted(FIRMWARE.rglob("*.h")), headers.include("mcu"), Tool(bare_programs.COMPILER)]
    return c_types.read([GUEST / "service.h"], [bare_programs.COMPILER, *options()], inputs)


def _sources(*folders: Path) -> list[Path]:
    found = (path for folder in folders for path in sorted(folder.glob("*.[cS]")))
    return [path for path in found if path != TOKENS]


def built(name: str, inputs: Sequence[object], *arguments: object) -> Path:
    """Runs the compiler, and caches the result. `inputs` has what is in no folder of ours."""

    def build(job: Job) -> None:
        job.run(bare_programs.COMPILER, "-Werror", *arguments, "-o", job.out / name)

    everything = [
        name,
        FIRMWARE,
        ATTACK_LIBRARY,
        headers.include("mcu"),
        Tool(bare_programs.COMPILER),
    ]
    return (
        artifact("mcu-program", f"Building {name}", [*everything, *inputs], build, quiet=True)
        / name
    )


def merged(name: str, sources: Sequence[Path], extra: Sequence[str] = ()) -> Path:
    """Compiles several sources into one object file."""
    return built(name, [*sources, *extra], *attack_options(), *extra, "-nostdlib", "-r", *sources)


def reference_tokens() -> Path:
    return prebuilt.reference(TOKENS_OBJECT, lambda: merged(TOKENS_OBJECT, [TOKENS]))


def _runtime() -> Path:
    return merged("runtime.o", _sources(LIBRARY, THREADS))


def _service() -> Path:
    return merged("service.o", _sources(GUEST))


def _link_image(*parts: object) -> list[object]:
    return [*attack_options(), *LINK, "-T", THREADS / "image.ld", _runtime(), *parts, bare_libgcc()]


def application(sources: Sequence[Path], extra: Sequence[str] = ()) -> Path:
    """Links an image of the library, the runtime and these files, which define main()."""
    tokens = reference_tokens()
    return built("image.elf", [tokens, *sources, *extra], *_link_image(tokens, *extra, *sources))


def service_image() -> Path:
    return application([_service()])


def service_image_with(tokens: Path) -> bytes:
    """Links the service's image with a student's object file for the tokens."""
    parts = _link_image(_service(), tokens)
    return programs.run_compiler(
        tokens, lambda output: [bare_programs.COMPILER, *parts, "-o", output]
    )


def bare_program_with(tokens: Path, source: Path, extra: Sequence[str] = ()) -> bytes:
    """Links the secure region and a student's tokens under a main() that runs in M-mode."""
    sources = [source, LIBRARY / "secure.c", LIBRARY / "pmp.c", THREADS / "string.c"]
    runtime = bare_programs.RUNTIME
    extra = [*extra, "-iquote", str(runtime)]
    parts = [
        *(*options(), *LINK, f"-I{runtime}", "-T", runtime / "link.ld"),
        f"-Wl,--defsym=ram_base={isa.ram('mcu').base:#x},--undefined=tohost",
        *(*sorted(runtime.glob("*.S")), merged("bare.o", sources, extra), tokens, bare_libgcc()),
    ]
    return programs.run_compiler(
        tokens, lambda output: [bare_programs.COMPILER, *parts, "-o", output]
    )


def compile_object(source: Path) -> bytes:
    command = [bare_programs.COMPILER, *options(), "-c", "-xc", source.absolute()]
    return programs.run_compiler(source, lambda output: [*command, "-o", output])


def _link_attack(source: Path) -> list[object]:
    files = ["-xc", source.absolute(), "-xnone", merged("attack.o", _ATTACK_SUPPORT), bare_libgcc()]
    return [*attack_options(), *LINK, "-T", ATTACK_SCRIPT, *files]


def user_attack(source: Path) -> bytes:
    command = [bare_programs.COMPILER, *_link_attack(source)]
    return programs.run_compiler(source, lambda output: [*command, "-o", output])


def own_attack(source: Path, extra: Sequence[str] = ()) -> Path:
    return built("attack.elf", [source, *extra], *extra, *_link_attack(source))
