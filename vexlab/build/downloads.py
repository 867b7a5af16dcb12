"""Upstream sources, each pinned by its hash, and the places that serve them.

The Debian mirror comes first, since it is near. It drops a file when a newer release replaces it,
so Debian's snapshot archive and the makers' own sites come next. A recipe takes a source's hash as
its input, and asks for the tree only when it builds, so that a full cache needs no source.
"""

import hashlib
import json
import os
import re
import shutil
from dataclasses import asdict, dataclass
from pathlib import Path

from vexlab.base import mirrors, private_tools, progress
from vexlab.base.errors import LabError, MachineError
from vexlab.base.fetching import UnavailableError, fetch
from vexlab.base.paths import cache_root
from vexlab.base.private_tools.debian_archive import files_of, stanzas
from vexlab.build.cache import Job, artifact, is_whole

SUPPLIED_VARIABLE = "VEXLAB_TARBALLS"
_SNAPSHOT = mirrors.DEBIAN_SNAPSHOTS
_KEYRING = "usr/share/keyrings/debian-archive-keyring.gpg"
_REMEDY = (
    f"Check the network, or put the file in a folder and name that in {SUPPLIED_VARIABLE} "
    "(see docs/setup.md). A pack has no upstream sources: if it is damaged, unpack it again."
)


@dataclass(frozen=True)
class Source:
    name: str
    version: str
    sha256: str
    # Its path on a Debian mirror, and the places that keep it for good.
    in_debian: str = ""
    elsewhere: tuple[str, ...] = ()

    def urls(self) -> list[str]:
        is_update = self.in_debian.startswith("pool/updates/")
        mirror = mirrors.debian_security() if is_update else mirrors.debian()
        return [f"{mirror}/{self.in_debian}"] * bool(mirror and self.in_debian) + [*self.elsewhere]


OPENSBI = Source(
    "opensbi",
    "1.6",
    "d11702103f177a2914e94eec57ce5ed820296d874f6b6525c4482e55d71a3667",
    "pool/main/o/opensbi/opensbi_1.6.orig.tar.gz",
    (
        f"{_SNAPSHOT}/7768b395ffb2cbddab612b0e92abb8fed6179702",
        "https://github.com/riscv-software-src/opensbi/archive/v1.6.tar.gz",
    ),
)
MUSL = Source(
    "musl",
    "1.2.5",
    "a9a118bbe84d8764da0ea0d28b3ab3fae8477fc7e4085d90102b8596fc7c75e4",
    "pool/main/m/musl/musl_1.2.5.orig.tar.gz",
    (
        f"{_SNAPSHOT}/36210d3423172a40ddcf83c762207c5f760b60a6",
        "https://musl.libc.org/releases/musl-1.2.5.tar.gz",
    ),
)
BUSYBOX = Source(
    "busybox",
    "1.37.0",
    "3311dff32e746499f4df0d5df04d7eb396382d7e108bb9250e7b519b837043a4",
    "pool/main/b/busybox/busybox_1.37.0.orig.tar.bz2",
    (
        f"{_SNAPSHOT}/50efee4e4438b8aea90ea6895dac818d23125549",
        "https://busybox.net/downloads/busybox-1.37.0.tar.bz2",
    ),
)
REDIS = Source(
    "redis",
    "7.0.15",
    "4b1dc4ee6d622a09fff9c6777191209750fb5e5a725ef78ea012d6eef4c22982",
    "pool/main/r/redis/redis_7.0.15.orig.tar.gz",
    (
        f"{_SNAPSHOT}/b5d51660215a5402d146b8ec045ae712a14783de",
        "https://github.com/redis/redis/archive/7.0.15.tar.gz",
    ),
)
MBEDTLS = Source(
    "mbedtls",
    "3.6.6",
    "8fb65fae8dcae5840f793c0a334860a411f884cc537ea290ce1c52bb64ca007a",
    "pool/main/m/mbedtls/mbedtls_3.6.6.orig.tar.bz2",
    (
        f"{_SNAPSHOT}/71dd91cc76e77a0dcf0d8020377523ed7e703d8e",
        "https://github.com/Mbed-TLS/mbedtls/releases/download/mbedtls-3.6.6/mbedtls-3.6.6.tar.bz2",
    ),
)
LINUX = Source(
    "linux",
    "6.12.122",
    "d83f6bae4232144783042843fd7ce43409abc60edb74a4256581db9c8059d0ac",
    "pool/updates/main/l/linux-6.12/linux-source-6.12_6.12.122-1~deb12u1_all.deb",
    (f"{_SNAPSHOT}/89881e2b342c721ff5a7311b6c9a08a0c3abee7c",),
)

# Most of Linux by size, none of it used. Kconfig files stay, since all of them are read.
_UNUSED_DRIVERS = "accel gpu iio infiniband media net/* pinctrl scsi staging"
_UNUSED_IN_LINUX = (
    *(f"*/drivers/{folder}/*.[ch]" for folder in _UNUSED_DRIVERS.split()),
    *("*/arch/*/boot/dts/*.dts*", "*.yaml", "*.rst", "*/tools/perf"),
)


def _supplied(name: str) -> Path | None:
    """Finds the user's own copy of a source, if the folder of those has one."""
    if not (folder := os.environ.get(SUPPLIED_VARIABLE)):
        return None
    if not os.path.isdir(folder):
        raise MachineError(
            f"{SUPPLIED_VARIABLE} names {folder}, which is no folder.", "Correct it."
        )
    pattern = re.compile(rf"{name}[-_].*\.(tar\.(gz|bz2|xz)|deb)")
    found = sorted(filter(pattern.fullmatch, os.listdir(folder)))
    if len(found) > 1:
        raise MachineError(f"{folder} has {' and '.join(found)}.", "Leave only one of them there.")
    return Path(folder, found[0]).resolve() if found else None


