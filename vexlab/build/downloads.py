"""Upstream sources, fetched from the Debian mirror that this machine already uses.

apt runs with lists of its own, so it needs no root and leaves the machine's set-up alone. Anyone
without apt can put the tarballs in a folder and name it in VEXLAB_TARBALLS.
"""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from vexlab.base import mirrors
from vexlab.base.errors import LabError
from vexlab.build.cache import Job, artifact

_KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"
_REMEDY = (
    "Check that `sudo apt-get update` works, or put the upstream tarballs in a folder and name it "
    "in VEXLAB_TARBALLS (see docs/setup.md)."
)


@dataclass(frozen=True)
class Tarball:
    package: str
    version: str
    sha256: str


OPENSBI = Tarball(
    "opensbi", "1.6", "d11702103f177a2914e94eec57ce5ed820296d874f6b6525c4482e55d71a3667"
)
MUSL = Tarball("musl", "1.2.5", "a9a118bbe84d8764da0ea0d28b3ab3fae8477fc7e4085d90102b8596fc7c75e4")
BUSYBOX = Tarball(
    "busybox", "1.37.0", "3311dff32e746499f4df0d5df04d7eb396382d7e108bb9250e7b519b837043a4"
)


def _apt(job: Job, kind: str, mirror: str | None, suite: str, *request: str) -> None:
    if mirror is None:
        raise LabError("apt on this machine knows no Debian mirror.", _REMEDY)
    (job.work / "lists/partial").mkdir(parents=True)
    (job.work / "sources.list").write_text(f"{kind} [signed-by={_KEYRING}] {mirror} {suite} main\n")
    settings = {
        "Dir::Etc::SourceList": job.work / "sources.list",
        "Dir::Etc::SourceParts": "-",
        "Dir::State::Lists": job.work / "lists",
        "Dir::Cache": job.work,
        "Acquire::Retries": 3,
    }
    options = [f"--option={name}={value}" for name, value in settings.items()]
    job.run("apt-get", *options, "--error-on=any", "update", remedy=_REMEDY)
    job.run("apt-get", *options, *request, remedy=_REMEDY)


def _supplied(pattern: str) -> Path | None:
    folder = os.environ.get("VEXLAB_TARBALLS")
    if not folder:
        return None
    found = sorted(Path(folder).glob(pattern))
    if len(found) != 1:
        raise LabError(
            f"VEXLAB_TARBALLS names {folder}, which has {len(found)} files like {pattern}.",
            "Put exactly one there.",
        )
    return found[0].resolve()


def source_tree(wanted: Tarball) -> Path:
    def build(job: Job) -> None:
        tarball = _supplied(f"{wanted.package}[-_]{wanted.version}*.tar.*z*")
        if tarball is None:
            request = ("source", "--download-only", "--only-source", wanted.package)
            _apt(job, "deb-src", mirrors.debian(), "trixie", *request)
            (tarball,) = (path for path in job.work.glob("*.orig.tar.*") if path.suffix != ".asc")
        actual = hashlib.sha256(tarball.read_bytes()).hexdigest()
        if actual != wanted.sha256:
            raise LabError(
                f"{tarball.name} is not {wanted.package} {wanted.version}: its hash is {actual}.",
                _REMEDY,
            )
        job.run(
            "tar",
            "--extract",
            "--strip-components=1",
            "--no-same-owner",
            "--file",
            tarball,
            cwd=job.out,
        )

    return artifact(
        f"{wanted.package}-source", f"Fetching {wanted.package}", [wanted.sha256], build
    )


def linux_tree() -> Path:
    """Debian serves only its newest 6.12 release, so apt's signature stands in for a hash."""
    # Most of the tree by size, none of it used. Kconfig files stay, since all of them are read.
    drivers = "accel gpu iio infiniband media net pinctrl scsi staging"
    unused = [f"*/drivers/{folder}/*.[ch]" for folder in drivers.split()]
    unused += ["*/arch/*/boot/dts/*.dts*", "*.yaml", "*.rst", "*/tools/perf"]

    def build(job: Job) -> None:
        tarball = _supplied("linux-*6.12*.tar.*z*")
        if tarball is None:
            _apt(
                job,
                "deb",
                mirrors.debian_security(),
                "bookworm-security",
                "download",
                "linux-source-6.12",
            )
            job.run("dpkg-deb", "--extract", *job.work.glob("*.deb"), "package")
            tarball = job.work / "package/usr/src/linux-source-6.12.tar.xz"
        (job.out / "linux").mkdir()
        job.run(
            *("tar", "--extract", "--strip-components=1", "--no-same-owner", "--file", tarball),
            *(f"--exclude={pattern}" for pattern in unused),
            cwd=job.out / "linux",
        )

    return artifact("linux-source", "Fetching Linux", [], build) / "linux"
