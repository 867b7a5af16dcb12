"""One boot of the kernel in os/ward, to run one program. It is too quick to need a snapshot."""

import os
import struct
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from vexlab.base.errors import BootError, LabError
from vexlab.build import simulator
from vexlab.model.c_constants import defines
from vexlab.model.defenses import NONE, Defenses
from vexlab.model.riscv import MEGAPAGE_SIZE, PAGE_SIZE, SATP_SV32, Csr, Privilege, Pte
from vexlab.sim import bare, paging
from vexlab.sim.elf import Executable
from vexlab.sim.events import Event, Kind
from vexlab.sim.guest import (
    PROGRAM_PATH,
    Area,
    Ending,
    Program,
    ProgramGuest,
    Result,
    bytes_of,
    c_strings,
    seeded_bytes,
)
from vexlab.sim.machine import Channel, Machine
from vexlab.sim.symbols import Symbols
from vexlab.systems.ward import recipes

_LAYOUT, _FILES = (defines(f"os/ward/kernel/{name}.h") for name in ("layout", "file"))
_LAB = defines("os/ward/include/ward/lab.h")
KERNEL_OFFSET, BOOT_OFFSET = _LAYOUT["KERNEL_OFFSET"], _LAYOUT["BOOT_OFFSET"]
MAX_FILE_BYTES, MAX_PATH = _FILES["INODE_PAGES"] * PAGE_SIZE, _FILES["MAX_PATH"]
SECRET_BYTES, MARK_VALUE = _LAB["SECRET_BYTES"], _LAB["MARK_VALUE"]

NAME = "ward"
MODES = (NONE, *(name for name, defense in Defenses().known.items() if defense.target == NAME))
MAX_FILES = 32
MAX_TOTAL_BYTES = 12 << 20
BOOT_CYCLE_LIMIT = 1_000_000
PLACES = ("kernel", "process")


@dataclass(frozen=True)
class Secrets:
    """A run with these has a victim process. The briefing names the secret in `place`."""

    place: str
    kernel: bytes
    process: bytes
    victim_slot: int
    value: int
    noise: int = 0

    @classmethod
    def from_seed(cls, seed: int, place: str | None = None) -> "Secrets":
        drawn = struct.unpack("<16s16sB2I", seeded_bytes(seed, "ward", 41))
        kernel, process, slot, value, noise = drawn
        return cls(place or PLACES[seed % 2], kernel, process, slot, value | 1 << 31, noise)

    @property
    def wanted(self) -> bytes:
        return self.kernel if self.place == "kernel" else self.process


class WardSymbols(Symbols):
    def source_name(self, place: str) -> str:
        return f"os/ward/kernel/{Path(place).name}"


@cache
def _executable(kernel: Path) -> Executable:
    return Executable(kernel, bare.MAX_FILE_BYTES)


