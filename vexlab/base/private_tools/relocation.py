"""Makes Debian's programs run from the private folder, and again after that folder has moved.

A program finds its libraries by a path from its own place. Only its loader must be named by an
absolute path, so that name gets a long slot, which can be overwritten without any tool.
"""

import os
import struct
import subprocess
import sysconfig
from pathlib import Path

from vexlab.base import private_tools
from vexlab.base.errors import MachineError

LIBRARIES = f"usr/lib/{sysconfig.get_config_var('MULTIARCH')}"
_SLOT_BYTES = 1024
_PT_DYNAMIC, _PT_INTERP = 2, 3
# Python loads these at its start, or a wheel with a search path of its own would get the host's.
_FOR_WHEELS = ("libstdc++.so.6", "libgcc_s.so.1", "libpthread.so.0", "libdl.so.2", "librt.so.1")


def loader(root: Path) -> Path:
    return next((root / LIBRARIES).glob("ld-linux-*.so.*"))


def _segments(path: Path) -> dict[int, int]:
    """Gives the offset of each type of segment, in a 64-bit ELF file for this machine."""
    with path.open("rb") as file, open("/proc/self/exe", "rb") as own:
        header = file.read(64)
        if not header.startswith(b"\x7fELF\x02") or header[18:20] != own.read(20)[18:]:
            return {}
        table, entry_bytes, count = struct.unpack_from("<32xQ14xHH", header)
        file.seek(table)
        entries = [file.read(entry_bytes) for _ in range(count)]
    return dict(struct.unpack_from("<I4xQ", entry) for entry in entries)


def _patchelf(helpers: Path, *arguments: str | Path) -> str:
    start = (loader(helpers), "--library-path", helpers / LIBRARIES, helpers / "usr/bin/patchelf")
    command = [str(word) for word in (*start, *arguments)]
    ran = subprocess.run(command, capture_output=True, text=True, check=False)
    if ran.returncode:
        raise MachineError(
            f"patchelf failed: {ran.stderr.strip()}", "Check that the disk has room."
        )
    return ran.stdout.strip()


def adapt(top: Path, name: str, helpers: Path) -> bool:
    """Adapts one unpacked file, and tells whether it is a program. `helpers` has patchelf."""
    path = top / name
    segments = _segments(path)
    if _PT_DYNAMIC not in segments:
        return False
    is_program = _PT_INTERP in segments and ".so" not in path.suffixes
    own = list(filter(None, _patchelf(helpers, "--print-rpath", path).split(":")))
    # A library with no search path of its own uses that of the program.
    if is_program or own:
        folders = [
            f"$ORIGIN/{os.path.relpath(folder, f'/{name}/..')}" if folder[0] == "/" else folder
            for folder in (*own, f"/{LIBRARIES}", "/usr/lib")
        ]
        _patchelf(helpers, "--force-rpath", "--set-rpath", ":".join(folders), path)
    if is_program:
        _patchelf(helpers, "--set-interpreter", "/" * _SLOT_BYTES, path)
    if name.startswith(private_tools.PYTHON) and is_program:
        _patchelf(helpers, *(word for one in _FOR_WHEELS for word in ("--add-needed", one)), path)
    return is_program


def name_the_loader(program: Path, its_loader: Path) -> None:
    """Keeps the file's time, which is part of a compiler's identity."""
    before, slot = program.stat(), _segments(program)[_PT_INTERP]
    with program.open("r+b") as file:
        file.seek(slot)
        file.write(os.fsencode(its_loader)[:_SLOT_BYTES].ljust(_SLOT_BYTES, b"\0"))
    os.utime(program, ns=(before.st_atime_ns, before.st_mtime_ns))


def settle(root: Path) -> None:
    """Makes every program work where the folder now is."""
    its_loader, damaged = loader(root), private_tools.damaged_packages(root)
    for package, record in private_tools.records(root).items():
        for name in record.programs if record and package not in damaged else ():
            name_the_loader(root / name, its_loader)
    (root / private_tools.LOCATION).write_text(f"{root}\n")
