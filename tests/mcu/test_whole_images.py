"""`vexlab run --bare --profile mcu`."""

import json
import os
import pty
import re
import subprocess
import sys
import termios

import pytest

from tests.mcu.whole_images import CLOCK_SETTING, sleeper

RUN = ("run", "--bare", "--profile", "mcu")


def test_sleep_is_skipped_and_every_clock_agrees(cli, tmp_path):
    result = cli(*RUN, sleeper(tmp_path, "sleep"), "--stats", tmp_path / "stats.json")
    assert (result.returncode, result.out) == (0, "good night\ngood morning\n")
    assert json.loads((tmp_path / "stats.json").read_text())["cycles"] < 100_000


def test_an_image_with_no_tohost_runs_to_the_limit(cli, tmp_path):
    result = cli(*RUN, sleeper(tmp_path, "sleep", "-DWITHOUT_TOHOST"), "--max-cycles", 200_000)
    assert (result.returncode, result.out) == (124, "good night\ngood morning\n")


@pytest.mark.parametrize(("typed", "status"), [("x" * 5000 + ".", 7), ("no full stop", 125)])
def test_input_reaches_the_uart_whole(cli, tmp_path, typed, status):
    result = cli(*RUN, sleeper(tmp_path, "echo"), stdin=typed.encode())
    assert (result.returncode, result.out) == (status, f"ready\n{typed.rstrip('.')}")


def test_keys_arrive_as_they_are_typed_and_the_terminal_is_restored(tmp_path):
    ours, theirs = pty.openpty()
    before = termios.tcgetattr(theirs)
    command = [sys.executable, "-m", "vexlab", *RUN, sleeper(tmp_path, "echo")]
    with subprocess.Popen(command, stdin=theirs, stdout=subprocess.PIPE) as tool:
        assert tool.stdout.readline() == b"ready\n"
        os.write(ours, b"k")
        assert tool.stdout.read(1) == b"k"
        os.write(ours, b".")
    assert (tool.returncode, termios.tcgetattr(theirs)) == (7, before)


@pytest.mark.parametrize(("function", "said"), [("starve", "hungry\n"), ("reboot", "")])
def test_a_reset_ends_the_run(cli, tmp_path, function, said):
    result = cli(*RUN, sleeper(tmp_path, function), "--max-cycles", 100_000)
    assert (result.returncode, result.out) == (125, said)
    assert "the SoC was reset" in result.err


def test_an_image_for_another_clock_is_run_with_a_warning(cli, tmp_path):
    result = cli(*RUN, sleeper(tmp_path, "sleep", f"{CLOCK_SETTING}=100000000"))
    assert result.returncode == 0
    assert "-DCONFIG_SYS_CLOCK_HW_CYCLES_PER_SEC=50000000" in result.err


def test_a_missing_option_is_named(cli, tmp_path):
    image = sleeper(tmp_path, "sleep", "-DWITHOUT_TOHOST")
    assert "add --profile mcu" in cli("run", "--bare", image).err
    assert "Add --bare" in cli("run", "--profile", "mcu", image).err
    zephyr = sleeper(tmp_path, "sleep", f"{CLOCK_SETTING}=50000000")
    assert "Add --bare --profile mcu" in cli("run", zephyr).err


def test_zephyrs_halt_ends_the_run_and_names_the_fault(cli, tmp_path):
    result = cli(*RUN, sleeper(tmp_path, "crash"))
    assert result.returncode == 125
    assert re.search(r"misaligned load, by `lw .*sleeper.c:\d+", result.err), result.err
