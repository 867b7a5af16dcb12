"""`python -m vexlab`."""

import sys

from vexlab.cli import main

sys.exit(main())
