"""The guest's root file system: BusyBox, /init and the victim, as an initramfs."""

import re
import shutil
from pathlib import Path

from vexlab.base.paths import SOURCES
from vexlab.build import downloads, libc, programs
from vexlab.build.cache import MAKE, Job, artifact, files_under
from vexlab.build.toolchain import CROSS

USER = SOURCES / "os/linux/user"
STUDENT_UID = 1000

# Away from where ordinary programs load, so that an attacker has room to map something there.
_LINK_HIGH = "-Wl,-Ttext-segment=0x20000000"

_SKELETON = f"""\
dir /bin 755 0 0
dir /dev 755 0 0
nod /dev/console 600 0 0 c 5 1
dir /etc 755 0 0
dir /home 755 0 0
dir /home/student 755 {STUDENT_UID} {STUDENT_UID}
dir /proc 755 0 0
dir /root 700 0 0
dir /tmp 1777 0 0
"""


def busybox(compiler: Path | None = None) -> Path:
    wanted = USER / "busybox.config"
    cc = compiler or libc.compiler()

    def build(job: Job) -> None:
        shutil.copytree(downloads.source_tree(downloads.BUSYBOX), job.work, dirs_exist_ok=True)
        make = (*MAKE, f"CROSS_COMPILE={CROSS}", f"CC={cc}")
        undated = {"KCONFIG_NOTIMESTAMP": "1"}
        job.run(*make, "allnoconfig", env=undated)

        # BusyBox's old Kconfig ignores a preset file, and keeps the first of two settings.
        config = job.work / ".config"
        chosen = "|".join(re.findall(r"^CONFIG_\w+", wanted.read_text(), re.MULTILINE))
        others = re.sub(rf"^(# )?({chosen})\b.*$", "", config.read_text(), flags=re.MULTILINE)
        config.write_text(wanted.read_text() + others)
        job.run("sh", "-c", 'yes "" | "$@"', "sh", *make, "oldconfig", env=undated)

        job.run(*make, "busybox", "busybox.links", env=undated)
        for name in ("busybox", "busybox.links"):
            shutil.copy(job.work / name, job.out)

    inputs = [downloads.BUSYBOX.sha256, wanted, cc.parent]
    return artifact("busybox", "Building BusyBox", inputs, build)


def initramfs() -> Path:
    applets = busybox()
    executables = {
        "init": programs.own_program([USER / "init.c"], [_LINK_HIGH]),
        "bin/victim": programs.own_program([USER / "victim.c"], [_LINK_HIGH]),
        "bin/busybox": applets / "busybox",
    }
    settings = {f"etc/{name}": path for name, path in files_under(USER / "etc").items()}

    def build(job: Job) -> None:
        listing = _SKELETON
        for files, mode in ((executables, 755), (settings, 644)):
            for name, path in files.items():
                # The list has no quoting, and the archive would record the original's time.
                shutil.copy(path, job.work / Path(name).name)
                listing += f"file /{name} {Path(name).name} {mode} 0 0\n"
        for link in (applets / "busybox.links").read_text().split():
            listing += f"slink /bin/{Path(link).name} busybox 777 0 0\n"
        (job.work / "listing").write_text(listing)

        job.run("gcc", "-O1", downloads.linux_tree() / "usr/gen_init_cpio.c", "-o", "pack")
        job.run("sh", "-c", "./pack -t 0 listing > ../rootfs.cpio")

    inputs = [*executables.values(), *settings.values(), applets]
    return (
        artifact("rootfs", "Packing the root file system", inputs, build, quiet=True)
        / "rootfs.cpio"
    )
