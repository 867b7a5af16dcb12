"""The shortcuts of a boot and of a program's start save their cycles, and lose nothing."""

import hashlib
import json
import random

import pytest

from vexlab.bench.measure import cycles_to_prompt
from vexlab.build import downloads
from vexlab.systems.linux import rootfs
from vexlab.systems.linux.guest import LinuxGuest

pinned = pytest.mark.skipif(bool(downloads.stand_ins()), reason="another Linux takes other cycles")


@pinned
def test_reset_to_a_shell(system):
    assert cycles_to_prompt(system("ptstore")) <= 12_000_000


@pinned
def test_an_attack_from_the_snapshot_to_its_end(cli):
    """The aim is 300,000. A real execve(), the attack and its exit alone take about that."""
    verdict = json.loads(cli("attack", "pt-tamper", "--defenses", "secure-region", "--json").out)
    assert verdict["cycles"] <= 700_000


def test_a_file_that_kept_the_archives_pages_is_an_ordinary_file(system):
    victim = "cp /bin/victim /tmp/copy; echo more >> /bin/victim; cmp -s /tmp/copy /bin/victim"
    free = "grep Shmem: /proc/meminfo"
    with LinuxGuest(system("none")) as guest:
        assert guest.run(victim, uid=0).status == 1
        lines = guest.run(f"{free}; rm /bin/victim; {free}", uid=0).stdout.splitlines()
        before, after = (int(line.split()[1]) for line in lines)
        assert before - after >= 40
        assert guest.run("cat /bin/busybox").stdout == (rootfs.busybox() / "busybox").read_bytes()


@pytest.mark.parametrize("size", [0, 1, 4095, 4096, 3 * 4096 + 2])
def test_a_delivered_file_is_whole(system, size):
    contents = random.Random(size).randbytes(size)
    with LinuxGuest(system("none")) as guest:
        guest.add_file("/tmp/odd name", contents)
        said = guest.run(["md5sum", "/tmp/odd name"]).stdout
    assert said.split()[0].decode() == hashlib.md5(contents).hexdigest()


def test_a_program_inherits_only_its_three_streams(system):
    with LinuxGuest(system("ptrand")) as guest:
        # The fourth is the folder that is being listed.
        assert guest.run(["ls", "/proc/self/fd"]).stdout.split() == [b"0", b"1", b"2", b"3"]


def test_random_bytes_follow_the_runs_seed_and_not_the_snapshot(system):
    def drawn(seed):
        with LinuxGuest(system("none"), seed) as guest:
            return guest.run(["head", "-c", "16", "/dev/urandom"]).stdout

    assert drawn(1) == drawn(1) != drawn(2)
