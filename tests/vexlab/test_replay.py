"""The replay in a report, opened as one file with no server."""

import re

import pytest

from vexlab.base.paths import SOURCES


@pytest.fixture
def replay(cli, new_page, tmp_path):
    def opened(*arguments):
        result = cli("attack", *arguments, "--report", tmp_path / "run.html")
        assert result.returncode == 0, result.err
        return new_page((tmp_path / "run.html").as_uri())

    return opened


@pytest.mark.parametrize(
    ("attack", "without", "refusal"),
    [
        ("pt-tamper", "The bug stores", "Refused by secure-region"),
        ("pt-inject", "The goal", "Refused by walker-check"),
        ("pt-reuse", "The goal", "Refused by tokens"),
        ("mcu-reuse", "The goal", "Refused by"),
        ("transient-read", "A transient window opens", "Refused by kpti"),
    ],
)
def test_it_opens_where_the_two_runs_part(replay, attack, without, refusal):
    page = replay(attack)
    assert "they part here" in page.inner_text("#position")
    left, right = page.locator(".side .caption").all_inner_texts()
    assert (without in left, refusal in right) == (True, True), (left, right)


def test_the_other_side_has_a_defense_that_works(replay):
    assert replay("return-overwrite").locator(".verdict.blocked").count() == 1


def test_it_draws_the_pointer_bending_and_the_token(replay):
    page = replay("pt-reuse")
    left, right = page.locator(".side").all()
    assert "pgd" in left.locator(".word.is-bent").inner_text()
    assert "token" in right.locator(".picture").inner_text()
    assert "secure region" in right.locator(".picture").inner_text()
    assert "U-WRV" in right.locator(".picture").inner_text()
    page.focus("#slider")
    page.keyboard.press("Home")
    assert page.locator(".is-bent").count() == 0


def test_it_draws_the_pmp_entries_and_the_store_that_reaches_the_goal(replay):
    left, right = replay("mcu-reuse").locator(".side").all()
    assert "speed" in " ".join(left.locator(".word.is-bent").all_inner_texts())
    assert right.locator(".pmp .is-secure").count() > left.locator(".pmp .is-secure").count() == 0


def test_it_draws_the_cache_lines_and_the_timings(replay):
    page = replay("transient-read")
    left = page.locator(".side").first
    assert left.locator(".lines i").count() == 128
    for _ in range(5):
        if not left.locator(".timings").count():
            page.click("#forward")
    assert left.locator(".timings .is-fast").count() == 1


def test_it_follows_a_students_own_source(replay, tmp_path):
    lines = ['#include "lab.h"', "int main(void) {", "\tvolatile uint32_t seen;"]
    lines += ["\tseen = peek(lab.own_task); // </script><b id=planted>", "\treturn seen & 0;", "}"]
    (tmp_path / "mine.c").write_text("\n".join(lines))
    page = replay("pt-tamper", "--source", tmp_path / "mine.c")
    page.focus("#slider")
    page.keyboard.press("Home")
    page.keyboard.press("ArrowRight")
    caption = page.locator(".side .caption").first.inner_text()
    assert ("The bug loads" in caption, "line 4 of mine.c" in caption) == (True, True), caption
    assert "<b id=planted>" in page.inner_text("#source")
    assert page.locator("#planted").count() == 0


def test_it_tells_of_an_entry_that_the_tlb_still_has(replay, tmp_path):
    attack = (SOURCES / "exploits/pt-tamper/attack.c").read_text()
    early = re.sub(r"(int main\(void\)\n\{)", r"\1 peek(lab.challenge.target);", attack)
    (tmp_path / "early.c").write_text(early)
    page = replay("pt-tamper", "--source", tmp_path / "early.c")
    page.click("#forward")
    assert "the TLB has the old entry" in page.locator(".side .caption").first.inner_text()
