"""Applications on a real Zephyr: our own tests, Zephyr's, and the ways to build and run one."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.zephyr.on_a_tree import NO_GUARD, needs_a_tree, results_of, running
from vexlab.base.errors import LabError
from vexlab.build import bare_programs
from vexlab.sim import bare
from vexlab.sim.elf import Executable
from vexlab.systems.mcu.zephyr import tree

pytestmark = needs_a_tree

TRACING = ["CONFIG_TRACING=y", "CONFIG_TRACING_USER=y"]
NO_TEST_GUARD = [*NO_GUARD, "CONFIG_TEST_HW_STACK_PROTECTION=n"]
VARIANTS = {
    "tracing": TRACING,
    "no-guard-and-no-thread-tracing": [*NO_TEST_GUARD, *TRACING, "CONFIG_TRACING_THREAD=n"],
}
SUITES = ["mem_protect/userspace", "mem_protect/syscalls", "mem_protect/mem_protect", "common"]


@pytest.mark.parametrize("variant", VARIANTS)
def test_the_modules_own_tests(variant):
    results = results_of(tree.image(tree.MODULE / "tests/protection", VARIANTS[variant]))
    assert len(results) >= 24
    assert {case: result for case, result in results.items() if result != "PASS"} == {}


@pytest.mark.parametrize("suite", SUITES)
def test_zephyrs_tests_give_the_same_results_with_the_module(suite):
    common = ["CONFIG_RISCV_PMP=y", "CONFIG_USERSPACE=y", "CONFIG_HW_STACK_PROTECTION=y"]
    if suite.endswith("syscalls"):
        # One case runs for 15 s, which at the true clock would take ten minutes to simulate.
        common.append("CONFIG_SYS_CLOCK_HW_CYCLES_PER_SEC=4000000")
    stock, ours = (
        tree.image(tree.base() / "tests/kernel" / suite, [*common, f"CONFIG_VEXLAB={choice}"])
        for choice in "ny"
    )
    symbols = Executable(ours, bare.MAX_FILE_BYTES).symbols
    # Zephyr's own code for user threads' entries is not even in the image.
    assert "vexlab_secure" in symbols
    assert "z_riscv_pmp_usermode_enable" not in symbols
    usual = results_of(stock)
    assert list(usual.values()).count("PASS") >= 5
    assert results_of(ours) == usual


def make_a_workspace(folder):
    """West builds only in a workspace, and ZEPHYR_BASE need not lie in one."""
    (folder / "zephyr").symlink_to(tree.base())
    (folder / "manifest").mkdir()
    shutil.copy(tree.MODULE / "west.yml", folder / "manifest")
    (folder / ".west").mkdir()
    (folder / ".west/config").write_text("[manifest]\npath = manifest\n")


@pytest.mark.parametrize("tool", ["west", "cmake"])
def test_hello_world_runs_from_the_build_tool(tool, tmp_path):
    hello, build = tree.base() / "samples/hello_world", tmp_path / "build"
    env = os.environ | {
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "ZEPHYR_TOOLCHAIN_VARIANT": "cross-compile",
        "CROSS_COMPILE": shutil.which(bare_programs.COMPILER).removesuffix("gcc"),
        "ZEPHYR_MODULES": str(tree.MODULE),
    }
    if tool == "west":
        make_a_workspace(tmp_path)
        command = ["west", "build", "-b", tree.BOARD, "-S", "vexlab", "-d", build, "-t", "run"]
        command += [hello, "--", "-DCONFIG_VEXLAB=y"]
    else:
        settings = [f"-DBOARD={tree.BOARD}", "-DSNIPPET=vexlab", "-DCONFIG_VEXLAB=y"]
        subprocess.run(["cmake", "-B", build, "-S", hello, *settings], env=env, check=True)
        command = ["cmake", "--build", build, "--target", "run"]
    with running(command, env=env, cwd=tmp_path) as lines:
        assert any(line.startswith("Hello World!") for line in lines)
    settings = (build / "zephyr/.config").read_text().splitlines()
    assert {"CONFIG_USERSPACE=y", "CONFIG_PMP_STACK_GUARD=y"} <= set(settings)


def test_a_setting_that_the_module_cannot_work_with_fails_the_build():
    with pytest.raises(LabError, match="CONFIG_PMP_SLOTS=8"):
        tree.image(tree.base() / "samples/hello_world", ["CONFIG_VEXLAB=y", "CONFIG_PMP_SLOTS=16"])


def test_what_the_module_costs(cli):
    """The aim is a tenth of a switch. Without the stack guard, it is missed."""
    result = cli("bench", "zephyr", "--json")
    assert result.returncode == 0, result.err
    rows = json.loads(result.out)["zephyr"]["switch"].values()
    for row, bound in zip(rows, (10, 25), strict=True):
        assert row["without_keys"]["extra_cycles_percent"]["mean"] < bound
        assert row["with_keys"]["extra_cycles_percent"]["mean"] < bound
        assert 0 < row["added_code_bytes"] < 8000
        assert row["secure_region_bytes"] <= row["added_ram_bytes"] < 10_000
