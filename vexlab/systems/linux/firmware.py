"""OpenSBI, with firmware/opensbi as its platform."""

import shutil
from pathlib import Path

from vexlab.base.paths import SOURCES
from vexlab.build import downloads, headers
from vexlab.build.cache import MAKE, Job, artifact
from vexlab.build.toolchain import CROSS, GCC
from vexlab.systems.linux.boot_layout import layout

PLATFORM = SOURCES / "firmware/opensbi"
# Its 45 lines about the machine take 400,000 cycles to print.
_NO_REPORT = "FW_OPTIONS=1"


def opensbi(platform: Path = PLATFORM) -> Path:
    """Builds a folder with fw_jump.bin and fw_jump.elf."""
    include = headers.include()
    places = layout()
    addresses = [
        f"FW_TEXT_START={places.firmware:#x}",
        f"FW_JUMP_ADDR={places.kernel:#x}",
        f"FW_JUMP_FDT_ADDR={places.device_tree:#x}",
    ]

    def build(job: Job) -> None:
        tree = job.work / "opensbi"
        shutil.copytree(downloads.source_tree(downloads.OPENSBI), tree)
        shutil.copytree(platform, tree / "platform/vexlab")
        job.run(
            *(*MAKE, "PLATFORM=vexlab", f"CROSS_COMPILE={CROSS}"),
            *(f"VEXLAB_INCLUDE={include}", _NO_REPORT, *addresses),
            cwd=tree,
        )
        for name in ("fw_jump.bin", "fw_jump.elf"):
            shutil.copy(tree / "build/platform/vexlab/firmware" / name, job.out)

    used_headers = [include / "vexlab" / name for name in ("isa.h", "memory_map.h", "sbi.h")]
    inputs = [downloads.OPENSBI.sha256, platform, *used_headers, *addresses, GCC]
    return artifact("opensbi", "Building OpenSBI", inputs, build)
