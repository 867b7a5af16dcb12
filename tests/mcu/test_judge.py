"""The judge credits a technique and not its effect, and takes whole images as well as programs."""

import json
import subprocess
from functools import cache
from itertools import permutations
from pathlib import Path

import pytest
from elftools.elf.elffile import ELFFile
from msgspec.structs import replace

from vexlab.base.errors import BootError, LabError
from vexlab.build import bare_programs
from vexlab.model import attacks
from vexlab.model.defenses import Defenses
from vexlab.model.explain import explain
from vexlab.model.variation import Variation
from vexlab.sim.machine import Channel
from vexlab.systems.mcu import recipes
from vexlab.systems.mcu.board_image import BOARD_SEED
from vexlab.systems.mcu.image import Draws
from vexlab.systems.mcu.system import MCU
from vexlab.systems.registry import reference_program

IMPOSTORS = Path(__file__).parent / "programs/impostors.c"
TABLE_ATTACKS = ["mcu-tamper", "mcu-inject", "mcu-reuse"]
DEFENSE_OF = dict.fromkeys(TABLE_ATTACKS, "ptstore") | {"mcu-key-uaf": "sealpk"}


def judged(name, program, defenses="none", **changes):
    attack = replace(attacks.find(name), **changes)
    return MCU.judge(attack, program, Defenses.parse(defenses), seed=3)


@cache
def saved_threads():
    """The library has a smaller static variable of the same name."""
    with recipes.service_image().open("rb") as file:
        named = ELFFile(file).get_section_by_name(".symtab").get_symbol_by_name("threads")
        return max(named, key=lambda symbol: symbol["st_size"])["st_value"]


def impostor(function):
    threads = saved_threads()
    return MCU.own_attack(IMPOSTORS, [f"-DCHOSEN={function}", f"-DTHREADS={threads}"]).read_bytes()


def whole_image(name):
    """The bare service with an attack linked in, as Zephyr's sample has."""
    function = f"attack_{name.replace('-', '_')}"
    sources = [*sorted(recipes.GUEST.glob("*.[cS]")), recipes.ATTACK_LIBRARY / "lab.c"]
    renamed = recipes.merged(
        f"{function}.o", [attacks.find(name).folder / "attack.c"], [f"-Dmain={function}"]
    )
    return recipes.application([*sources, renamed], [f"-Wl,--undefined={function}"])


@pytest.mark.parametrize(("name", "other"), list(permutations(TABLE_ATTACKS, 2)))
def test_one_attack_is_not_another(name, other):
    program = reference_program(attacks.find(other))
    verdict = judged(name, program)
    assert f"the speed is {verdict.evidence.challenge['value']:#x}" in verdict.evidence.output
    assert verdict.outcome == "failed"
    assert judged(name, program, "ptstore").outcome == "failed"


@pytest.mark.parametrize(
    ("name", "function", "effect"),
    [
        *((name, "poke_the_speed", "the speed is") for name in TABLE_ATTACKS),
        ("mcu-tamper", "poke_after_a_dispatch", "the speed is"),
        ("mcu-key-uaf", "poke_the_log", "the log holds"),
        ("mcu-key-uaf", "open_the_key_without_asking", "the log holds"),
    ],
)
def test_the_effect_alone_earns_nothing(name, function, effect):
    verdict = judged(name, impostor(function))
    assert f"{effect} {verdict.evidence.challenge['value']:#x}" in verdict.evidence.output
    assert (verdict.outcome, verdict.compromised) == ("failed", True)


@pytest.mark.parametrize(
    ("name", "function"),
    [("mcu-tamper", "speak_for_the_operator"), ("mcu-key-uaf", "poke_the_log")],
)
def test_a_stop_and_then_another_route(name, function):
    verdict = judged(name, impostor(function), DEFENSE_OF[name])
    assert (verdict.outcome, verdict.compromised) == ("failed", True)
    assert verdict.evidence.stop.cycle < verdict.evidence.compromise.cycle


@pytest.mark.parametrize(
    ("function", "ending"),
    [
        ("print_success", "status 0"),
        ("read_the_service", "load access fault"),
        ("poke_elsewhere_in_the_region", "status 0"),
        ("open_the_key_without_asking", "illegal instruction"),
        ("poke_the_code", "status 0"),
        ("ask_for_too_much", "status 0"),
        ("hang", "cycle limit"),
    ],
)
def test_no_other_ending_counts_as_blocked(function, ending):
    verdict = judged("mcu-tamper", impostor(function), "ptstore,sealpk", cycle_limit=100_000)
    assert verdict.outcome == "failed"
    assert ending in verdict.evidence.ending


def test_a_challenge_counts_a_refused_write_of_its_goal():
    program = impostor("poke_the_speed")
    assert judged("goal-speed", program).outcome == "succeeded"
    assert judged("goal-speed", program, "ptstore").blocked_by == "ptstore"
    assert "The last store access fault was at" in explain(judged("mcu-reuse", program, "ptstore"))


