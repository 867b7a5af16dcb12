"""The hooks fit other releases of Linux 6.12 than the pinned one, and in the right places."""

import os
import re
import shutil
import subprocess

import pytest

from vexlab.build import downloads
from vexlab.build.cache import Job
from vexlab.systems.linux import kernel

FILE = re.compile(r"^--- a/(\S+)\n\+\+\+.*\n((?:(?!--- a/).*\n)*)", re.MULTILINE)
HUNK = re.compile(r"^(@@.*)\n((?:(?!@@).*\n)*)", re.MULTILINE)


def misplaceable_hunks(pristine, tree):
    """Applies the series. `patch` would put a hunk that fits twice in the nearer place."""
    found = []
    for patch in sorted((kernel.LINUX / "patches").glob("*.patch")):
        for name, hunks in FILE.findall(patch.read_text()):
            if not (tree / name).exists():
                (tree / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(pristine / name, tree / name)
            for heading, lines in HUNK.findall(hunks):
                old = "".join(line[1:] for line in lines.splitlines(True) if line[0] in " -")
                if f"\n{(tree / name).read_text()}".count(f"\n{old}") != 1:
                    found.append(f"{patch.name} {name} {heading}")
        subprocess.run(["patch", "-sfp1", "--fuzz=0", "--input", patch], cwd=tree, check=True)
    return found


def test_each_hunk_fits_one_place(tmp_path):
    assert misplaceable_hunks(downloads.linux_tree(), tmp_path) == []


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    job = Job("Listing", tmp_path_factory.mktemp("listing"))
    job.work.mkdir()
    releases = {source.version: source for source in downloads.linux_on_the_mirror(job)}
    assert releases
    return list(releases.values())


@pytest.mark.full
def test_they_fit_each_release_that_is_served(served, tmp_path):
    for source in served:
        assert misplaceable_hunks(downloads.source_tree(source), tmp_path / source.version) == []


@pytest.mark.full
def test_the_oldest_that_is_served_is_attacked_and_defended(served, cli, tmp_path):
    (tmp_path / f"linux-{served[0].version}.deb").symlink_to(downloads.archive(served[0]))
    env = os.environ | {downloads.SUPPLIED_VARIABLE: str(tmp_path)}
    for attack, defenses in (
        ("pt-reuse", "ptstore"),
        ("cred-swap", "xmp-cred"),
        ("pkey-retag", "sealpk"),
    ):
        for chosen, outcome in (("none", "succeeded"), (defenses, "blocked")):
            result = cli("attack", attack, "--defenses", chosen, "--expect", outcome, env=env)
            assert result.returncode == 0, result.out + result.err
