"""A file that was handed in, and the members of an archive. Nothing is unpacked onto the disk."""

import bz2
import gzip
import hashlib
import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import partial
from pathlib import PurePosixPath
from typing import IO

MAX_ARCHIVE_BYTES = 64 << 20
MAX_UNPACKED_BYTES = 256 << 20
MAX_MEMBERS = 10_000
MAX_NAME_CHARACTERS = 500

_ARCHIVE = re.compile(r"\.(zip|tgz|tar([-\d]*\.(gz|xz|bz2))?)$", re.IGNORECASE)
_OTHER_ARCHIVE = re.compile(r"\.(rar|7z|gz|xz|bz2|zst|zipx)$", re.IGNORECASE)
_TOOLS_FOLDERS = {"__MACOSX", "__pycache__", ".git", ".classroom", ".venv", ".vscode", ".idea"}
_TOOLS_FILES = re.compile(r"\.[_#].*|\.[^.]*|\..*\.(sw.|json|draft)|Thumbs\.db|desktop\.ini")
_UTF8_FLAG = 0x800
_DAMAGE = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError),
    *(EOFError, OSError, OverflowError, RuntimeError, ValueError),
)
_COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], io.BufferedIOBase]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ": lzma.open,
    b"BZh": bz2.open,
}

Opener = Callable[[], IO[bytes] | None]
# A name, a size, and for a plain file a way to read it.
_Member = tuple[str, int, Opener | None]


class Refused(Exception):
    """An upload cannot be read, and the instructor should look at it."""


class NotRead(Refused):
    """It is whole, and is too large or is a link. That matters only if it may be the lab's file."""


class Origin(StrEnum):
    CANVAS = "canvas"
    MOODLE = "moodle"
    OWN = "own"


@dataclass(frozen=True)
class Upload:
    """One file. A member of an archive has the archive's path before its own."""

    path: PurePosixPath
    # Canvas's attachment number, or a time in seconds. The greater came later.
    order: float
    # It gives None for a link, or anything else that is no plain file.
    open: Opener
    origin: Origin = Origin.OWN
    # The name of the entry of the download that it belongs to.
    entry: str = ""
    # What the course system put before the file's own name.
    prefix: str = ""
    # Canvas says whether an upload is late, and not by how much. Other sources say nothing.
    is_late: bool | None = None
    # The number of the grading run that first saw it.
    run: int = 0
    # An override names it, so it is this lab's whatever it says of itself.
    is_vouched_for: bool = False
    # If only this file of an upload was stored: that upload's name and hash.
    came_in: tuple[str, str] | None = None

    @property
    def name(self) -> str:
        """Gives the file's name as its owner chose it."""
        return self.path.name.removeprefix(self.prefix)

    def read(self, limit: int) -> bytes:
        try:
            if (file := self.open()) is None:
                raise NotRead(f"{self.path} is not a plain file, and links are not followed.")
            with file:
                contents = file.read(limit + 1)
        except _DAMAGE as error:
            raise Refused(f"{self.path} cannot be read ({error}).") from error
        if len(contents) > limit:
            raise NotRead(f"{self.path} is larger than the limit of {limit >> 20} MiB.")
        return contents

    def digest(self) -> str:
        """Gives the hash of a file that is not graded, or its name if it cannot be read."""
        try:
            return hashlib.sha256(self.read(MAX_ARCHIVE_BYTES)).hexdigest()
        except Refused:
            return self.name

    @property
    def is_archive(self) -> bool:
        return bool(_ARCHIVE.search(self.path.name) or _OTHER_ARCHIVE.search(self.path.name))

    @property
    def is_clutter(self) -> bool:
        """Tells whether a desktop, an editor or Git made it, and no person."""
        in_tools_folder = not _TOOLS_FOLDERS.isdisjoint(self.path.parts[:-1])
        return in_tools_folder or bool(_TOOLS_FILES.fullmatch(self.path.name))


def name_in_zip(info: zipfile.ZipInfo) -> str:
    """macOS and some course systems write names in UTF-8 without setting its flag."""
    if info.flag_bits & _UTF8_FLAG:
        return info.filename
    return info.filename.encode("cp437", errors="replace").decode(errors="replace")


def _too_large(archive: Upload) -> Refused:
    limits = f"{MAX_MEMBERS:,} files or {MAX_UNPACKED_BYTES >> 20} MiB"
    return Refused(f"{archive.path} unpacks to more than the limit of {limits}.")


def _zip_members(archive: Upload, packed: bytes) -> Iterator[_Member]:
    # Opening it would read its whole directory, where each member has this mark.
    if packed.count(b"PK\x01\x02") > 2 * MAX_MEMBERS:
        raise _too_large(archive)
    zipped = zipfile.ZipFile(io.BytesIO(packed))
    for info in zipped.infolist():
        # Python puts no bound on what the other methods unpack in one step.
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Refused(f"{archive.path} is compressed by another method than deflate.")
        opener = None if info.is_dir() else partial(zipped.open, info)
        yield name_in_zip(info), info.file_size, opener


def _opener_of(member: tarfile.TarInfo, extractor: Opener) -> Opener | None:
    """A link is listed, so that it is reported, and is never followed."""
    return None if member.isdir() else extractor if member.isfile() else lambda: None


def _tar_members(archive: Upload, packed: bytes) -> Iterator[_Member]:
    """It is decompressed first, since even a header may be of any size."""
    for mark, opener in _COMPRESSIONS.items():
        if packed.startswith(mark):
            packed = opener(io.BytesIO(packed)).read(MAX_UNPACKED_BYTES + 1)
            break
    if len(packed) > MAX_UNPACKED_BYTES:
        raise _too_large(archive)
    tarred = tarfile.TarFile(fileobj=io.BytesIO(packed), errors="replace")
    for member in tarred:
        extractor = partial(tarred.extractfile, member)
        yield member.name, member.size, _opener_of(member, extractor)


def unpack(archive: Upload, packed: bytes) -> list[Upload]:
    if not _ARCHIVE.search(archive.path.name):
        raise Refused(
            f"{archive.path} is no zip or tar archive, which are the kinds that are read."
        )
    found, total = [], 0
    members = _zip_members if archive.path.suffix.lower() == ".zip" else _tar_members
    try:
        for count, (name, size, opener) in enumerate(members(archive, packed)):
            if len(name) > MAX_NAME_CHARACTERS:
                raise Refused(f"{archive.path} has a name of over {MAX_NAME_CHARACTERS} letters.")
            path, total = PurePosixPath(name.replace("\\", "/")), total + size
            if path.is_absolute() or ".." in path.parts or re.match(r"\w:", name):
                raise Refused(f"{archive.path} has a path that leads out of it: {name}")
            if count >= MAX_MEMBERS or total > MAX_UNPACKED_BYTES:
                raise _too_large(archive)
            if opener:
                found.append(replace(archive, path=archive.path / path, open=opener, prefix=""))
    except _DAMAGE as error:
        raise Refused(f"{archive.path} is a damaged archive ({error}).") from error
    return found
