"""Builds programs/sleeper.c, which stands for any image of the user's."""

import subprocess
from pathlib import Path

from vexlab.build import bare_programs
from vexlab.systems.mcu import recipes

CLOCK_SETTING = "-Wl,--defsym=CONFIG_SYS_CLOCK_HW_CYCLES_PER_SEC"


def sleeper(folder, function, *more):
    source, image = Path(__file__).parent / "programs/sleeper.c", folder / "my image.elf"
    options = [*recipes.options(), "-Werror", "-nostdlib", "-Wl,--no-relax,-Ttext=0x40000000"]
    command = [bare_programs.COMPILER, *options, f"-DCHOSEN={function}", *more, source, "-o", image]
    subprocess.run(command, check=True)
    return image
