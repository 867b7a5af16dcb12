"""The SoC is what Zephyr's litex_vexriscv board expects, once the overlay is applied.

The figures are from Zephyr 3.7's dts/riscv/riscv32-litex-vexriscv.dtsi.
"""

import re
import subprocess

import pytest

from vexlab.base.paths import SOURCES
from vexlab.build import soc

MODULE = SOURCES / "os/zephyr"
OVERLAY = (MODULE / "litex_vexriscv.overlay").read_text()
MAP = soc.memory_map("mcu")

EVENTS = ["ev_status", "ev_pending", "ev_enable"]
# Each device's first address, and its registers, which are a word apart.
DEVICES = {
    "ctrl": (0xE000_0000, ["reset", "scratch", "bus_errors"]),
    "uart": (0xE000_1800, ["rxtx", "txfull", "rxempty", *EVENTS, "txempty", "rxfull"]),
    "timer0": (
        0xE000_2800,
        ["load", "reload", "en", "update_value", "value", *EVENTS, "uptime_latch", "uptime_cycles"],
    ),
}
# The board's other devices, by label. The two clock outputs have no address.
ABSENT = {
    "spi0": 0xE000_2000,
    "dna0": 0xE000_3800,
    "clock0": 0xE000_4800,
    "i2c0": 0xE000_5000,
    "gpio_out": 0xE000_5800,
    "gpio_in": 0xE000_6000,
    "prbs0": 0xE000_6800,
    "pwm0": 0xE000_7000,
    "eth0": 0xE000_9800,
    "i2s_rx": 0xE000_A800,
    "i2s_tx": 0xE000_B000,
}
ABSENT_LABELS = [*ABSENT, "clk0", "clk1"]


@pytest.mark.parametrize("device", DEVICES)
def test_registers(device):
    base, names = DEVICES[device]
    ours = {name: at for name, at in MAP.registers.items() if name.startswith(f"{device}_")}
    assert ours == {f"{device}_{name}": base + 4 * index for index, name in enumerate(names)}


def test_interrupts_and_ram():
    assert (MAP.interrupts["timer0"], MAP.interrupts["uart"], MAP.ram.base) == (1, 2, 0x4000_0000)


def test_nothing_of_ours_lies_where_the_board_has_something_else():
    assert not set(MAP.csr_bases.values()) & set(ABSENT.values())


def test_the_overlay_compiles_and_describes_this_soc():
    """dtc needs the labels to exist, so it is given a tree that has them and nothing else."""
    nodes = "".join(f"{label}: {label} {{}};" for label in ["ram0", *ABSENT_LABELS])
    tree = f'/dts-v1/; / {{ chosen {{ zephyr,entropy = "x"; }}; cpus {{ cpu@0 {{}}; }}; {nodes} }};'
    merged = subprocess.run(
        ["dtc", "-q", "-O", "dts"], input=tree + OVERLAY, capture_output=True, text=True, check=True
    ).stdout
    assert f"reg = <{MAP.ram.base:#x} {MAP.ram.size:#x}>" in merged
    assert f"clock-frequency = <{MAP.clock_hz:#x}>" in merged
    assert "zephyr,entropy" not in merged
    assert f"reg = <{MAP.csr_bases['watchdog0']:#x} 0x800>" in merged
    assert re.findall(r'(\w+) \{\s+status = "disabled"', merged) == ABSENT_LABELS


def test_the_snippet_has_this_clock():
    settings = (MODULE / "snippets/vexlab/vexlab.conf").read_text().splitlines()
    assert f"CONFIG_SYS_CLOCK_HW_CYCLES_PER_SEC={MAP.clock_hz}" in settings
