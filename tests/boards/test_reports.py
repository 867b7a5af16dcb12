"""What a board's `attack` says of a fault. Its files run in the simulator, which is far quicker."""

import re

import pytest

from vexlab.model.defenses import Defenses
from vexlab.systems.linux import board_rootfs


@pytest.mark.parametrize(
    ("attack", "defenses", "fault", "signal"),
    [
        ("pkey-uaf", "none", r"key \d+'s fault: load page fault \(cause 13\) at 0x\w+", 11),
        ("return-overwrite", "shadow-stack", r"key \d+'s fault: store page fault \(cause 15\)", 11),
        ("secret-overread", "xmp-user", r"key \d+'s fault: load page fault \(cause 13\)", 11),
        ("pkey-unlock", "seal-rights", r"a process's fault: illegal instruction \(cause 2\)", 4),
    ],
)
def test_a_hosts_fault_has_its_cause(boot_guest, attack, defenses, fault, signal):
    running = boot_guest(defenses)
    running.arm(target_choice=0, value=1, victim_word=0)
    running.run(["mkdir", "-p", "/lib/attacks", "/lib/hosts", "/lib/references"], uid=0)
    for path, contents in board_rootfs.added_files(Defenses.parse(defenses)).items():
        if path.startswith(("/bin/", "/lib/hosts/")) or path.endswith(attack):
            running.add_file(path, contents)
    output = running.run(["attack", attack]).stdout.decode()
    assert re.search(f"self-reported: {fault}", output), output
    assert output.endswith(f"self-reported: the program was killed by signal {signal}\n")
