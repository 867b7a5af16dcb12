"""Finds and installs the programs and packages that this machine needs for building."""

import glob
import os
import platform
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import metadata

from vexlab.base import mirrors, prebuilt, progress
from vexlab.base.errors import LabError

_HEADER_FOLDERS = ("/usr/include", "/usr/lib/gcc-cross/riscv64-linux-gnu/*/plugin/include")


@dataclass(frozen=True)
class Need:
    # A program on the PATH, or a header.
    program: str
    debian_package: str
    purpose: str

    def is_present(self) -> bool:
        if self.program.endswith(".h"):
            return any(glob.glob(f"{folder}/{self.program}") for folder in _HEADER_FOLDERS)
        return shutil.which(self.program) is not None

    @property
    def source(self) -> str:
        return f"package {self.debian_package}"


@dataclass(frozen=True)
class PythonNeed(Need):
    """A large Python package that few users need. `program` is its name."""

    version: str

    def is_present(self) -> bool:
        try:
            return metadata.version(self.program) == self.version
        except metadata.PackageNotFoundError:
            return False

    @property
    def source(self) -> str:
        return f"Python package {self.requirement}"

    @property
    def requirement(self) -> str:
        return f"{self.program}=={self.version}"


def _plugin_package() -> str:
    """Names the package of GCC's plugin headers, whose name includes GCC's version."""
    release = platform.freedesktop_os_release().get("VERSION_CODENAME")
    return f"gcc-{12 if release == 'bookworm' else 14}-plugin-dev-riscv64-linux-gnu"


FOR_THE_LAB = (
    Need("riscv64-linux-gnu-gcc", "gcc-riscv64-linux-gnu", "compiles the guest"),
    Need("riscv64-unknown-elf-gcc", "gcc-riscv64-unknown-elf", "has the 32-bit libgcc"),
    Need("java", "default-jre-headless", "runs SpinalHDL"),
    Need("mvn", "maven", "fetches SpinalHDL"),
    Need("verilator", "verilator", "turns the SoC into a simulator"),
    Need("g++", "g++", "compiles the simulator"),
    Need("gcc", "gcc", "compiles Linux's build tools"),
    Need("make", "make", "runs upstream builds"),
    Need("patch", "patch", "applies our patches"),
    Need("spatch", "coccinelle", "sends Linux's page-table reads through the accessors"),
    Need("dtc", "device-tree-compiler", "compiles the device tree"),
    Need("flex", "flex", "builds Linux's configuration tool"),
    Need("bison", "bison", "builds Linux's configuration tool"),
    Need("bc", "bc", "computes Linux's time constants"),
    Need("xz", "xz-utils", "unpacks Linux"),
    Need("bzip2", "bzip2", "unpacks BusyBox"),
)

FOR_THE_SHADOW_STACK = (
    Need("gcc-plugin.h", _plugin_package(), "builds the shadow stack's compiler pass"),
)

FOR_PROOFS = (Need("yosys", "yosys", "proves the rules of a student's core"),)

FOR_GRADING = (Need("bwrap", "bubblewrap", "isolates submissions"),)

FOR_DEBUGGING = (Need("gdb-multiarch", "gdb-multiarch", "debugs the guest"),)

FOR_LOADING_BOARDS = (Need("openFPGALoader", "openfpgaloader", "programs a board"),)

FOR_THE_BENCHMARKS = (
    Need("event2/event.h", "libevent-dev", "builds litex_sim, to compare speeds"),
    Need("json-c/json.h", "libjson-c-dev", "builds litex_sim, to compare speeds"),
    Need("zlib.h", "zlib1g-dev", "builds litex_sim, to compare speeds"),
)

FOR_THE_TESTS = (
    *FOR_THE_BENCHMARKS,
    Need("qemu-system-riscv32", "qemu-system-misc", "is the core's reference in tests"),
    Need("clang-format", "clang-format", "checks the layout of C and C++"),
    Need("chromium", "chromium", "shows the HTML report in tests"),
    Need("git", "git", "lists the files to check"),
)


def for_building_boards() -> tuple[Need, ...]:
    """Lists the packages of the `boards` extra. pyproject.toml says what each is for."""
    pins = (requirement.split("==") for requirement in prebuilt.board_requirements())
    return tuple(PythonNeed(name, "", "builds bitstreams", version) for name, version in pins)


def missing(needs: Sequence[Need]) -> list[Need]:
    return [need for need in needs if not need.is_present()]


def require(needs: Sequence[Need] = FOR_THE_LAB, remedy: str = "vexlab setup") -> None:
    if absent := missing(needs):
        programs = ", ".join(need.program for need in absent)
        raise LabError(f"These are not installed: {programs}.", f"Run `{remedy}`.")


def lacks_package_lists() -> bool:
    """Tells whether this machine has no place to fetch upstream sources from."""
    return not os.environ.get("VEXLAB_TARBALLS") and mirrors.debian() is None


def _as_root(*command: str) -> None:
    if os.geteuid() != 0:
        if shutil.which("sudo") is None:
            raise LabError(
                "You are not root, and there is no sudo.",
                f"Run this as root: {shlex.join(command)}",
            )
        command = ("sudo", *command)
    _run(*command)


def _run(*command: str) -> None:
    progress.say(f"running {shlex.join(command)}")
    if subprocess.run(command, stdout=sys.stderr, check=False).returncode != 0:
        raise LabError(
            "That command failed.", "Mend the cause shown above, then run `vexlab setup` again."
        )


def setup(needs: Sequence[Need]) -> None:
    """Installs whatever is missing, with pip or apt."""
    if wheels := [need.requirement for need in missing(needs) if isinstance(need, PythonNeed)]:
        _run(sys.executable, "-m", "pip", "install", "--quiet", *wheels)
    absent = [need for need in missing(needs) if not isinstance(need, PythonNeed)]
    if not absent and not lacks_package_lists():
        progress.say("nothing is missing")
        return
    if shutil.which("apt-get") is None:
        raise LabError(
            "This machine has no apt, so nothing can be installed for you.",
            "Install what `vexlab doctor` names, and see docs/setup.md for the upstream sources.",
        )

    for need in absent:
        progress.say(f"will install {need.debian_package}, which {need.purpose}")
    _as_root("apt-get", "update", "-qq")
    if absent:
        install = ("apt-get", "install", "--yes", "-qq", "--no-install-recommends")
        _as_root(
            "env",
            "DEBIAN_FRONTEND=noninteractive",
            *install,
            *(need.debian_package for need in absent),
        )
    require(needs)
