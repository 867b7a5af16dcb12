"""Installs what is missing: with apt on a Debian that vexlab knows, or else as private tools."""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from vexlab.base import mirrors, prerequisites, private_tools, progress
from vexlab.base.errors import LabError, MachineError
from vexlab.base.paths import cache_root
from vexlab.base.prerequisites import Need, PythonNeed
from vexlab.base.private_tools import installing


def _run(*command: str) -> None:
    progress.say(f"running {shlex.join(command)}")
    if subprocess.run(command, stdout=sys.stderr, check=False).returncode != 0:
        raise LabError(
            "That command failed.", "Mend the cause shown above, then run `vexlab setup` again."
        )


def _as_root(*command: str) -> None:
    if os.geteuid() != 0:
        if shutil.which("sudo") is None:
            raise LabError(
                "You are not root, and there is no sudo.",
                f"Run this as root: {shlex.join(command)}",
            )
        command = ("sudo", *command)
    _run(*command)


def _with_apt(absent: Sequence[Need]) -> None:
    for need in absent:
        progress.say(f"will install {need.debian_package}, which {need.purpose}")
    _as_root("apt-get", "update", "-qq")
    if absent:
        install = ("apt-get", "install", "--yes", "-qq", "--no-install-recommends")
        packages = (need.debian_package for need in absent)
        _as_root("env", "DEBIAN_FRONTEND=noninteractive", *install, *packages)


def as_private_tools(root: Path, needs: Sequence[Need]) -> None:
    """Gives a folder of private tools all that these need, and repairs it."""
    # The keys let apt check a newer Linux, should the pinned one be gone.
    installing.add(root, ["debian-archive-keyring", *map(prerequisites.private_package, needs)])
    for need in needs:
        command = root / private_tools.COMMANDS / need.program
        if need.versions and not need.version_of(command):
            raise MachineError(
                f"{command} does not run, though its files are all there.",
                f"Delete {root}, and try again. Running that command shows the cause.",
            )


def setup(needs: Sequence[Need]) -> None:
    """Installs whatever is missing or has the wrong version."""
    wheels = [need for need in needs if isinstance(need, PythonNeed)]
    if absent_wheels := [wheel.requirement for wheel in wheels if not wheel.is_present()]:
        _run(sys.executable, "-m", "pip", "install", "--quiet", *absent_wheels)

    programs = [need for need in needs if need not in wheels]
    absent, root = prerequisites.missing(programs), private_tools.in_use()
    unfit = {need.program: fault for need in programs if (fault := need.wrong_version())}
    has_apt = prerequisites.debian_release() and shutil.which("apt-get")
    for program, fault in unfit.items():
        progress.say(f"{program} is {fault}")

    if (
        unfit
        or (absent and (root or not has_apt))
        or (root and private_tools.damaged_packages(root))
    ):
        root = root or cache_root() / private_tools.FOLDER_IN_CACHE
        progress.say(f"will keep Debian 12's tools in {root}, and leave this machine's alone")
        as_private_tools(root, programs)
        private_tools.activate(root)
    elif absent or (has_apt and not os.environ.get("VEXLAB_TARBALLS") and not mirrors.debian()):
        _with_apt(absent)
    elif not absent_wheels:
        progress.say("nothing is missing")
    prerequisites.require(programs)
