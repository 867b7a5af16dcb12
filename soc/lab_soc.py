"""The SoC that the simulator and the boards share. A target adds main RAM and a clock."""

from typing import Any, ClassVar

from litex.soc.integration.soc_core import SoCCore

from soc.cpu import VexlabCpu

CLOCK_HZ = 50_000_000

# Far longer than any memory or device takes, and short enough for a stray access to fault quickly.
BUS_TIMEOUT_CYCLES = 1024


class LabSoC(SoCCore):
    # The places that Zephyr's litex_vexriscv board gives these devices.
    csr_map: ClassVar[dict[str, int]] = {"ctrl": 0, "uart": 3, "timer0": 5}
    interrupt_map: ClassVar[dict[str, int]] = {"timer0": 1, "uart": 2}

    def __init__(self, platform: Any, **options: Any) -> None:
        super().__init__(
            platform,
            CLOCK_HZ,
            cpu_type=VexlabCpu.name,
            cpu_variant="linux",
            bus_timeout=BUS_TIMEOUT_CYCLES,
            **options,
        )

    def do_finalize(self) -> None:
        ram = self.bus.regions["main_ram"]
        self.comb += [
            self.cpu.ram_base.eq(ram.origin),
            self.cpu.ram_mask.eq(ram.size - 1),
            # LiteX ends an unanswered access with an ordinary acknowledgement. Make it an error.
            self.cpu.timed_out.eq(self.bus._interconnect.timeout.error),
        ]
