"""An attack-and-defense teaching lab on a RISC-V SoC. `vexlab.api` is the way in from Python."""

from vexlab import old_names
from vexlab.base import private_tools

old_names.install()
# The command line, the API, the pytest plugin and a LiteX design all come through here.
private_tools.activate()
