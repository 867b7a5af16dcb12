"""C programs for the Linux guest."""

import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from vexlab import progress
from vexlab.build import headers, libc
from vexlab.build.cache import Job, artifact
from vexlab.errors import LabError
from vexlab.user_files import read_user_file

MAX_SOURCE_BYTES = 1 << 20
COMPILE_SECONDS = 120
_FLAGS = ("-O2", "-Wall", "-Wextra", "-ffunction-sections", "-Wl,--gc-sections", "-s")


class CompileError(LabError):
    def __init__(self, source: Path, messages: str) -> None:
        super().__init__(
            f"{source} does not compile:\n{messages.rstrip()}", "Mend it and try again."
        )


def _command(sources: Sequence[Path], options: Sequence[str], output: Path) -> list[str]:
    files = [str(source.absolute()) for source in sources]
    return [
        str(libc.compiler()),
        *_FLAGS,
        f"-I{headers.include()}",
        *options,
        "-xc",
        *files,
        "-o",
        str(output),
    ]


def own_program(sources: Sequence[Path], options: Sequence[str] = ()) -> Path:
    """A program of this project. It may use the headers that lie beside its sources."""

    def build(job: Job) -> None:
        job.run(*_command(sources, ["-Werror", *options], job.out / "program"))

    beside = sorted({header for source in sources for header in source.parent.glob("*.h")})
    inputs = [libc.sysroot(), headers.include(), *sources, *beside, *options]
    return (
        artifact("program", f"Compiling {sources[0].name}", inputs, build, quiet=True) / "program"
    )


def user_program(source: Path, library: Sequence[Path] = (), options: Sequence[str] = ()) -> bytes:
    """A program of the user's. It may include any file, so it is never cached."""
    read_user_file(source, MAX_SOURCE_BYTES)
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "program"
        command = _command([source, *library], options, output)
        try:
            result = subprocess.run(
                command,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=COMPILE_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired as error:
            raise CompileError(source, f"the compiler ran for over {COMPILE_SECONDS} s") from error
        if result.returncode != 0:
            raise CompileError(source, result.stderr)
        if result.stderr:
            progress.say(f"the compiler warns:\n{result.stderr.rstrip()}")
        return output.read_bytes()
