"""The vexlab core as a LiteX CPU. Its variants are the core's profiles."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

from litex.soc.cores.cpu import CPU, CPU_GCC_TRIPLE_RISCV32, CPUS
from litex.soc.integration.soc import SoC, SoCRegion
from litex.soc.interconnect import wishbone
from migen import Cat, ClockSignal, Constant, Instance, ResetSignal, Signal

from ..clint import Clint
from ..plic import Plic
from ..ram import RAM_BASE


class VexlabCpu(CPU):
    category = "softcore"
    family = "riscv"
    name = "vexlab"
    human_name = "VexRiscv with vexlab's plugins"
    variants = ("linux", "mcu")
    data_width = 32
    endianness = "little"
    gcc_triple = CPU_GCC_TRIPLE_RISCV32
    linker_output_format = "elf32-littleriscv"
    nop = "nop"
    # To a PLIC, interrupt 0 means "none".
    reserved_interrupts: ClassVar[dict[str, int]] = {"noirq": 0}

    # The core leaves the upper half of the address space uncached.
    io_regions: ClassVar[dict[int, int]] = {0x8000_0000: 0x8000_0000}
    mem_map: ClassVar[dict[str, int]] = {
        "rom": 0x0000_0000,
        "sram": 0x1000_0000,
        "main_ram": RAM_BASE,
        "csr": 0xE000_0000,
        "clint": 0xF001_0000,
        "plic": 0xF0C0_0000,
    }

    # Gives a variant's Verilog. The simulator leaves it unset, and links a core of its choice.
    verilog_of: ClassVar[Callable[[str], Path] | None] = None

    def __init__(self, platform: Any, variant: str) -> None:
        self.platform = platform
        self.variant = variant
        self.reset = Signal()
        self.reset_vector = Signal(32)
        self.interrupt = Signal(32)
        self.bus = wishbone.Interface(data_width=32, address_width=32, addressing="word")
        self.periph_buses = [self.bus]
        # An answer can stall the whole pipeline, and an FPGA has no time to decode it first.
        self.registers_answers = True
        self.memory_buses: list[wishbone.Interface] = []
        # LiteX copies sources into the project before it finalizes the SoC, so this cannot wait.
        if VexlabCpu.verilog_of:
            platform.add_source(str(VexlabCpu.verilog_of(variant)), copy=True)

    @property
    def gcc_flags(self) -> str:
        return "-march=rv32i2p0_ma -mabi=ilp32" + " -D__riscv_plic__" * (self.variant == "linux")

    def set_reset_address(self, reset_address: int) -> None:
        self.reset_address = reset_address
        self.reset_vector.reset = Constant(reset_address, 32)

    def add_soc_components(self, soc: SoC) -> None:
        # As a plain attribute, the bus would become the CPU's own submodule.
        self._soc_bus: Callable[[], Any] = lambda: soc.bus
        self.clint = Clint()
        devices: dict[str, Any] = {"clint": self.clint}
        if self.variant == "linux":
            self.plic = Plic(lambda: self.interrupt[: max(1, *soc.irq.locs.values()) + 1])
            devices["plic"] = self.plic
        for name, device in devices.items():
            region = SoCRegion(origin=soc.mem_map[name], size=device.size, cached=False)
            soc.bus.add_slave(name, device.bus, region)

    def _interrupt_ports(self) -> dict[str, Signal]:
        if self.variant == "mcu":
            return {"i_externalInterruptArray": self.interrupt}
        return {
            "i_externalInterrupt": self.plic.machine_interrupt,
            "i_externalInterruptS": self.plic.supervisor_interrupt,
        }

    def do_finalize(self) -> None:
        bus = self._soc_bus()
        # Stores to main RAM are not waited for. With none, no masked address equals the base.
        ram = bus.regions.get("main_ram")
        ram_base, ram_mask = (ram.origin, ram.size - 1) if ram else (1, 1)
        # LiteX ends an unanswered access with an ordinary acknowledgement. Make it an error.
        timed_out = bus._interconnect.timeout.error if hasattr(bus._interconnect, "timeout") else 0

        ack, error, data, waiting = self.bus.ack, self.bus.err | timed_out, self.bus.dat_r, Signal()
        if self.registers_answers:
            answers = Signal(), Signal(), Signal(32)
            self.sync += Cat(*answers).eq(Cat(ack & self.bus.stb, error & self.bus.stb, data))
            ack, error, data = answers
            self.comb += self.bus.stb.eq(waiting & ~ack & ~error)
        else:
            self.comb += self.bus.stb.eq(waiting)

        self.specials += Instance(
            "VexRiscv",
            name="core",
            i_clk=ClockSignal(),
            i_reset=ResetSignal() | self.reset,
            i_externalResetVector=self.reset_vector,
            i_ramBase=Constant(ram_base, 32),
            i_ramMask=Constant(ram_mask, 32),
            i_utime=self.clint.time,
            i_timerInterrupt=self.clint.timer_interrupt,
            i_softwareInterrupt=self.clint.software_interrupt,
            **self._interrupt_ports(),
            o_bus_CYC=self.bus.cyc,
            o_bus_STB=waiting,
            o_bus_WE=self.bus.we,
            o_bus_ADR=self.bus.adr,
            o_bus_SEL=self.bus.sel,
            o_bus_CTI=self.bus.cti,
            o_bus_BTE=self.bus.bte,
            o_bus_DAT_MOSI=self.bus.dat_w,
            i_bus_DAT_MISO=data,
            i_bus_ACK=ack,
            i_bus_ERR=error,
        )


CPUS[VexlabCpu.name] = VexlabCpu
