"""Somebody's own LiteX design, which knows vexlab only by one import."""

import sys

import vexlab.litex_cpu  # noqa: F401
from litex.soc.integration.builder import Builder
from litex.soc.integration.soc_core import SoCCore
from litex_boards.platforms import radiona_ulx3s
from migen import ClockDomain

platform = radiona_ulx3s.Platform()
soc = SoCCore(
    platform,
    25e6,
    cpu_type="vexlab",
    cpu_variant=sys.argv[1],
    integrated_rom_size=0x8000,
    integrated_main_ram_size=0x4000,
)
soc.cd_sys = ClockDomain()
soc.comb += soc.cd_sys.clk.eq(platform.request("clk25"))
Builder(soc, output_dir=".", compile_software=False).build(run=False, build_name="mine")
