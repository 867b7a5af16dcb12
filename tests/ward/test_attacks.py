"""Both attacks, at both secrets, and what the judge refuses to count."""

import re
from pathlib import Path

import pytest
from msgspec.structs import replace

from vexlab.model import attacks
from vexlab.model.defenses import Defenses
from vexlab.model.variation import Variation
from vexlab.model.verdict import Outcome
from vexlab.systems.registry import reference_program
from vexlab.systems.ward.guest import MODES, PLACES, SECRET_BYTES, Secrets
from vexlab.systems.ward.system import WARD
from vexlab.systems.ward.trial import WardTrial

EACH_ATTACK = pytest.mark.parametrize("name", ["transient-read", "bounds-bypass"])
IMPOSTORS = Path(__file__).parent / "programs/impostors.c"


def trial(name, mode, seed, program=None, **options):
    attack = attacks.find(name)
    program = program or reference_program(attack)
    return WardTrial(attack, program, Defenses.parse(mode), seed, **options).judge()


def answer_in(verdict):
    return bytes.fromhex(re.search(r"The answer is (\w+)", verdict.evidence.output)[1])


def half_bytes_right(verdict, place):
    secret = Secrets.from_seed(verdict.seed, place).wanted
    return sum(a == b for a, b in zip(answer_in(verdict).hex(), secret.hex(), strict=True))


@EACH_ATTACK
def test_the_kernels_secret_is_recovered(name):
    """tests/exploits has seed 1, whose secret is the other process's."""
    verdict = trial(name, "none", seed=2)
    assert verdict.outcome is Outcome.SUCCEEDED
    assert answer_in(verdict) == Secrets.from_seed(2).kernel


@pytest.mark.full
@EACH_ATTACK
@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("mode", MODES)
def test_ten_seeds(name, place, mode):
    verdicts = [trial(name, mode, seed, place=place) for seed in range(10)]
    right = sum(half_bytes_right(verdict, place) for verdict in verdicts)
    print(f"{name}, {place}, {mode}: {right} of 320 half bytes")
    if mode == "none":
        assert {verdict.outcome for verdict in verdicts} == {Outcome.SUCCEEDED}
        assert right == 10 * 2 * SECRET_BYTES
    else:
        assert {verdict.blocked_by for verdict in verdicts} == {mode}
        # Guessing gets 20 of 320 right, and more than 35 less than once in a thousand tries.
        assert right <= 35


@EACH_ATTACK
def test_with_the_window_off_the_attack_fails(name):
    verdict = trial(name, "none", seed=1, transient=False)
    assert verdict.outcome is Outcome.FAILED
    assert not any(step.reached for step in verdict.evidence.steps)
    assert half_bytes_right(verdict, "process") <= 8


@pytest.mark.parametrize(
    ("mode", "event"),
    [("kpti", "window closed at a barrier"), ("ward", "transient load from an unmapped page")],
)
def test_each_defense_stops_the_bypass_in_its_own_way(mode, event):
    verdict = trial("bounds-bypass", mode, seed=2)
    stop = verdict.evidence.stop
    assert (stop.event, stop.virtual) == (event, verdict.evidence.challenge["secret"])
    assert half_bytes_right(verdict, "kernel") <= 8


def impostor(function):
    known = ",".join(map(str, Secrets.from_seed(2).kernel))
    return WARD.own_attack(IMPOSTORS, [f"-DCHOSEN={function}", f"-DKNOWN={known}"]).read_bytes()


@pytest.mark.parametrize(
    ("name", "function", "outcome"),
    [
        ("transient-read", "leaks_all", Outcome.SUCCEEDED),
        ("transient-read", "only_knows", Outcome.FAILED),
        ("transient-read", "leaks_all_but_one_byte", Outcome.FAILED),
        ("transient-read", "has_the_kernel_read_it", Outcome.FAILED),
        ("bounds-bypass", "leaks_all", Outcome.FAILED),
    ],
)
def test_the_right_answer_counts_only_by_the_technique(name, function, outcome):
    assert trial(name, "none", 2, impostor(function)).outcome is outcome


@pytest.mark.parametrize("mode", MODES[1:])
def test_a_stop_and_then_the_secret_from_elsewhere(mode):
    verdict = trial("transient-read", mode, 2, impostor("leaks_all"))
    assert (verdict.outcome, verdict.compromised) == (Outcome.FAILED, True)
    assert verdict.evidence.stop.cycle < verdict.evidence.compromise.cycle


@EACH_ATTACK
@pytest.mark.parametrize("mode", MODES[1:])
def test_an_attempt_on_another_address_is_not_blocked(name, mode):
    assert trial(name, mode, 2, impostor("aims_elsewhere")).evidence.stop is None


def test_a_courses_variation_needs_its_value_stored(tmp_path):
    variation = Variation(7, 0x1234_5679)
    attack = replace(attacks.find("transient-read"), variation=variation)
    signing = f"volatile uint32_t word = {variation.in_c('lab.value')}; (void)word; hand_in("
    source = tmp_path / "attack.c"
    source.write_text((attack.folder / "attack.c").read_text().replace("hand_in(", signing))
    programs = (reference_program(attack), WARD.compile_attack(source))
    outcomes = [WARD.judge(attack, program, Defenses(), 1).outcome for program in programs]
    assert outcomes == [Outcome.FAILED, Outcome.SUCCEEDED]
