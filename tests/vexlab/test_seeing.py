"""`vexlab walk`, GDB, waveforms and the HTML report."""

import json
import os
import re
import signal
import subprocess

import pytest

from tests.debuggers import debugged, session, with_commands
from tests.mcu.whole_images import sleeper

KEYED_PROGRAM = """
#include <vexlab/pkey.h>

_Alignas(4096) volatile int secret[1024];

__attribute__((noipa)) void store(int value)
{
	secret[0] = value;
}

int main(void)
{
	pkey_alloc(0, 0);
	pkey_mprotect((void *)secret, 4096, PROT_READ | PROT_WRITE, pkey_alloc(0, 0));
	store(41);
	store(42);
	return 7;
}
"""


@pytest.fixture
def keyed_program(tmp_path):
    (tmp_path / "my program.c").write_text(KEYED_PROGRAM)
    return tmp_path / "my program.c"


def test_walk_of_a_kernel_symbol(cli):
    shown = json.loads(cli("walk", "lab_poke", "--defenses", "secure-region", "--json").out)
    root, leaf = shown["levels"]
    assert shown["physical"] == shown["virtual"] - 0x8000_0000
    assert (root["index"], leaf["bits"], shown["key"]) == (768, "DAG-X-RV", 0)
    assert leaf["region"] == "PMP 6 (the secure region, R,S)"
    assert "secure" not in shown["region"]


def test_walk_shows_a_programs_key(cli, keyed_program):
    shown = cli("walk", "secret", "--program", keyed_program).out
    assert "keyed page" in shown
    assert shown.endswith("with key 2.\n")


def test_walk_of_nothing(cli):
    assert cli("walk", "0x50000000").out.endswith("0x50000000 is not mapped.\n")
    for address in ("1ffffffff", "no_such_symbol"):
        assert "neither a 32-bit" in cli("walk", address).err


def test_gdb_follows_a_whole_image_through_its_sleep(tmp_path):
    image = sleeper(tmp_path, "sleep", "-O0")
    with debugged("run", "--bare", "--profile", "mcu", image) as (tool, gdb):
        seen = session(gdb, "break say", "continue", "continue", "backtrace", "continue")
        assert re.search(r'say \(text=\w+ "good morning.*\n#1 .* sleep \(\)', seen)
        assert (tool.wait(), tool.stdout.read()) == (0, "good night\ngood morning\n")


def test_gdb_follows_a_program_into_the_kernel(keyed_program):
    with debugged("run", keyed_program) as (tool, gdb):
        seen = session(
            gdb,
            *("break mm_pkey_alloc", "continue", "list", "delete"),
            *("break store", "continue", "continue", "print secret[0]", "walk secret", "delete"),
            *(
                "watch secret[0]",
                "continue",
                "delete",
                "stepi",
                "set $a0 = 1",
                "backtrace",
                "continue",
            ),
        )
        assert tool.wait(600) == 7
    assert re.search(r"mm_pkey_alloc \(mm=.*allocation.c", seen)
    assert "first_key_to_hand_out" in seen or "context.keys" in seen
    assert "store (value=value@entry=42)" in seen
    assert "$1 = 41" in seen
    assert "with key 2." in seen
    assert "Old value = 41\nNew value = 42" in seen
    assert "Could not write register" in seen
    assert re.search(r"#\d .*main \(\)", seen)


def test_gdb_stops_at_the_store_that_faults():
    with debugged("attack", "pt-tamper", "--defenses", "secure-region") as (tool, gdb):
        seen = session(gdb, "break lab_poke", "continue", "walk word->address", "detach")
        assert "blocked by secure-region" in tool.stdout.read()
    assert re.search(r"is physical 0x\w+, in PMP 6 \(the secure region", seen)


def test_gdb_interrupts_a_shell():
    with debugged("shell") as (tool, gdb):
        tool.stdin.write("echo spin$((1)); while :; do :; done\n")
        tool.stdin.flush()
        words = with_commands(gdb, "continue", "print/x $pc", "kill")
        with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as debugger:
            next(line for line in tool.stdout if "spin1" in line)
            debugger.send_signal(signal.SIGINT)
            assert re.search(r"\$1 = 0x\w+", debugger.communicate(timeout=600)[0])
        assert tool.wait(600) == 0


@pytest.mark.parametrize(
    ("attack", "defense", "function", "source", "walked"),
    [
        ("mcu-tamper", "ptstore", "service_request", "service.c", "There are no page tables"),
        ("bounds-bypass", "ward", "sys_lab_lookup", "leaks.c", "is physical 0x4"),
    ],
)
def test_gdb_on_the_other_systems(cli, attack, defense, function, source, walked):
    undisturbed = cli("attack", attack, "--defenses", defense).out
    assert f"blocked by {defense}" in undisturbed
    with debugged("attack", attack, "--defenses", defense) as (tool, gdb):
        seen = session(
            gdb,
            *("break attack.c:main", "continue", "list", "delete"),
            *(f"break {function}", "continue", "walk $pc", "detach"),
        )
        assert tool.stdout.read() == undisturbed
    assert re.search(rf"Breakpoint 1, .*main \(\) at .*{attack}/attack.c", seen)
    assert re.search(rf"(?s)Breakpoint 2, .*{function} \(.*{source}:", seen)
    assert walked in seen


