"""What a lab's cases may ask of the microcontroller's library, with no service round it."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from vexlab.base.errors import LabError, MachineError, Mismatch
from vexlab.build import simulator
from vexlab.labs.rig import Rig
from vexlab.sim import bare
from vexlab.sim.elf import Executable
from vexlab.sim.image_guest import ImageGuest
from vexlab.sim.machine import Machine
from vexlab.systems.mcu import recipes
from vexlab.systems.mcu.guest import CRASH_STATUS, PROFILE

_CYCLES = 200_000


@contextmanager
def loaded(rig: Rig, function: str) -> Iterator[tuple[ImageGuest, Executable]]:
    """Links the work under that function of the task's last program, which runs in M-mode."""
    source = rig._build.task.case_programs[-1]
    library = simulator.library(profile=PROFILE, waves=rig._build.viewing.waves)
    with tempfile.NamedTemporaryFile() as file:
        try:
            file.write(recipes.bare_program_with(rig.work, source, [f"-DCHOSEN={function}"]))
            file.flush()
            image = Executable(Path(file.name), bare.MAX_FILE_BYTES)
            with ImageGuest(Machine(library, PROFILE), image.symbols) as guest:
                yield guest, image
        except MachineError:
            raise
        except LabError as error:
            raise Mismatch(f"the file does not work without the service: {error.cause}") from error


def status_of(guest: ImageGuest, image: Executable, limit: int = _CYCLES) -> int:
    status = bare.run(guest.machine, image, limit)
    if status is None or status >= CRASH_STATUS:
        raise Mismatch("the call did not return" if status is None else "the call took a fault")
    return status


def direct_call_succeeds(rig: Rig, function: str, complaint: str, *others: str) -> None:
    """Runs that function of the lab's direct_calls.c in M-mode. It must return 0.

    The complaints say what 1, 2 and so on mean. The last also stands for any higher number.
    """
    with loaded(rig, function) as (guest, image):
        status = status_of(guest, image)
    if status:
        raise Mismatch((complaint, *others)[:status][-1])
