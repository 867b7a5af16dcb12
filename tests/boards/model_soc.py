"""A board's SoC with LiteDRAM's model where the ULX3S has its SDRAM. Run it with a profile.

All else is the boards' own, down to the UART's pins. The BIOS tests less of the RAM.
"""

import sys
from contextlib import chdir
from types import SimpleNamespace

from litedram.modules import MT48LC16M16
from litedram.phy.model import SDRAMPHYModel
from litex.build.generic_platform import Pins, Subsignal
from litex.build.sim import SimPlatform
from litex.gen import LiteXModule
from litex.soc.integration.builder import Builder
from migen import ClockDomain, Memory

from vexlab.boards.litex_cpu import soc_module

target, parts = soc_module("boards.target"), soc_module("boards.parts")

TESTED_BYTES = 4096
BANKS, WORDS_IN_A_ROW, FIRST_BANK_MARK = 4, 256, 0xBA00
PINS = [
    *((name, 0, Pins(1)) for name in ("clock", "reset", "oscillator")),
    ("serial", 0, Subsignal("tx", Pins(1)), Subsignal("rx", Pins(1))),
]


class Clocks(LiteXModule):
    def __init__(self, platform, _clock_hz):
        self.cd_sys = ClockDomain()
        self.comb += self.cd_sys.clk.eq(platform.request("clock"))
        self.comb += self.cd_sys.rst.eq(platform.request("reset"))


def add_memory(soc, l2_bytes):
    chip = MT48LC16M16(soc.sys_clk_freq, "1:1")
    # This gives each bank a file to start from, and tells a test which is which.
    numbers = [FIRST_BANK_MARK + bank for bank in range(BANKS) for _ in range(WORDS_IN_A_ROW)]
    model = SDRAMPHYModel(chip, data_width=16, clk_freq=soc.sys_clk_freq, init=numbers)
    parts.add_dram(soc, model, chip, l2_bytes)


class ModelSoC(target.BoardSoC):
    def oscillator(self, _family):
        return self.platform.request("oscillator")


class Platform(SimPlatform):
    def build(self, soc, build_dir, **_options):
        """Only the Verilog, without litex_sim's harness."""
        fragment = soc.get_fragment()
        self.finalize(fragment)
        # Block RAM starts as zeros. An L2 cache with random tags would write over the images.
        for special in fragment.specials:
            if isinstance(special, Memory) and special.init is None:
                special.init = [0] * special.depth
        verilog = self.get_verilog(fragment, name="vexlab", regular_comb=True)
        with chdir(build_dir):
            verilog.write("vexlab.v")
        return verilog.ns


if __name__ == "__main__":
    board = SimpleNamespace(
        platform=lambda device: Platform(device, PINS), clocks=Clocks, add_memory=add_memory
    )
    options = target.DEFAULTS | {"cpu_variant": sys.argv[1]}
    console = options.pop("bios_console")
    clock_hz = target.BOARDS["ulx3s"]["clock_hz"]
    rom = {"integrated_rom_size": 0x2_0000, "l2_size": 8192}
    soc = ModelSoC(board, "model", "SIM", clock_hz, **options, **rom)
    for name in ("MEMTEST_DATA_SIZE", "MEMTEST_ADDR_SIZE"):
        soc.add_constant(name, TESTED_BYTES)
    Builder(soc, output_dir=".", bios_console=console).build()
