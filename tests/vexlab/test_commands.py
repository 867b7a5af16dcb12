"""`vexlab attack`, `demo`, `matrix`, `shell`, `doctor` and `setup`."""

import json
import os
import pty
import re
import select
import subprocess
import sys

import pytest
from msgspec.structs import replace

from vexlab.base.paths import SOURCES
from vexlab.cli import main
from vexlab.model import attacks
from vexlab.systems import matrix
from vexlab.systems.registry import reference_program


def test_attack_prints_one_json_object(cli):
    result = cli("attack", "pt-tamper", "--defenses", "secure-region", "--seed", 3, "--json")
    verdict = json.loads(result.out)
    assert result.returncode == 0
    assert verdict.pop("cycles") > 0
    assert verdict.pop("evidence")["stop"]["event"] == "store access fault"
    assert verdict == {
        "attack": "pt-tamper",
        "defenses": ["secure-region"],
        "outcome": "blocked",
        "blocked_by": "secure-region",
        "seed": 3,
        "compromised": False,
    }


def test_demo_explains_the_block_with_the_true_source_line(cli):
    result = cli("demo")
    assert result.returncode == 0
    assert "pt-tamper against none (seed 1): succeeded" in result.out
    assert "pt-tamper against secure-region (seed 1): blocked by secure-region" in result.out
    assert re.search(r"instruction +sw ", result.out)
    assert re.search(r"virtual 0xc0(\w{6}), physical 0x40\1", result.out)
    assert re.search(r"PMP entry \d .* bits S,R", " ".join(result.out.split()))

    file, line = re.search(r"lab_poke\(\), (\S+):(\d+)", result.out).groups()
    assert "__put_kernel_nofault" in (SOURCES / file).read_text().splitlines()[int(line) - 1]


def test_your_own_source_is_judged(cli):
    source = attacks.find("pt-tamper").folder / "attack.c"
    assert (
        json.loads(cli("attack", "pt-tamper", "--source", source, "--json").out)["outcome"]
        == "succeeded"
    )


def test_your_own_image_is_judged(cli, tmp_path):
    image = tmp_path / "attack"
    image.write_bytes(reference_program(attacks.find("pt-tamper")))
    assert (
        json.loads(cli("attack", "pt-tamper", "--image", image, "--json").out)["outcome"]
        == "succeeded"
    )


def test_a_compile_error_is_a_failed_attack(cli, tmp_path):
    source = tmp_path / "broken.c"
    source.write_text("int main(void) { return undeclared; }\n")
    result = cli("attack", "pt-tamper", "--defenses", "secure-region", "--source", source, "--json")
    verdict = json.loads(result.out)
    assert (result.returncode, verdict["outcome"], verdict["blocked_by"]) == (0, "failed", None)
    assert "undeclared" in verdict["evidence"]["ending"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["attack", "pt-tampr"], "Did you mean pt-tamper?"),
        (["attack", "pt-tamper", "--defenses", "token"], "Did you mean tokens?"),
        (["attack", "pt-tamper", "--seed", "x"], "not a whole number"),
        (["attack", "pt-tamper", "--source", "absent.c"], "No such file"),
    ],
)
def test_a_mistake_is_explained(cli, arguments, message):
    result = cli(*arguments)
    assert (result.returncode, result.out) == (2, "")
    assert message in result.err


def test_matrix_shows_an_outcome_that_differs(monkeypatch, capsys):
    real = attacks.find("pt-tamper")
    mistaken = replace(real, expected={"none": "succeeded", "secure-region": "succeeded"})
    monkeypatch.setattr(
        matrix,
        "matchups",
        lambda: [matrix.Matchup(mistaken, against) for against in mistaken.expected],
    )

    assert main(["matrix"]) == 1
    _headings, agreeing, differing, summary = capsys.readouterr().out.splitlines()
    assert agreeing.split() == ["pt-tamper", "none", "succeeded", "succeeded"]
    assert differing.endswith("DIFFERS")
    assert summary.startswith("1 of 2")

    main(["matrix", "--json"])
    cells = json.loads(capsys.readouterr().out)
    assert [(cell["outcome"], cell["expected"]) for cell in cells] == [
        ("succeeded", "succeeded"),
        ("blocked", "succeeded"),
    ]


def test_shell_takes_a_script(cli):
    result = cli(
        "shell", "--defenses", "secure-region", stdin=b"echo $((6 * 7)) $(id -u)\nsleep 5; exit 3\n"
    )
    assert "\n42 1000\r\n" in result.out
    assert result.returncode == 3


def test_shell_ends_with_its_input(cli):
    result = cli("shell", "--root", stdin=b"echo uid $(id -u)", timeout=600)
    assert "uid 0" in result.out
    assert result.returncode == 0


def test_shell_ends_at_poweroff(cli):
    assert cli("shell", "--root", stdin=b"poweroff -f\r\n", timeout=600).returncode == 0


def test_shell_on_a_terminal(pytestconfig):
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "vexlab", "shell"]
    process = subprocess.Popen(command, stdin=theirs, stdout=theirs, cwd=pytestconfig.rootpath)

    def type_after(text, keys):
        seen = b""
        while text not in seen:
            assert select.select([ours], [], [], 600)[0], seen
            seen += os.read(ours, 4096)
        os.write(ours, keys)

    try:
        type_after(b"student@vexlab:~$ ", b"echo spin$((1)); while :; do :; done\r")
        type_after(b"spin1", b"\x03")
        type_after(b"student@vexlab:~$ ", b"\x1d")
        assert process.wait(600) == 0
    finally:
        process.kill()
