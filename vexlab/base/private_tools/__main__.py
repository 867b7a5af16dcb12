"""What bootstrap.sh and a pack's launcher run, with a Python that is started through its loader."""

import sys
from pathlib import Path

from vexlab.base.errors import LabError
from vexlab.base.machine_faults import explained
from vexlab.base.private_tools import installing, relocation

try:
    match sys.argv[1:]:
        case ["begin", root, first_stage]:
            installing.begin(Path(root), Path(first_stage))
        case ["settle", root]:
            relocation.settle(Path(root))
except (LabError, OSError) as error:
    print(f"vexlab: {explained(error) if isinstance(error, OSError) else error}", file=sys.stderr)
    sys.exit(2)
