"""An attack-and-defense teaching lab on a RISC-V SoC. `vexlab.api` is the way in from Python."""

from vexlab import old_names

old_names.install()
