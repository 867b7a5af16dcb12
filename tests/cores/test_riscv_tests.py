"""The rv32ui and rv32um programs of riscv-tests, as the VexRiscv wheel ships them."""

import struct

import pytest

from vexlab.build.core import VEXRISCV
from vexlab.sim import bare
from vexlab.sim.directed import monitor
from vexlab.sim.directed.architecture import ALL_ONES, Pmp
from vexlab.sim.directed.assembler import assemble
from vexlab.sim.directed.monitor import DATA, Call, Monitor

FOLDER = VEXRISCV / "src/test/resources/hex"
# The wheel also has a stray copy named rv32ui-p-lui.hex.hex.
PROGRAMS = sorted(path.stem for path in FOLDER.glob("rv32u[im]-p-*.hex") if "." not in path.stem)
LINKED_AT = 0x8000_0000
TOHOST_OFFSET = 0x1000
AUIPC = 0x17


def read_intel_hex(path):
    image, upper = bytearray(), 0
    for line in path.read_text().split():
        record = bytes.fromhex(line.removeprefix(":"))
        size, lower, kind = struct.unpack_from(">BHB", record)
        payload = record[4 : 4 + size]
        if kind == 4:
            upper = int.from_bytes(payload, "big") << 16
        elif kind == 0:
            offset = upper + lower - LINKED_AT
            image = image.ljust(offset, b"\0")
            image[offset : offset + size] = payload
    return image


def relocated(image, base):
    """The programs are position-independent but for two null pointers made from the pc."""
    image = bytearray(image)
    words = struct.unpack_from(f"<{min(len(image), TOHOST_OFFSET) // 4}I", image)
    nulls = [i for i, word in enumerate(words) if word & 0xFFFF_F07F == LINKED_AT | AUIPC]
    assert len(nulls) == 2
    for i in nulls:
        struct.pack_into("<I", image, 4 * i, words[i] & 0xFFF | -base & ALL_ONES)
    return image


def failing_case(machine, image, transient=False):
    """Zero for a pass. The programs enter U-mode and know nothing of PMP, so it is opened first."""
    launcher = Monitor(machine)
    machine.write(DATA, bytes(relocated(image, DATA)))
    open_pmp = "csrw pmpaddr0, a0; csrw pmpcfg0, a1"
    launcher.request(launcher.call_to(open_pmp, arguments=(ALL_ONES, Pmp.NAPOT | Pmp.RWX, 0)))
    launcher.request(launcher.call_to("csrw 0x7c0, a0", arguments=(transient, 0, 0)))
    launcher.request(Call(DATA, end=0))
    return bare.run_to_exit(machine, monitor.program().entry, DATA + TOHOST_OFFSET, 100_000)


def test_the_wheel_has_both_suites():
    suites = [name[:6] for name in PROGRAMS]
    assert (suites.count("rv32ui"), suites.count("rv32um")) == (39, 8)


@pytest.mark.parametrize("transient", [False, True], ids=["in-order", "transient"])
@pytest.mark.parametrize("name", PROGRAMS)
def test_program_passes(bare_machine, name, transient):
    assert failing_case(bare_machine, read_intel_hex(FOLDER / f"{name}.hex"), transient) == 0


def test_a_broken_program_is_seen_to_fail(bare_machine):
    image = read_intel_hex(FOLDER / "rv32ui-p-add.hex")
    broken = image.replace(assemble("add gp, ra, sp"), assemble("sub gp, ra, sp"))
    # Case 2 is 0 + 0, which subtraction gets right. Case 3 is 1 + 1.
    assert failing_case(bare_machine, broken) == 3