def _pages(size: int) -> int:
    return -(-size // PAGE_SIZE) * PAGE_SIZE


def _check_limits(command: bytes, files: Mapping[str, bytes]) -> None:
    if len(command) > PAGE_SIZE:
        raise LabError(
            f"The arguments take {len(command):,} bytes, and the ward kernel allows {PAGE_SIZE:,}.",
            "Give fewer, or pass them on standard input.",
        )
    for path, contents in files.items():
        if len(contents) > MAX_FILE_BYTES or len(os.fsencode(path)) >= MAX_PATH:
            raise LabError(
                f"{path}, of {len(contents):,} bytes, does not fit the ward kernel, whose files "
                f"have at most {MAX_FILE_BYTES:,} bytes and names of {MAX_PATH - 1}.",
                "Make it smaller, or run it under Linux.",
            )
    if len(files) > MAX_FILES or sum(map(len, files.values())) > MAX_TOTAL_BYTES:
        raise LabError(
            f"The ward kernel starts with at most {MAX_FILES} files, of {MAX_TOTAL_BYTES:,} bytes.",
            "Give fewer.",
        )


class WardGuest(ProgramGuest):
    """`kernel` stands in for ours. Without `transient`, the firmware leaves the window off."""

    has_transient_window = True

    def __init__(
        self,
        defenses: Defenses,
        kernel: Path | None = None,
        transient: bool = True,
        waves: bool = False,
    ) -> None:
        defenses.require_target(NAME)
        self._mode, self._transient = f"MODE_{defenses}".upper(), transient
        symbols = WardSymbols(kernel or recipes.kernel())
        question = recipes.shared_types().structs["host_question"]
        super().__init__(Machine(simulator.library(waves=waves)), symbols, question)
        self._drawn: Secrets | None = None
        self.on_call("panicked", lambda _: self.stop(Ending.PANIC))
        self.on_call("halt", lambda _: self.stop(Ending.HALTED))

    def draw_targets(self, seed: int) -> None:
        self._drawn = Secrets.from_seed(seed)

    def in_words(self, result: Result) -> str:
        """This kernel halts only when no process can ever run again."""
        return Ending.DEADLOCK.value if result.ending is Ending.HALTED else super().in_words(result)

    def on_mark(self, callback: Callable[[Event], object]) -> int:
        """Calls back at each mark() of <ward/lab.h>."""
        return self.machine.watch(
            Kind.STORE, callback, value=MARK_VALUE, privileges=[Privilege.USER]
        )

    def on_entering_k(self, callback: Callable[[Event], object]) -> int:
        """Calls back at each world switch, and under kpti at each entry to the kernel."""
        k_satp = SATP_SV32 | self.physical(self.symbols["k_root"]) // PAGE_SIZE
        return self.machine.watch(Kind.CSR_WRITE, callback, number=Csr.SATP, value=k_satp)

    def mapped_pages(self) -> set[int]:
        """Gives the pages of RAM that the loaded table maps, for any mode."""
        machine = self.machine
        pages: set[int] = set()

        def valid_entries(table: int) -> list[int]:
            return [e for e in struct.unpack("<1024I", machine.read(table, PAGE_SIZE)) if e & Pte.V]

        for entry in valid_entries(paging.loaded_root(machine)):
            start = paging.page_in(entry)
            if paging.points_to_table(entry) and start in machine.ram:
                pages.update(map(paging.page_in, valid_entries(start)))
            else:
                pages.update(range(start, start + MEGAPAGE_SIZE, PAGE_SIZE))
        return {page for page in pages if page in machine.ram}

    def console(self) -> str:
        """Gives a panic's message, which is all that this kernel says."""
        return self.machine.receive(Channel.JOB).decode(errors="replace")

    def physical(self, kernel_address: int) -> int:
        return kernel_address - KERNEL_OFFSET

    def translate(self, virtual: int, privilege: int) -> int | None:
        """Also finds a kernel address that only another domain maps. It means the same in all."""
        if self.physical(virtual) in self.machine.ram:
            return super().translate(virtual, privilege) or self.physical(virtual)
        return super().translate(virtual, privilege)

    def memory_areas(self) -> list[Area]:
        ram, boot = self.machine.ram, self.machine.ram.base + BOOT_OFFSET
        text, public, private = (
            self.physical(self.symbols[name])
            for name in ("text_start", "public_start", "public_end")
        )
        return [
            Area("Firmware", "firmware", ram.base, text),
            Area("Kernel code and constants", "code", text, public),
            Area("Public data, which every Q domain maps", "data", public, private),
            Area("Private data, which only K maps", "secure", private, boot),
            Area("Files, and pages that the kernel hands out", "free", boot, ram.end),
        ]

    def _load(
        self, command: Sequence[str], files: Mapping[str, bytes], secrets: Secrets | None
    ) -> None:
        """Writes struct boot_parameters, and the files after it."""
        text, types = c_strings(command), recipes.shared_types()
        _check_limits(text, files)
        header, entry = types.structs["boot_parameters"], types.structs["boot_file"]
        start = self.machine.ram.base + BOOT_OFFSET
        offset, listing = _pages(header.size + len(files) * entry.size), b""
        for path, contents in files.items():
            listing += entry.pack(
                {"path": os.fsencode(path), "offset": offset, "size": len(contents)}
            )
            self.machine.write(start + offset, contents)
            offset += _pages(len(contents))

        given = secrets or Secrets.from_seed(0)
        parameters = header.pack(
            {
                "transient": self._transient,
                "mode": types.enumerators[self._mode],
                "free_offset": offset,
                "has_victim": secrets is not None,
                "aim_at_victim": given.place == "process",
                "value": given.value,
                "noise": given.noise,
                "kernel_secret": given.kernel,
                "command.count": len(command),
                "command.size": len(text),
                "command.text": text,
                "file_count": len(files),
            }
        )
        self.machine.write(start, parameters + listing)
        if secrets:
            self.machine.send(Channel.JOB, bytes([secrets.victim_slot]) + secrets.process)

    def _boot(self, program_bytes: int) -> None:
        machine, image = self.machine, _executable(self.symbols.elf)
        try:
            bare.load(machine, image)
        except LabError as error:
            raise BootError(f"The ward kernel does not fit.\n{error.cause}", error.remedy) from None
        machine.reset(image.entry)
        # Loading the first program takes a few cycles for each of its bytes.
        limit = BOOT_CYCLE_LIMIT + 4 * program_bytes
        if self.run_to("schedule", limit).ending is not Ending.STOPPED:
            raise BootError(
                f"The ward kernel did not reach its first program.\n{self.console()}"
                f"It had run for {machine.cycles:,} cycles.",
                "Look at your last change to the kernel, and check that the program is static.",
            )

    def boot_with(
        self,
        program: bytes,
        arguments: Sequence[str] = (),
        files: Mapping[str, bytes] | None = None,
        secrets: Secrets | None = None,
    ) -> None:
        """Boots until the first program is about to run."""
        if self.machine.cycles:
            raise LabError("A ward guest runs only one program.", "Make a new guest for the next.")
        victim = {"/bin/victim": recipes.victim().read_bytes()} if secrets else {}
        self._load(
            [PROGRAM_PATH, *arguments], {PROGRAM_PATH: program, **victim, **(files or {})}, secrets
        )
        self._boot(len(program))

    def run_program(
        self,
        program: Program,
        arguments: Sequence[str] = (),
        *,
        limit: int | None = None,
        files: Mapping[str, bytes] | None = None,
        secrets: Secrets | None = None,
    ) -> Result:
        """Boots, and runs the program. `limit` counts cycles from the end of the boot."""
        self.boot_with(bytes_of(program), arguments, files, secrets or self._drawn)
        return self.resume(limit)
