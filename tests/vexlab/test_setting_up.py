"""`doctor` and `setup`, on machines that are played by a PATH of scripts."""

import os
import re
import shutil

import pytest

from vexlab.base import installation, prerequisites, private_tools
from vexlab.base.errors import MachineError
from vexlab.base.prerequisites import Need
from vexlab.base.private_tools import installing
from vexlab.base.private_tools.debian_archive import Index

VERILATOR = next(need for need in prerequisites.FOR_THE_LAB if need.program == "verilator")


def scripts(folder, **texts):
    for name, text in texts.items():
        (folder / name).write_text(f"#!/bin/sh\n{text}\n")
        (folder / name).chmod(0o755)


@pytest.fixture
def host(tmp_path, monkeypatch):
    """A Debian with no program but those that a test puts in this folder."""
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("VEXLAB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(private_tools, "in_use", lambda: None)
    monkeypatch.setattr(prerequisites, "debian_release", lambda: "bookworm")
    return tmp_path


def test_doctor_names_the_missing_package(cli, tmp_path):
    assert cli("doctor").returncode == 0
    bare_machine = os.environ | {"PATH": str(tmp_path), private_tools.VARIABLE: str(tmp_path)}
    result = cli("doctor", env=bare_machine)
    assert result.returncode == 1
    assert re.search(r"dtc .*MISSING: package device-tree-compiler", result.out)
    assert "vexlab setup" in cli("attack", "pt-tamper", env=bare_machine).err


def test_doctor_names_a_wrong_version(cli, tmp_path):
    scripts(tmp_path, verilator="echo Verilator 4.038 2020-07-11 rev v4.036")
    result = cli("doctor", env=os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"})
    assert result.returncode == 1
    assert re.search(r"verilator .*TOO OLD: 4.038, and vexlab needs 5.006 to", result.out)


@pytest.mark.parametrize(
    ("program", "says", "fault"),
    [
        ("gcc", "gcc (Ubuntu 11.4.0-1ubuntu1~22.04) 11.4.0", "TOO OLD: 11.4.0"),
        ("gcc", "gcc (Debian 14.2.0-19) 14.2.0", None),
        ("gcc", "gcc (GCC) 15.1.1 20250425", "TOO NEW: 15.1.1"),
        ("riscv64-unknown-elf-gcc", "riscv64-unknown-elf-gcc (12.2.0-14+11+b1) 12.2.0", None),
        ("java", 'openjdk version "1.8.0_412"', "TOO OLD: 1.8.0"),
        ("java", 'Picked up JAVA_TOOL_OPTIONS: -Dx 1\nopenjdk version "21" 2023-09-19', None),
        ("verilator", "Verilator 5.032 2025-01-01 rev (Debian 5.032-1+b2)", None),
        ("yosys", "Yosys 0.9 (git sha1 1979e0b)", "TOO OLD: 0.9"),
        ("spatch", "spatch version 1.3 compiled with OCaml version 5.3.0", None),
        ("spatch", "", "BROKEN"),
    ],
)
def test_versions_are_read_as_the_programs_give_them(host, program, says, fault):
    scripts(host, **{program: f"echo '{says}'"})
    need = next(need for need in prerequisites.FOR_A_COURSE if need.program == program)
    found = need.wrong_version()
    assert found.startswith(fault) if fault else found is None


def test_setup_says_what_it_installs_and_uses_sudo(host, monkeypatch, capfd):
    sudo = f'echo "$*" >> {host}/calls; /bin/cp /bin/true {host}/tool'
    scripts(host, sudo=sudo, **{"apt-get": "echo mirror"})
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    installation.setup([Need("tool", "its-package", "does the work"), Need("sudo", "sudo", "is")])
    assert "will install its-package, which does the work" in capfd.readouterr().err
    assert (host / "calls").read_text().endswith("--no-install-recommends its-package\n")


@pytest.mark.parametrize(
    ("release", "version"), [(None, None), (None, "4.038"), ("bookworm", "6.000")]
)
def test_where_apt_cannot_help_setup_takes_the_private_tools(host, monkeypatch, release, version):
    """tests/hosts has the real thing, in a container."""
    scripts(
        host,
        **{"apt-get": "exit 1"},
        **({"verilator": f"echo Verilator {version}"} if version else {}),
    )
    monkeypatch.setattr(prerequisites, "debian_release", lambda: release)
    monkeypatch.setenv(private_tools.VARIABLE, "")
    asked = []

    def add(root, packages):
        asked.append((root, set(packages)))
        os.makedirs(root / private_tools.COMMANDS)
        scripts(root / private_tools.COMMANDS, verilator="echo Verilator 5.006")

    monkeypatch.setattr(installing, "add", add)
    installation.setup([VERILATOR])
    assert asked == [(host / "cache/tools", {"verilator", "debian-archive-keyring"})]
    assert shutil.which("verilator") == str(host / "cache/tools/commands/verilator")
    assert VERILATOR.wrong_version() is None


def test_a_private_tool_that_does_not_run_is_not_called_installed(host, monkeypatch):
    (host / private_tools.COMMANDS).mkdir()
    scripts(host / private_tools.COMMANDS, verilator="exit 127")
    monkeypatch.setattr(installing, "add", lambda root, packages: None)
    with pytest.raises(MachineError, match=f"Delete {host}"):
        installation.as_private_tools(host, [VERILATOR])


def test_dependencies_are_followed_as_debian_writes_them(tmp_path):
    stanzas = {
        "tool": "Pre-Depends: libc (>= 2)\nDepends: gone | lib:any, regex-icu72, awk, debconf",
        "regex": "Provides: other (= 2), regex-icu72",
        **dict.fromkeys(("mawk", "gawk"), "Provides: awk"),
        **dict.fromkeys(("libc", "lib", "debconf"), "Version: 1"),
    }
    (tmp_path / "var/lib/apt/lists").mkdir(parents=True)
    text = "\n\n".join(f"Package: {name}\n{fields}" for name, fields in stanzas.items())
    (tmp_path / "var/lib/apt/lists/mirror_Packages").write_text(text)
    assert Index(tmp_path, "").with_dependencies(["tool"]) == {"tool", "libc", "lib", "regex"}
