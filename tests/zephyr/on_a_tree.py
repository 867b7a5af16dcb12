"""What the tests that build Zephyr share. They skip unless ZEPHYR_BASE names a tree."""

import re
import subprocess
import sys
from contextlib import contextmanager

import pytest

from vexlab.systems.mcu.zephyr import tree

needs_a_tree = pytest.mark.skipif(
    not tree.is_named(),
    reason="ZEPHYR_BASE is not set, so there is no Zephyr to build with: run `make zephyr-test`",
)
NO_GUARD = ["CONFIG_HW_STACK_PROTECTION=n"]
PATIENCE_SECONDS = 900


@contextmanager
def running(command, **options):
    """Gives the lines of a command that never ends by itself."""
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE}
    with subprocess.Popen(
        ["timeout", str(PATIENCE_SECONDS), *command], text=True, **pipes, **options
    ) as process:
        try:
            yield process.stdout
        finally:
            process.terminate()


def results_of(image):
    """Runs a build of ztest, and gives each case's result by its suite and name."""
    command = [sys.executable, "-m", "vexlab", "run", "--bare", "--profile", "mcu", image]
    results, suite = {}, ""
    with running(command) as lines:
        for line in lines:
            print(line, end="")
            if found := re.match(r"Running TESTSUITE (\w+)", line):
                suite = found[1]
            elif found := re.match(r" (PASS|FAIL|SKIP) - (\w+) in", line):
                results[suite, found[2]] = found[1]
            elif line.startswith("PROJECT EXECUTION"):
                return results
    pytest.fail("The tests did not run to their end.")
