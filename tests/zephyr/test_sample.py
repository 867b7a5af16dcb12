"""The sample, built by west in the workspace of ZEPHYR_BASE. `make zephyr-test` sets one up."""

import json
import os
import subprocess
import sys

import pytest

from vexlab.base.paths import SOURCES
from vexlab.systems import matrix

pytestmark = pytest.mark.skipif(
    not os.environ.get("ZEPHYR_BASE"),
    reason="ZEPHYR_BASE is not set, so there is no Zephyr to build with: run `make zephyr-test`",
)

CASES = [case for case in matrix.matchups() if case.attack.target == "mcu"]


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    build = tmp_path_factory.mktemp("zephyr")
    command = ["west", "build", "--board", "litex_vexriscv", "--build-dir", build]
    sample = [SOURCES / "os/zephyr/samples/attacks", "--", f"-DVEXLAB_PYTHON={sys.executable}"]
    subprocess.run([*command, *sample], cwd=os.environ["ZEPHYR_BASE"], check=True)
    return build / "zephyr/zephyr.elf"


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.attack.name}-{case.against}")
def test_outcome(cli, image, case):
    result = cli("attack", case.attack.name, "--image", image, "--defenses", case.against, "--json")
    assert result.returncode == 0, result.err
    verdict = json.loads(result.out)
    assert (verdict["outcome"], verdict["blocked_by"]) == case.expected, verdict["evidence"]
