"""Linux's own protection_keys selftest passes. docs/testing.md lists what cannot apply."""

import shutil
from pathlib import Path

import pytest

from vexlab.build import downloads, headers, libc
from vexlab.build.cache import apply_patches, artifact

PORT = Path(__file__).with_name("protection_keys")
LIMIT = 3_000_000_000
TESTS = 20
UPSTREAM_ITERATIONS = 22


def compiled(iterations):
    linux = downloads.linux_tree()
    selftests = linux / "tools/testing/selftests"

    def build(job):
        (job.work / "mm").mkdir()
        for name in ("kselftest.h", "mm/pkey-helpers.h", "mm/protection_keys.c"):
            shutil.copy(selftests / name, job.work / name)
        apply_patches(job, PORT, job.work)
        options = ["-O2", "-w", "-s", "-D_GNU_SOURCE=", f"-DITERATIONS={iterations}"]
        includes = [f"-I{PORT}", f"-I{headers.include()}"]
        job.run(libc.compiler(), *options, *includes, "mm/protection_keys.c", "-o", "../test")

    inputs = [PORT, iterations, linux.parent, libc.sysroot(), headers.include()]
    return (artifact("selftest", "Compiling it", inputs, build, quiet=True) / "test").read_bytes()


@pytest.mark.parametrize(
    "iterations", [1, pytest.param(UPSTREAM_ITERATIONS, marks=pytest.mark.full)]
)
def test_it_passes(boot_guest, iterations):
    running = boot_guest("ptstore")
    running.add_file("/tmp/test", compiled(iterations))
    # The test forks and carries on in the child, so it is the pipe that says when it has ended.
    output = running.run(["sh", "-c", "/tmp/test 2>&1 | cat"], limit=LIMIT).stdout.decode()

    assert "has pkeys: 1" in output
    for test in range(TESTS):
        assert f"test {test:2} PASSED (iteration {iterations})" in output, output[-1000:]
    assert output.endswith("done (all tests OK)\n")
