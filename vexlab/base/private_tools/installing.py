"""Unpacks Debian's packages into the private folder. No package's own scripts are run."""

import fcntl
import json
import os
import re
import shutil
import subprocess
import tarfile
import tempfile
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

from vexlab.base import private_tools, progress
from vexlab.base.errors import MachineError
from vexlab.base.parallel import on_every_core
from vexlab.base.private_tools import Record, commands, relocation
from vexlab.base.private_tools.debian_archive import Index, files_of, mirror_of

# What the folder always has. libc-bin holds the C.UTF-8 locale.
BASE = ("libc6", "libc-bin", "libstdc++6", "patchelf", "python3-venv")
TRUST_STORE = "etc/ssl/certs/java/cacerts"

_MERGED = ("bin", "sbin", "lib", "lib64")
_LEFT_OUT = re.compile(
    r"usr/share/(man|info|locale|lintian|icons)/.*|usr/share/doc/[^/]+/(?!copyright$).*"
    r"|.*/(lto1|[\w-]*lto-dump[\w-]*|verilator_bin_dbg)|usr/bin/qemu-system-(?!riscv32).*"
    # The bare-metal compiler's libraries for processors with other word sizes or with floats.
    r"|usr/lib/gcc/riscv64-unknown-elf/[^/]+/(rv64|rv32\w*f|rv32e).*"
)
_HOST_CERTIFICATES = ("/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt")


def _merged(name: str) -> str:
    """Gives a file's path from the top of the folder, in which /lib is a link to /usr/lib."""
    name = os.path.normpath(f"/{name}").lstrip("/")
    return f"usr/{name}" if name.partition("/")[0] in _MERGED else name


def _unpack(archive: tarfile.TarFile, top: Path) -> dict[str, int]:
    """Unpacks files and links, with every link made relative. It gives each one's time."""
    times = {}
    for member in archive:
        name = _merged(member.name)
        if member.isdir() or _LEFT_OUT.fullmatch(name):
            continue
        path = top / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if member.issym():
            target = _merged(os.path.join(os.path.dirname(member.name), member.linkname))
            path.symlink_to(os.path.relpath(f"/{target}", f"/{name}/.."))
        elif contents := archive.extractfile(member):
            with path.open("wb") as file:
                shutil.copyfileobj(contents, file, 1 << 20)
            path.chmod(0o755 if member.mode & 0o100 else 0o644)
        times[name] = int(member.mtime)
    return times


def _install_one(root: Path, index: Index, package: str, helpers: Path) -> None:
    """Works on a copy and records the package last, so that an interruption does no harm."""
    its_loader = root / relocation.loader(helpers).relative_to(helpers)
    with tempfile.TemporaryDirectory(dir=root, prefix=".unpacking-") as folder:
        top, programs = Path(folder), []
        with files_of(index.download(package)) as archive:
            times = _unpack(archive, top)
        for name, time in times.items():
            if not (top / name).is_symlink():
                if relocation.adapt(top, name, helpers):
                    relocation.name_the_loader(top / name, its_loader)
                    programs.append(name)
                os.utime(top / name, (time, time))
        sizes = {name: (top / name).lstat().st_size for name in times}
        for name in times:
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (top / name).replace(root / name)
    record = Record(index.packages[package]["Version"], [*index.depends(package)], sizes, programs)
    private_tools.record_file(root, package).write_text(json.dumps(asdict(record)))


def _run(*command: str | Path) -> None:
    ran = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if ran.returncode:
        said = "\n".join((ran.stdout + ran.stderr).splitlines()[-10:])
        raise MachineError(
            f"{Path(command[0]).name} failed:\n{said}",
            "Check the network and the room on the disk, and try again.",
        )


def _finish(root: Path) -> None:
    """Does what the packages' own scripts would have, as far as vexlab needs it."""
    commands.write(root)
    python = root / private_tools.PYTHON
    _run(python, "-I", "-m", "compileall", "-q", root / "usr/lib" / python.resolve().name)
    java = root / private_tools.COMMANDS / "java"
    bundles = (os.environ.get("SSL_CERT_FILE", ""), *_HOST_CERTIFICATES)
    if java.exists() and (bundle := next(filter(os.path.isfile, bundles), None)):
        (root / TRUST_STORE).parent.mkdir(parents=True, exist_ok=True)
        _run(java, Path(__file__).with_name("TrustStore.java"), bundle, root / TRUST_STORE)


def _install(root: Path, index: Index, wanted: Iterable[str], helpers: Path) -> None:
    with (root / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for leftover in root.glob(".unpacking-*"):
            shutil.rmtree(leftover)
        damaged = private_tools.damaged_packages(root)
        whole = private_tools.records(root).keys() - set(damaged)
        todo = index.with_dependencies([*wanted, *damaged]) - whole
        largest_first = sorted(todo, key=lambda name: -int(index.packages[name]["Size"]))
        megabytes = sum(int(index.packages[name]["Size"]) for name in todo) >> 20
        with progress.step(f"Unpacking {len(todo)} Debian packages ({megabytes} MB) into {root}"):
            on_every_core(lambda name: _install_one(root, index, name, helpers), largest_first)


def begin(root: Path, first_stage: Path) -> None:
    """Makes or repairs the folder's Python, from the packages that bootstrap.sh has unpacked."""
    (root / private_tools.RECORDS).mkdir(parents=True, exist_ok=True)
    for name in _MERGED:
        if not (root / name).is_symlink():
            (root / name).symlink_to(f"usr/{name}")
    mirror = mirror_of(first_stage)
    (root / private_tools.MIRROR).write_text(mirror)
    _install(root, Index(first_stage, mirror), BASE, first_stage)
    relocation.settle(root)
    _finish(root)


def add(root: Path, packages: Iterable[str]) -> None:
    """Adds these packages to the folder, which is made if need be, and repairs damaged ones."""
    if subprocess.run(["sh", private_tools.BOOTSTRAP, "tools", root], check=False).returncode:
        raise MachineError("The private tools were not made.", "Mend the cause shown above.")
    absent = set(packages) - private_tools.records(root).keys()
    if absent or private_tools.damaged_packages(root):
        with tempfile.TemporaryDirectory() as folder:
            # A mirror drops a package's file once it has a newer one, so the list must be fresh.
            _run("sh", private_tools.BOOTSTRAP, "index", folder)
            mirror = (root / private_tools.MIRROR).read_text()
            _install(root, Index(Path(folder), mirror), absent, root)
    _finish(root)
