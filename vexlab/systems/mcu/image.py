"""What the microcontroller boots: an image with the service in it, an attack, and their settings.

An attack is either a program of its own, which runs beside our image, or a function of a whole
image, such as Zephyr's.
"""

import struct
from dataclasses import asdict, dataclass
from pathlib import Path

from vexlab.base.errors import LabError
from vexlab.build import programs
from vexlab.model.attacks import Attack
from vexlab.model.c_constants import defines
from vexlab.model.defenses import Defenses
from vexlab.sim import bare
from vexlab.sim.elf import Executable
from vexlab.sim.guest import Area, seeded_bytes
from vexlab.sim.symbols import Symbols
from vexlab.systems.mcu import recipes

# The bits of `defenses` in the boot parameters, by the name of each paper.
PAPERS = {
    macro.removeprefix("DEFENSE_").lower(): bit
    for macro, bit in defines("firmware/mcu/guest/boot.h").items()
    if macro.startswith("DEFENSE_")
}
_THREADS = defines("firmware/mcu/guest/on_threads.c")
ATTACK_MEMORY = range(_THREADS["ATTACK_START"], _THREADS["ATTACK_START"] + _THREADS["ATTACK_BYTES"])

ATTACK_MARK = "mcu_attack_program"
_SERVICE_SYMBOLS = (
    *("service_boot", "service_armed", "service_halted", "bug_load", "bug_store"),
    *("mcu_call", "mcu_token_alarm", "mcu_key_alloc", "mcu_key_passed_over"),
)
_BUILD_IT = "Give --source an attack in C, or --image a build of os/zephyr/samples/attacks."


def papers_in(defenses: Defenses) -> list[str]:
    """Names the papers whose defenses are on. It refuses any that are not a whole paper's."""
    papers = [paper for paper in PAPERS if paper in defenses]
    whole = Defenses.parse(",".join(papers) or "none")
    if rest := [name for name in defenses.enabled if name not in whole]:
        raise LabError(
            f"The microcontroller has no switch for {rest[-1]}: it has no page tables or "
            "processes, and takes each paper's defenses as a whole.",
            "Use none, ptstore, sealpk or ptstore,sealpk.",
        )
    return papers


def defense_bits(defenses: Defenses) -> int:
    """Encodes the defenses for the service."""
    return sum(PAPERS[paper] for paper in papers_in(defenses))


@dataclass(frozen=True)
class Draws:
    value: int
    choice: int

    @classmethod
    def from_seed(cls, seed: int, attack_name: str) -> "Draws":
        value, choice = struct.unpack("<2I", seeded_bytes(seed, attack_name, 8))
        # The high bit keeps the value from being one that a target already holds.
        return cls(value | 1 << 31, choice)


def _opened(path: Path, contents: bytes) -> tuple[Executable, Symbols]:
    path.write_bytes(contents)
    executable = Executable(path, programs.MAX_PROGRAM_BYTES)
    # For messages, since the user never saw this copy.
    executable.path = Path("The file")
    return executable, Symbols(path, only_global=True)


class McuImage:
    """Checks the files, and copies them into `folder`. `service` stands in for our image."""

    attack_memory = ATTACK_MEMORY
    remedy = _BUILD_IT

    def __init__(
        self, attack: Attack, program: bytes, folder: Path, service: bytes | None = None
    ) -> None:
        given, symbols = _opened(folder / "program.elf", program)
        self.is_whole = ATTACK_MARK not in symbols
        if self.is_whole:
            self._attack_entry = self._attack_in(symbols, attack)
            self.symbols, self._parts = symbols, [given]
        else:
            self._require_own_memory(given)
            self._attack_entry = given.entry
            ours, self.symbols = _opened(
                folder / "service.elf", service or recipes.service_image().read_bytes()
            )
            self._parts = [ours, given]
        self.entry = self._parts[0].entry

    @staticmethod
    def _attack_in(symbols: Symbols, attack: Attack) -> int:
        if missing := [name for name in _SERVICE_SYMBOLS if name not in symbols]:
            raise LabError(
                "The file is neither an attack for the microcontroller nor an image with its "
                f"service: it has no symbol {missing[0]}. It may have been stripped.",
                _BUILD_IT,
            )
        if attack.variation:
            raise LabError(
                "A course judges an attack beside its own service, and this is a whole image.",
                "Use --source.",
            )
        function = f"attack_{attack.name.replace('-', '_')}"
        if function not in symbols:
            raise LabError(
                f"The image has the service, but not {attack.name}: it has no {function}().",
                f"Link the attack into it, compiled with -Dmain={function}.",
            )
        return symbols[function]

    def _require_own_memory(self, program: Executable) -> None:
        memory = self.attack_memory
        for segment in program.segments:
            end = segment.address + max(segment.size, len(segment.data))
            if segment.address not in memory or end > memory.stop:
                raise LabError(
                    f"The attack has bytes from {segment.address:#x} to {end:#x}, outside its own "
                    f"memory ({memory.start:#x} to {memory.stop:#x}).",
                    self.remedy,
                )

    @property
    def has_an_operating_system(self) -> bool:
        return self.is_whole

    @property
    def end(self) -> int:
        return max(s.address + s.size for part in self._parts for s in part.segments)

    def areas(self) -> list[Area]:
        """Says what the files put where in RAM."""
        ours, *beside = self._parts
        areas = [
            Area("The service's code", "code", s.address, s.address + s.size)
            if s.address <= ours.entry < s.address + s.size
            else Area("The service's data", "data", s.address, s.address + s.size)
            for s in ours.segments
        ]
        memory = self.attack_memory
        attack = Area("The attack's memory", "firmware", memory.start, memory.stop)
        return areas + [attack] * len(beside)

    def load(self, memory: bare.Memory, defenses: Defenses, draws: Draws) -> None:
        for part in self._parts:
            bare.load(memory, part)
        place = self.symbols["service_boot"]
        layout = recipes.shared_types().structs["boot_parameters"]
        if not memory.ram.base <= place <= memory.ram.end - layout.size:
            raise LabError(f"The image's service_boot is at {place:#x}, outside RAM.", self.remedy)
        settings = {"defenses": defense_bits(defenses), "attack": self._attack_entry}
        memory.write(place, layout.pack(settings | asdict(draws)))
