"""The plugin, in a project that has nothing but a file of tests."""

import subprocess
import sys

import pytest

FAILING = """
import pytest

@pytest.fixture(scope="module")
def shared(run_attack):
    return run_attack("mcu-tamper", "ptstore")

def test_direct(run_attack):
    assert run_attack("mcu-reuse", defenses="sealpk", seed=5).outcome == "blocked"

def test_first_to_share(shared):
    assert shared.blocked_by == "ptstore"

def test_second_to_share(shared):
    assert shared.outcome == "succeeded"

def test_unrelated():
    assert 1 == 2
"""


@pytest.mark.parametrize("options", [[], ["--numprocesses=1", "--tb=short", "--show-capture=no"]])
def test_a_failed_assertion_shows_the_explanation(tmp_path, options):
    (tmp_path / "test_mine.py").write_text(FAILING)
    command = [sys.executable, "-m", "pytest", *options]
    shown = subprocess.run(
        command, cwd=tmp_path, capture_output=True, text=True, check=False
    ).stdout
    direct, shared, unrelated = shown.split("_ test_")[1:]
    assert "mcu-reuse against " in direct
    assert "(seed 5): succeeded\nThe program printed" in direct
    assert "Stopped by ptstore, with a store access fault" in shared
    assert "verdict" not in unrelated
    assert "3 failed, 1 passed" in shown


def test_the_verdict_has_the_fields_of_the_json(run_attack):
    verdict = run_attack("mcu-tamper", "ptstore")
    fields = verdict.as_json()
    assert list(fields) == [
        "attack",
        "defenses",
        "outcome",
        "blocked_by",
        "evidence",
        "cycles",
        "seed",
        "compromised",
    ]
    assert all(getattr(verdict, name) == fields[name] for name in fields if name != "evidence")
    assert verdict.evidence.stop.pc == fields["evidence"]["stop"]["pc"]


@pytest.mark.defenses("secure-region")
def test_the_mark_chooses_the_guests_defenses(guest):
    assert guest.run("grep -o 'defenses=.*' /proc/cmdline").stdout == b"defenses=secure-region\n"


def test_a_ward_guest_runs_a_c_file(boot_guest, tmp_path):
    (tmp_path / "seven.c").write_text("int main(void) { return 7; }\n")
    assert boot_guest("ward", system="ward").run_program(tmp_path / "seven.c").status == 7
