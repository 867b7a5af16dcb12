"""The tool works when it is installed away from the checkout."""

import json
import shutil
import subprocess
import sys

import pytest

from vexlab.base import private_tools


def run(*command, cwd):
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def installed(source, folder, root):
    """Installs the working tree, uncommitted work included, and gives the environment's bin/."""
    litter = shutil.ignore_patterns(".git", ".venv", ".*_cache", "__pycache__", "dist")
    checkout = shutil.copytree(root, folder / "checkout", ignore=litter)
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
    for arguments in (("init",), ("add", "."), (*identity, "commit", "--message=test")):
        run("git", *arguments, cwd=checkout)
    requirement = f"vexlab[pytest] @ git+{checkout.as_uri()}"
    if source == "wheel":
        run(sys.executable, "-m", "build", "--outdir", folder, cwd=checkout)
        requirement = f"{next(folder.glob('*.whl'))}[pytest]"

    environment = folder / "an environment"
    # With the private tools, `python -m venv` alone cannot find pip.
    run("sh", private_tools.BOOTSTRAP, "environment", environment, cwd=folder)
    run(environment / "bin/pip", "install", requirement, cwd=folder)
    shutil.rmtree(checkout)
    return environment / "bin"


def assert_the_demo_works(vexlab, folder):
    output = run(vexlab, "demo", cwd=folder)
    assert "succeeded" in output
    assert "blocked by secure-region" in output


def assert_a_defense_of_ones_own_works(vexlab, folder):
    run(vexlab, "new", "defense", "cred-pin", cwd=folder)
    run(vexlab, "attack", "cred-swap", "--expect", "succeeded", cwd=folder)
    own = ("--defenses", "./cred-pin", "--json")
    verdict = json.loads(run(vexlab, "attack", "cred-swap", *own, cwd=folder))
    assert (verdict["outcome"], verdict["blocked_by"]) == ("blocked", "cred-pin")
    assert [step["reached"] for step in verdict["evidence"]["steps"]] == [True, True, False]
    # It guards the pointer, and not what that points to.
    run(vexlab, "attack", "cred-overwrite", *own, "--expect", "succeeded", cwd=folder)

    report = json.loads(run(vexlab, "bench", *own, "--layouts", "2", "--only-off", cwd=folder))
    calls = report["cost"]["benchmarks"]["getuid"]
    assert 3 <= (calls["defended"]["instructions"] - calls["baseline"]["instructions"]) / 1e4 <= 30


def test_a_wheel(tmp_path, pytestconfig):
    """These are one test, since the installation takes longer than most of them."""
    programs = installed("wheel", tmp_path, pytestconfig.rootpath)
    assert_the_demo_works(programs / "vexlab", tmp_path)
    example = shutil.copytree(
        pytestconfig.rootpath / "examples/exploit-checks", tmp_path / "checks"
    )
    assert " passed" in run(programs / "pytest", cwd=example)
    assert "litex-boards" not in run(programs / "pip", "list", cwd=tmp_path)


@pytest.mark.full
def test_a_defense_of_ones_own_from_a_wheel(tmp_path, pytestconfig):
    """It takes a whole build of Linux and of the core."""
    programs = installed("wheel", tmp_path, pytestconfig.rootpath)
    assert_a_defense_of_ones_own_works(programs / "vexlab", tmp_path)


@pytest.mark.full
def test_an_installation_from_git(tmp_path, pytestconfig):
    assert_the_demo_works(installed("git", tmp_path, pytestconfig.rootpath) / "vexlab", tmp_path)
