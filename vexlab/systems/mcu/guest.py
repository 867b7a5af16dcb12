"""One boot of the microcontroller, from reset. It is too quick to need a snapshot."""

from itertools import pairwise

from vexlab.base.errors import BootError
from vexlab.build import simulator
from vexlab.model.riscv import Cause, Privilege, Register
from vexlab.sim.guest import Area, Ending, Guest, Result
from vexlab.sim.machine import Channel, Machine
from vexlab.sim.pmp import pmp_regions
from vexlab.systems.mcu.image import McuImage

PROFILE = "mcu"
# Until the attack starts. A whole image has an operating system to start first.
BOOT_CYCLES, WHOLE_IMAGE_BOOT_CYCLES = 300_000, 5_000_000
# The service halts with this plus the cause, after a fault that it cannot survive.
CRASH_STATUS = 128
CONSOLE_LINES = 6


class McuGuest(Guest):
    has_page_tables = False
    kernel_modes = (Privilege.MACHINE,)

    def __init__(self, image: McuImage, waves: bool = False) -> None:
        library = simulator.library(profile=PROFILE, waves=waves)
        super().__init__(Machine(library, PROFILE), image.symbols)
        self.image = image
        self._unread = b""
        # Idle time counts toward an attack's limit, so one that sleeps for ever still ends.
        self.machine.on_idle = lambda _idle: None
        self.on_call("service_halted", lambda _entry: self.stop(Ending.EXITED))

    def boot(self) -> Result:
        """Runs the loaded image from reset to the first instruction of service_armed()."""
        self.machine.reset(self.image.entry)
        limit = WHOLE_IMAGE_BOOT_CYCLES if self.image.has_an_operating_system else BOOT_CYCLES
        result = self.run_to("service_armed", limit)
        if result.ending is not Ending.STOPPED:
            lines = self.console().splitlines()[-CONSOLE_LINES:]
            raise BootError(
                f"The service did not start in {self.machine.cycles:,} cycles. The console ends:\n"
                + "\n".join(f"  {line}" for line in lines or ["(nothing)"]),
                "Look at your last change to the image.",
            )
        return result

    def _result(self, ending: Ending) -> Result:
        """Takes the console as the program's output, since there is no other stream."""
        printed = self.machine.receive(Channel.CONSOLE).replace(b"\r", b"")
        self._unread += printed
        if self.write_output:
            self.write_output(Channel.STDOUT, printed)
        status = self.machine.register(Register.A0) if ending is Ending.EXITED else None
        return Result(ending, status, b"" if self.write_output else printed, b"")

    def console(self) -> str:
        said, self._unread = self._unread, b""
        return said.decode(errors="replace")

    def in_words(self, result: Result) -> str:
        if result.status and (cause := result.status - CRASH_STATUS) in list(Cause):
            return f"the service halted with status {result.status} ({Cause(cause)})"
        return super().in_words(result)

    def memory_areas(self) -> list[Area]:
        """Lists the image's segments, with any secure region cut out of them."""
        secure = (region for region in pmp_regions(self.machine) if region.is_secure)
        layers = [Area(str(one), "secure", one.start, one.end) for one in secure]
        layers = [area for area in layers if area.start in self.machine.ram] + self.image.areas()
        edges = sorted({edge for area in layers for edge in (area.start, area.end)})
        unused, areas = Area("Unused", "free", 0, 0), []
        for start, end in pairwise(edges):
            top = next((area for area in layers if area.start <= start < area.end), unused)
            areas.append(Area(top.name, top.kind, start, end))
        return areas
