"""Where the boot images go in RAM.

Linux ignores RAM below its load address, which must be a multiple of 4 MiB, so it comes first. The
secure region grows upward from the end of the kernel, so everything else is packed at the top.
"""

from dataclasses import dataclass

from vexlab.model import isa

# PMP guards the firmware with power-of-two blocks.
FIRMWARE_BYTES = 256 << 10
DEVICE_TREE_BYTES = 4 << 10
ROOTFS_BYTES = 4 << 20


@dataclass(frozen=True)
class Layout:
    kernel: int
    rootfs: int
    device_tree: int
    firmware: int


def layout() -> Layout:
    ram = isa.ram()
    firmware = ram.end - FIRMWARE_BYTES
    device_tree = firmware - DEVICE_TREE_BYTES
    return Layout(ram.base, device_tree - ROOTFS_BYTES, device_tree, firmware)
