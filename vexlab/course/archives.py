"""Archives that come out the same each time, so that a hash can name them."""

import io
import stat
import tarfile
import zipfile
from collections.abc import Mapping


def mode_for(contents: bytes) -> int:
    return 0o755 if contents.startswith((b"#!", b"\x7fELF")) else 0o644


def zipped(files: Mapping[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, contents in files.items():
            # A bare ZipInfo has a fixed date.
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (stat.S_IFREG | mode_for(contents)) << 16
            method = zipfile.ZIP_STORED if name.endswith(".zip") else zipfile.ZIP_DEFLATED
            archive.writestr(entry, contents, method)
    return packed.getvalue()


def tarred(files: Mapping[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, contents in files.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode = len(contents), mode_for(contents)
            archive.addfile(entry, io.BytesIO(contents))
    return packed.getvalue()
