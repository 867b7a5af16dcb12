"""What `vexlab build --board` and `vexlab send` refuse, and how nextpnr's log is read."""

import re
import subprocess
import sys

import pytest

from tests.mcu.whole_images import CLOCK_SETTING, sleeper
from vexlab.base import installation, prerequisites
from vexlab.base.errors import LabError
from vexlab.boards import bitstream, catalog, flow, images, project
from vexlab.boards.fpga_tools import FAMILIES
from vexlab.cli import main
from vexlab.model.board import UDEV_RULES, all_boards
from vexlab.systems.interface import BoardImage

RAM = 0x4000_0000


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("build --board ulx3", "Did you mean ulx3s?"),
        ("build --board ulx3s --device 9F", "LFE5U-25F, LFE5U-12F, LFE5U-45F, LFE5U-85F"),
        (
            "build --board colorlight-i5 --profile linux",
            "32 MiB of RAM, and the Colorlight i5 has 8",
        ),
        ("build --board colorlight-i5 --attack pt-tamper", "begins with mcu-"),
        ("build --board ulx3s --attack mcu-tamper", "--attack is for the mcu profile"),
        ("build --board ulx3s --port here", "Only --load uses --port"),
        ("build --board arty --load", "needs Vivado"),
        ("build --image zephyr.elf", "Add --board NAME"),
        ("build --board ulx3s --image README.md", "is not an ELF file"),
        ("build --board ulx3s --image zephyr.elf --defenses ptstore", "built in"),
        ("build --load", "Add --board NAME"),
        ("send no-such-file.c --port here", "Cannot read no-such-file.c"),
        ("send README.md --port here", "is not an ELF file"),
        ("send a;b.c --port here", "'a;b' cannot be a program's name"),
    ],
)
def test_bad_requests_are_refused_before_any_build(arguments, message, capsys, monkeypatch):
    monkeypatch.setattr(project, "generate", lambda _design: pytest.fail("it began to build"))
    assert main(arguments.split()) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    ("option", "message"),
    [
        (f"{CLOCK_SETTING}=50000000", "-DCONFIG_SYS_CLOCK_HW_CYCLES_PER_SEC=27000000"),
        ("-Wl,-Ttext=0x40800000", "outside RAM"),
        ("-Wl,--entry=0x40400000", "where it has no code"),
    ],
)
def test_an_image_must_suit_its_board(cli, tmp_path, option, message):
    result = cli("build", "--board", "tang-nano-20k", "--image", sleeper(tmp_path, "echo", option))
    assert (result.returncode, message in result.err) == (2, True)


def test_the_profile_follows_the_ram_and_a_device_may_be_abbreviated():
    assert catalog.design("ULX3S", "85f") == catalog.design("ulx3s", "LFE5U-85F", "linux")
    assert catalog.design("tang-nano-20k").profile == "mcu"


def test_images_must_fit_the_ram_and_each_other():
    board = all_boards()["colorlight-i5"]
    images.require_fit([BoardImage("a", RAM, bytes(8 << 20))], board)
    with pytest.raises(LabError, match=r"need 8,388,609 bytes .* has 8,388,608"):
        images.require_fit([BoardImage("a", RAM + 1, bytes(8 << 20))], board)
    with pytest.raises(LabError, match="a has 17 bytes, and 16 fit below b"):
        images.require_fit(
            [BoardImage("b", RAM + 16, b"."), BoardImage("a", RAM, bytes(17))], board
        )


def log_of(folder, mhz):
    verdict, level = ("PASS", "Info") if mhz >= 50 else ("FAIL", "Warning")
    folder.mkdir()
    (folder / "build.log").write_text(f"""\
Info: \t              DP16KD:      41/     56    73%
Info: \t        TRELLIS_COMB:   14582/  24288    60%
Info: Max frequency for clock     '$glbnet$clkout0': 42.29 MHz (FAIL at 50.00 MHz)
Info: Routing complete.
Info: Max frequency for clock 'internal_oscillator': 894.45 MHz (PASS at 77.50 MHz)
{level}: Max frequency for clock     '$glbnet$clkout0': {mhz:.2f} MHz ({verdict} at 50.00 MHz)
""")
    return folder


@pytest.fixture
def routes_at(monkeypatch, tmp_path):
    """Call it with the frequency that each seed is to reach."""

    def build(*reached):
        monkeypatch.setattr(project, "generate", lambda _design: tmp_path)
        monkeypatch.setattr(
            flow, "routed", lambda _g, _f, seed: log_of(tmp_path / str(seed), reached[seed - 1])
        )
        return bitstream.build(catalog.design("ulx3s"))

    return build


def test_the_first_seed_that_meets_timing_is_taken(routes_at):
    built = routes_at(49.9, 50.5)
    assert (built.seed, built.figures.clock.reached_mhz) == (2, 50.5)
    assert (built.figures.luts, built.figures.block_rams) == ((14582, 24288), (41, 56))


def test_a_design_that_misses_timing_is_refused_with_its_best_figures(routes_at):
    with pytest.raises(LabError, match=r"49\.5 MHz, and 50 MHz is needed\. It uses 14,582 of"):
        routes_at(47, 49.5, 48)


def test_a_log_with_only_estimates_is_not_believed(tmp_path):
    log = log_of(tmp_path / "run", 55) / "build.log"
    log.write_text(log.read_text().replace("Routing complete", ""))
    with pytest.raises(LabError, match="timing is unknown"):
        bitstream.read_figures(log, FAMILIES["ecp5"])


def test_a_missing_tool_names_the_remedy(monkeypatch, capsys):
    absent = prerequisites.PythonNeed("litedram", "", "drives their RAM", "0.1")
    monkeypatch.setattr(prerequisites, "for_building_boards", lambda: (absent,))
    assert main(["build", "--board", "ulx3s"]) == 2
    assert "litedram.\nRun `vexlab setup --boards`" in capsys.readouterr().err


def test_setup_gives_python_packages_to_pip(monkeypatch, tmp_path):
    python = tmp_path / "python"
    python.write_text(f'#!/bin/sh\necho "$*" > {tmp_path}/call\n')
    python.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(python))
    monkeypatch.setenv("VEXLAB_TARBALLS", str(tmp_path))
    installation.setup([prerequisites.PythonNeed("litedram", "", "drives their RAM", "0.1")])
    assert (tmp_path / "call").read_text() == "-m pip install --quiet litedram==0.1\n"


def test_the_programmer_knows_every_board():
    known = {
        option: subprocess.check_output(["openFPGALoader", listing], text=True).split()
        for option, listing in (("--board", "--list-boards"), ("--cable", "--list-cables"))
    }
    usage = subprocess.check_output(["openFPGALoader", "--help"], text=True)
    for board in all_boards().values():
        option, name, *more = board.programmer
        assert name in known[option]
        assert all(f"{flag} " in usage for flag in more[::2])


def test_the_icesugars_probe_is_named_and_has_a_udev_rule():
    options = all_boards()["icesugar-pro"].programmer
    assert options == ["--cable", "cmsisdap", "--vid", "0x1d50", "--pid", "0x602b"]
    rules = UDEV_RULES.read_text()
    devices = re.findall(r'idVendor}=="(\w+)", ATTRS{idProduct}=="(\w+)"', rules)
    assert {("1d50", "602b"), ("1209", "5af0")} <= set(devices)
    assert 'GROUP="plugdev"' in rules
