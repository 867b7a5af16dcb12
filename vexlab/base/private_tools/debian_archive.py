"""Debian's list of packages, as debootstrap fetched and verified it, and the files of a .deb."""

import io
import re
import tarfile
from collections.abc import Iterable, Iterator
from fnmatch import fnmatch
from pathlib import Path

from vexlab.base.errors import LabError
from vexlab.base.fetching import fetch

# Our tools depend on these only for their installation, or for what vexlab never asks of them.
_NOT_NEEDED = (
    *("adduser", "ca-certificates*", "debconf*", "dpkg", "init-system-helpers", "ucf"),
    *("util-linux", "systemd*", "dbus*", "dconf-*", "*-icon-theme", "x11-utils", "xdg-utils"),
    *("ocaml*", "libstdlib-ocaml", "lib*-ocaml", "xdot", "berkeley-abc", "sphinx-*", "libjs-*"),
    *("*-doc", "git-man", "ipxe-qemu", "seabios", "python3-click", "libsystemc*"),
)
_AR_MAGIC_BYTES, _AR_HEADER_BYTES = 8, 60


def stanzas(text: str) -> Iterator[dict[str, str]]:
    """Reads the fields of each package in one of apt's lists."""
    for stanza in text.strip().split("\n\n"):
        yield dict(re.findall(r"^(\S+): (.*)", stanza, re.MULTILINE))


def mirror_of(debootstrapped: Path) -> str:
    """Finds the mirror that debootstrap chose, in the log of its downloads."""
    log = (debootstrapped / "debootstrap/debootstrap.log").read_text(errors="replace")
    return str(re.findall(r"(https?://\S+)/dists/", log)[0])


class Index:
    def __init__(self, debootstrapped: Path, mirror: str) -> None:
        self._downloaded, self._mirror = debootstrapped / "var/cache/apt/archives", mirror
        (listing,) = debootstrapped.glob("var/lib/apt/lists/*_Packages")
        described = stanzas(listing.read_text(encoding="utf-8"))
        self.packages = {fields["Package"]: fields for fields in described}
        self._providers: dict[str, list[str]] = {}
        for package, fields in self.packages.items():
            for virtual in re.findall(r"(?:^|,)\s*([^\s,]+)", fields.get("Provides", "")):
                self._providers.setdefault(virtual, []).append(package)

    def depends(self, package: str) -> Iterator[str]:
        """Names a package for each dependency: the first real one, or a virtual one's provider."""
        fields = self.packages[package]
        for clause in f"{fields.get('Pre-Depends', '')},{fields.get('Depends', '')}".split(","):
            choices = re.findall(r"(?:^|\|)\s*([^\s:(|]+)", clause)
            # Several providers mean a role, such as awk, that the host fills.
            offers = (self._providers.get(name, []) for name in choices)
            choices += [providers[0] for providers in offers if len(providers) == 1]
            name = next((name for name in choices if name in self.packages), None)
            if name and not any(fnmatch(name, pattern) for pattern in _NOT_NEEDED):
                yield name

    def with_dependencies(self, packages: Iterable[str]) -> set[str]:
        found, waiting = set(), list(packages)
        while waiting:
            if (name := waiting.pop()) not in self.packages:
                raise LabError(
                    f"Debian's mirror has no package {name} for this processor.",
                    "Use the container, or an x86-64 machine.",
                )
            if name not in found:
                found.add(name)
                waiting += self.depends(name)
        return found

    def download(self, package: str) -> bytes:
        fields = self.packages[package]
        # debootstrap has checked those that it downloaded itself.
        if local := next(self._downloaded.glob(f"{package}_*.deb"), None):
            return local.read_bytes()
        url, remedy = f"{self._mirror}/{fields['Filename']}", "Check the network, and try again."
        return fetch(package, [url], fields["SHA256"], remedy)


def files_of(deb: bytes) -> tarfile.TarFile:
    """Opens the archive of a package's files, which is one member of the `ar` archive."""
    start = _AR_MAGIC_BYTES
    while True:
        header, start = deb[start : start + _AR_HEADER_BYTES], start + _AR_HEADER_BYTES
        size = int(header[48:58])
        if header.startswith(b"data.tar"):
            return tarfile.open(fileobj=io.BytesIO(deb[start : start + size]))
        start += size + size % 2