def test_gdb_follows_a_program_on_the_ward_kernel(tmp_path):
    (tmp_path / "seven.c").write_text("int main(void) { return 7; }\n")
    with debugged("run", tmp_path / "seven.c", "--kernel", "ward") as (tool, gdb):
        seen = session(gdb, "break process_exit", "continue", "continue")
        assert tool.wait(600) == 7
    assert re.search(r"process_exit \(wait_status=(wait_status@entry=)?1792", seen)


@pytest.mark.parametrize(
    ("attack", "defense"), [("mcu-tamper", "ptstore"), ("transient-read", "ward")]
)
def test_waves_on_the_other_systems(cli, tmp_path, attack, defense):
    result = cli("attack", attack, "--defenses", defense, "--waves", tmp_path / "a.vcd", "--json")
    stop = json.loads(result.out)["evidence"]["stop"]
    assert stop["pc"] in values_in((tmp_path / "a.vcd").read_text(), "probe_trap_pc")


@pytest.mark.parametrize(
    ("attack", "defense", "shown"),
    [
        ("mcu-tamper", "ptstore", r'id="regions".*secure region.*holds the stopping.*The attack'),
        ("transient-read", "none", r"Before the attack.*is physical.*Private data"),
        ("transient-read", "ward", r'id="stop".*is not mapped.*Private data'),
    ],
)
def test_reports_on_the_other_systems(cli, tmp_path, attack, defense, shown):
    assert cli("attack", attack, "--defenses", defense, "--report", tmp_path / "a").returncode == 0
    assert re.search(rf'{shown}.*id="timeline"', (tmp_path / "a").read_text(), re.DOTALL)


def test_a_report_on_credentials_walks_to_them(cli, tmp_path):
    cli("attack", "vma-alias", "--defenses", "xmp-cred,map-check", "--report", tmp_path / "a")
    assert (tmp_path / "a").read_text().count(", in a domain<") == 2
    assert "is the euid in the attacker" in (tmp_path / "a").read_text()


def values_in(waves, name):
    code = re.search(rf"\$var wire +\d+ (\S+) {name} ", waves)[1]
    return {int(bits, 2) for bits in re.findall(rf"^b(\d+) {re.escape(code)}$", waves, re.M)}


def test_waves_hold_the_fault(cli, tmp_path):
    file = tmp_path / "the fault.vcd"
    result = cli("attack", "pt-tamper", "--defenses", "secure-region", "--waves", file, "--json")
    stop, waves = json.loads(result.out)["evidence"]["stop"], file.read_text()
    assert stop["pc"] in values_in(waves, "probe_trap_pc")
    assert stop["physical"] in values_in(waves, "mmu_data_physical")
    assert 490 <= len(re.findall(r"^#\d+$", waves, re.M)) <= 500


def in_chromium(page, tmp_path):
    quiet = ["gpu", "quic", "background-networking", "component-update", "sync"]
    command = ["chromium", "--headless", "--no-first-run", *(f"--disable-{name}" for name in quiet)]
    command += ["--no-sandbox"] * (os.geteuid() == 0)
    command += [f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom", page.as_uri()]
    shown = subprocess.run(command, capture_output=True, text=True, timeout=600, check=False)
    if "No usable sandbox" in shown.stderr:
        pytest.skip("Chromium needs user namespaces for its sandbox")
    assert shown.returncode == 0, shown.stderr
    return shown.stdout


def test_the_report_shows_what_the_attack_changed(cli, tmp_path):
    cli("attack", "pt-tamper", "--report", tmp_path / "run.html")
    page = in_chromium(tmp_path / "run.html", tmp_path)
    assert re.findall(r"<mark>(\D)</mark>", page) == ["W"]
    assert re.search(r'id="memory".*Kernel code.*Firmware', page, re.DOTALL)
    assert re.search(r'id="timeline".*read the entry.*writable.*goal was reached', page, re.DOTALL)
    assert re.search(r"</code> is the target, a read-only word \(the kernel's constants", page)
    assert not re.search(r"src=|href=|url\(", page)


def test_what_a_program_prints_stays_text(cli, tmp_path):
    source = tmp_path / "markup.c"
    source.write_text(
        '#include <stdio.h>\nint main(void) { puts("</pre><b id=planted>{{ 6 * 7 }}"); }'
    )
    cli("attack", "pkey-retag", "--source", source, "--report", tmp_path / "run.html")
    page = in_chromium(tmp_path / "run.html", tmp_path)
    assert "&lt;/pre&gt;&lt;b id=planted&gt;{{ 6 * 7 }}" in page
    assert "with key " in page or "a key that no access" in page