def _hash_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def archive(source: Source) -> Path:
    if supplied := _supplied(source.name):
        if (actual := _hash_of(supplied)) != source.sha256:
            cause = f"{supplied} is not {source.name} {source.version}: its hash is {actual}."
            raise MachineError(cause, "Download it again, or take it out of that folder.")
        return supplied

    def build(job: Job) -> None:
        contents = fetch(f"{source.name} {source.version}", source.urls(), source.sha256, _REMEDY)
        (job.out / name).write_bytes(contents)

    name = Path(source.in_debian).name
    title = f"Fetching {source.name} {source.version}"
    return artifact("download", title, [source.sha256, name], build) / name


def source_tree(source: Source) -> Path:
    def build(job: Job) -> None:
        packed = archive(source)
        if packed.suffix == ".deb":
            with files_of(packed.read_bytes()) as package:
                inner = package.extractfile("./usr/src/linux-source-6.12.tar.xz")
                assert inner
                with (packed := job.work / "linux.tar.xz").open("wb") as file:
                    shutil.copyfileobj(inner, file)
        (job.out / "tree").mkdir()
        job.run(
            *("tar", "--extract", "--strip-components=1", "--no-same-owner", "--file", packed),
            *(f"--exclude={pattern}" for pattern in _UNUSED_IN_LINUX if source.name == LINUX.name),
            cwd=job.out / "tree",
            remedy="Download that file again.",
        )

    title = f"Unpacking {source.name} {source.version}"
    return artifact(f"{source.name}-source", title, [source.sha256], build) / "tree"


def linux_on_the_mirror(job: Job) -> list[Source]:
    """Lists the releases of 6.12 that Debian serves, the newest last. apt checks that list."""
    main, security = mirrors.debian(), mirrors.debian_security()
    if not main or not shutil.which("apt-get"):
        return []
    keys = (private_tools.in_use() or Path("/")) / _KEYRING
    suites = [(main, suite) for suite in ("bookworm-backports", "trixie")]
    suites += [(str(security), f"{suite}-security") for suite in ("bookworm", "trixie")]
    # apt runs with lists of its own, so it needs no root and leaves the machine's set-up alone.
    (job.work / "lists/partial").mkdir(parents=True)
    lines = (f"deb [signed-by={keys}] {mirror} {suite} main\n" for mirror, suite in suites)
    (job.work / "sources.list").write_text("".join(lines))
    settings = {
        "Dir::Etc::SourceList": job.work / "sources.list",
        "Dir::Etc::SourceParts": "-",
        "Dir::State::Lists": job.work / "lists",
        "Dir::Cache": job.work,
    }
    options = [f"--option={name}={value}" for name, value in settings.items()]
    # A suite that has been retired makes the update fail, and the others are still of use.
    script = 'apt-get "$@" update; apt-cache "$@" show linux-source-6.12 > served; true'
    job.run("sh", "-c", script, "sh", *options)

    served = [
        Source(LINUX.name, one["Version"].partition("-")[0], one["SHA256"], one["Filename"])
        for one in stanzas((job.work / "served").read_text())
        if "Filename" in one
    ]
    return sorted(served, key=lambda source: int(source.version.rpartition(".")[2]))


def _obtainable_linux(job: Job) -> Source:
    try:
        archive(LINUX)
    except UnavailableError as error:
        if not (served := linux_on_the_mirror(job)):
            raise
        progress.say(f"{error.cause}\n{difference(served[-1])}")
        archive(served[-1])
        return served[-1]
    return LINUX


def _supplied_linux(path: Path) -> Source:
    if not (version := re.search(r"6\.12(\.\d+)?(?!.*6\.12)", path.name)):
        raise LabError(f"{path} is not named as a release of Linux 6.12.", "Supply one of those.")
    source = Source(LINUX.name, version[0], _hash_of(path))
    if source.sha256 != LINUX.sha256:
        progress.say(difference(source))
    return source


def difference(source: Source) -> str:
    return (
        f"Linux {source.version} stands in for Debian's {LINUX.version}, which vexlab pins. "
        "Addresses and cycle counts will differ a little from the manual's."
    )


def linux() -> Source:
    """Gives the Linux that this cache builds: the supplied one, the pinned one, or a stand-in."""
    supplied = _supplied(LINUX.name)

    def build(job: Job) -> None:
        chosen = _supplied_linux(supplied) if supplied else _obtainable_linux(job)
        (job.out / "source.json").write_text(json.dumps(asdict(chosen)))

    inputs: list[object] = [LINUX.sha256]
    if supplied:
        inputs += [supplied.name, supplied.stat().st_size, supplied.stat().st_mtime_ns]
    folder = artifact("linux-choice", "Choosing Linux", inputs, build, quiet=True)
    return _chosen_in(folder)


def _chosen_in(folder: Path) -> Source:
    chosen = json.loads((folder / "source.json").read_text())
    return Source(**chosen | {"elsewhere": tuple(chosen["elsewhere"])})


def stand_ins() -> set[Source]:
    """Finds each Linux that this cache has taken in place of the pinned one. It fetches nothing."""
    choices = map(_chosen_in, filter(is_whole, cache_root().glob("linux-choice-*/")))
    return {source for source in choices if source.sha256 != LINUX.sha256}


def linux_tree() -> Path:
    return source_tree(linux())