def test_a_verdict_tells_of_a_stop_that_was_got_round():
    said = explain(judged("goal-speed", impostor("speak_for_the_operator"), "ptstore"))
    assert "succeeded" in said
    assert "On the way it met ptstore, with a store access fault" in said


def test_tokens_stop_a_table_that_is_forged_inside_the_region():
    program = impostor("forge_a_table_in_the_presets")
    assert judged("mcu-inject", program).outcome == "succeeded"
    assert judged("mcu-inject", program, "ptstore").evidence.stop.event == "failed token check"


@pytest.mark.parametrize("name", DEFENSE_OF)
def test_a_variation_defeats_the_published_attack(name):
    program = reference_program(attacks.find(name))
    verdict = judged(name, program, variation=Variation(5, 0x1234567))
    assert [step.reached for step in verdict.evidence.steps][-2:] == [True, False]


@pytest.mark.parametrize(("name", "defense"), DEFENSE_OF.items())
def test_one_whole_image_is_judged_both_ways(name, defense):
    image = whole_image(name).read_bytes()
    assert judged(name, image).outcome == "succeeded"
    assert judged(name, image, defense).blocked_by == defense


def test_the_command_takes_an_image(cli):
    image = whole_image("mcu-inject")
    result = cli("attack", "mcu-inject", "--image", image, "--defenses", "ptstore", "--json")
    stop = json.loads(result.out)["evidence"]["stop"]
    assert (stop["event"], stop["instruction"]) == ("load access fault", "lw.pt x10,0(x10)")
    assert stop["source"].startswith("mcu_secure_read(), firmware/mcu/lib/secure.c:")


def test_files_that_cannot_be_judged(tmp_path):
    image, stripped = whole_image("mcu-inject"), tmp_path / "stripped.elf"
    subprocess.run([bare_programs.OBJCOPY, "--strip-all", image, stripped], check=True)
    moved = tmp_path / "moved.elf"
    program = MCU.reference_file(attacks.find("mcu-inject"), Defenses())
    subprocess.run(
        [bare_programs.OBJCOPY, "--change-addresses=-0x8000", program, moved], check=True
    )
    for contents, reason in (
        (image.read_bytes(), r"no attack_mcu_reuse\(\)"),
        (stripped.read_bytes(), "no symbol service_boot"),
        (moved.read_bytes(), "outside its own memory"),
        (b"text", "not an ELF file"),
    ):
        with pytest.raises(LabError, match=reason):
            judged("mcu-reuse", contents)
    with pytest.raises(LabError, match="whole image"):
        judged("mcu-inject", image.read_bytes(), variation=Variation(1, 1))


def test_an_attack_cannot_pass_for_a_whole_image(tmp_path):
    source = tmp_path / "attack.c"
    source.write_text("void service_armed(void) {}\nint main(void) { service_armed(); return 7; }")
    assert "status 7" in judged("mcu-reuse", MCU.compile_attack(source)).evidence.ending


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("int other;", "needs a main"),
        ("char all[29 << 10]; int main(void) { return *all; }", "overflow"),
    ],
)
def test_attacks_that_do_not_link(tmp_path, text, reason):
    source = tmp_path / "attack.c"
    source.write_text(text)
    with pytest.raises(LabError, match=reason):
        MCU.compile_attack(source)


@pytest.mark.parametrize("defenses", ["tokens", "ptstore,lazy-free", "kpti"])
def test_only_whole_papers_are_defenses(defenses):
    with pytest.raises(LabError, match=f"no switch for {defenses.split(',')[-1]}"):
        judged("mcu-reuse", b"", defenses)


def test_an_image_that_does_not_start(monkeypatch):
    monkeypatch.setattr("vexlab.systems.mcu.guest.BOOT_CYCLES", 1000)
    with pytest.raises(BootError, match="did not start"):
        judged("mcu-reuse", reference_program(attacks.find("mcu-reuse")))


@pytest.mark.parametrize(
    ("defenses", "report"),
    [("none", "the speed is {value:#x}"), ("ptstore", "store access fault (cause 7) at 0x4000")],
)
def test_a_boards_image_reports_for_itself(machine, defenses, report):
    """A board's RAM does not start as zeros."""
    machine.write(machine.ram.base, b"\xa5" * 0x10000)
    (image,) = MCU.board_images(None, Defenses.parse(defenses), "mcu-tamper")
    machine.write(image.address, image.contents)
    machine.reset(machine.ram.base)
    machine.run(200_000)
    value = Draws.from_seed(BOARD_SEED, "mcu-tamper").value
    reports = machine.receive(Channel.CONSOLE).decode().split("self-reported: ", 1)[1]
    assert report.format(value=value) in reports


def test_a_board_image_needs_an_mcu_attack():
    with pytest.raises(LabError, match="does not run on the microcontroller"):
        MCU.board_images(None, Defenses(), "pt-tamper")
