"""Fixtures besides those of vexlab's own pytest plugin, which has the guests and `run_attack`."""

import json
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tests.mutation.kernel_mutants import off_after_boot
from tests.terminals import PATIENCE_SECONDS
from tests.waiting.checkouts import RELEASE
from vexlab.model.defenses import Defenses
from vexlab.systems.linux import boot, firmware
from vexlab.systems.linux.system import LINUX


def pytest_addoption(parser):
    parser.addoption("--kernel", type=Path, help="the folder of another kernel to test")
    parser.addoption("--off-after-boot", type=int, help="the number of a check to switch off in it")
    parser.addoption("--opensbi-platform", type=Path, help="a changed copy of firmware/opensbi")
    parser.addoption("--guarding", help="run only the tests that guard one of these checks")


def pytest_collection_modifyitems(config, items):
    if checks := config.getoption("--guarding"):
        items[:] = [
            item
            for item in items
            if any(set(checks.split(",")) & set(mark.args) for mark in item.iter_markers("guards"))
        ]


@pytest.fixture(scope="session")
def opensbi(pytestconfig):
    return firmware.opensbi(pytestconfig.getoption("--opensbi-platform") or firmware.PLATFORM)


@pytest.fixture(scope="session", autouse=True)
def kernel_under_test(pytestconfig, tmp_path_factory):
    """Puts the mutation run's kernel behind every fixture of vexlab's own plugin."""
    other, off = map(pytestconfig.getoption, ("--kernel", "--off-after-boot"))

    def other_kernel():
        return other

    def booted(defenses, waves=False):
        whole = boot.booted(defenses, boot.images(other_kernel))
        return whole if off is None else off_after_boot(whole, off, tmp_path_factory.mktemp("off"))

    with pytest.MonkeyPatch.context() as patch:
        if other:
            patch.setattr(LINUX, "booted", booted)
        yield


@pytest.fixture(scope="session")
def system():
    """Call it with a list of defenses, for the snapshot that guests start from."""
    return lambda defenses: LINUX.booted(Defenses.parse(defenses))


@pytest.fixture(scope="session")
def released(pytestconfig, tmp_path_factory):
    """The tree as it was released. Its attacks and labs stand for those that people wrote."""
    folder = tmp_path_factory.mktemp("released")
    command = ["git", "archive", f"--output={folder / 'tree.tar'}", RELEASE]
    if subprocess.run(command, cwd=pytestconfig.rootpath, check=False).returncode:
        pytest.skip(f"this checkout's history lacks {RELEASE}")
    subprocess.run(["tar", "--extract", "--file", "tree.tar"], cwd=folder, check=True)
    return folder


@pytest.fixture(scope="session")
def cli():
    """Runs the tool as a user would."""

    def run(*arguments, stdin=b"", **options):
        command = [sys.executable, "-m", "vexlab", *map(str, arguments)]
        options.setdefault("cwd", Path(__file__).parent.parent)
        result = subprocess.run(command, input=stdin, capture_output=True, check=False, **options)
        result.out, result.err = result.stdout.decode(errors="replace"), result.stderr.decode()
        return result

    return run


@pytest.fixture
def scheduler(tmp_path):
    """Starts a cluster as its users do, in processes that share nothing with the grader's."""
    described = tmp_path / "scheduler.json"
    options = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    with ExitStack() as processes:
        for role, more in (("scheduler", ("--port", "0")), ("worker", ("--no-nanny",))):
            command = [sys.executable, "-m", "dask", role, *options, *more]
            command += ["--scheduler-file", described]
            process = processes.enter_context(
                subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True)
            )
            processes.callback(process.kill)
            ready = "Scheduler at" if role == "scheduler" else "Registered to"
            assert any(ready in line for line in process.stderr)
        yield json.loads(described.read_text())["address"]


# Playwright holds this thread's event loop for as long as it runs, and Dask needs that too.
@pytest.fixture(scope="module")
def chromium():
    """The machine's own, with no way to look a name up."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        rules = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=[rules])


@pytest.fixture
def new_page(chromium):
    """Opens a page on a small laptop. A script's error or a load from elsewhere fails the test."""
    faults = []
    with ExitStack() as contexts:

        def opened(address, **options):
            context = chromium.new_context(viewport={"width": 1280, "height": 680}, **options)
            page, home = contexts.enter_context(context).new_page(), urlsplit(address).netloc
            page.set_default_timeout(1000 * PATIENCE_SECONDS)
            page.on("pageerror", faults.append)
            page.on(
                "request", lambda one: urlsplit(one.url).netloc == home or faults.append(one.url)
            )
            page.goto(address)
            return page

        yield opened
    assert not faults
