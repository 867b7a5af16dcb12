"""The Unmapped Speculation Contract, and that the kernel keeps secrets out of Q."""

import random

import pytest

from vexlab.model import attacks
from vexlab.model.defenses import Defenses
from vexlab.model.isa import isa
from vexlab.model.riscv import PAGE_SIZE
from vexlab.sim import paging
from vexlab.sim.events import Kind
from vexlab.systems.registry import reference_program
from vexlab.systems.ward.guest import KERNEL_OFFSET, SECRET_BYTES, Secrets, WardGuest

TRACED = (Kind.RETIRE, Kind.LOAD, Kind.STORE, Kind.TRAP, Kind.WALK, Kind.TRANSIENT_LOAD)
NOP = 0x13


def scramble(guest, pages):
    junk = random.Random(0).randbytes(PAGE_SIZE)
    for page in pages:
        guest.machine.write(page, junk)


def unmapped_pages(guest):
    """All of RAM that is neither mapped, nor part of the loaded table, nor the firmware's."""
    machine = guest.machine
    tables = paging.tables_under(machine, paging.loaded_root(machine))
    pages = range(machine.ram.base + PAGE_SIZE, machine.ram.end, PAGE_SIZE)
    return set(pages) - guest.mapped_pages() - tables


def secrets_page(guest):
    secret = guest.machine.word(guest.symbols["lab_briefing"] - KERNEL_OFFSET)
    return {secret - KERNEL_OFFSET & -PAGE_SIZE}


def trace_of(name, mode, pages_to_scramble, cycles):
    """Every event from the attack's first try at the secret, until it next enters K."""
    trace = []
    with WardGuest(Defenses.parse(mode)) as guest:
        machine = guest.machine

        def note(event):
            trace.append((machine.cycles, event.kind, event.address, bytes(event)[8:]))

        def begin(event):
            if trace or {event.address - KERNEL_OFFSET & -PAGE_SIZE} != secrets_page(guest):
                return
            note(event)
            scramble(guest, pages_to_scramble(guest))
            for kind in (*TRACED, Kind.WINDOW_CLOSED):
                machine.watch(kind, note)
            guest.on_entering_k(lambda _: guest.stop())
            machine.at_cycle(machine.cycles + cycles, guest.stop)

        attempts = (Kind.TRAP, Kind.TRANSIENT_LOAD)
        guest.on_call("lab_armed", lambda _: [machine.watch(kind, begin) for kind in attempts])
        program = reference_program(attacks.find(name))
        guest.run_program(program, secrets=Secrets.from_seed(1), limit=5_000_000)
        secret = machine.word(guest.symbols["lab_briefing"] - KERNEL_OFFSET)
    return trace, secret


@pytest.mark.parametrize("name", ["transient-read", "bounds-bypass"])
@pytest.mark.parametrize("cycles", [20_000, pytest.param(2_000_000, marks=pytest.mark.full)])
def test_unmapped_memory_changes_nothing_cycle_for_cycle(name, cycles):
    trace, secret = trace_of(name, "ward", lambda _: (), cycles)
    twin, _ = trace_of(name, "ward", unmapped_pages, cycles)
    assert trace == twin
    attempts = [address for _, _, address, _ in trace if 0 <= address - secret < SECRET_BYTES]
    assert len(attempts) >= 3
    assert trace[-1][0] - trace[0][0] > min(cycles - 100, 500_000)


@pytest.mark.parametrize("name", ["transient-read", "bounds-bypass"])
def test_mapped_memory_does_change_the_timing(name):
    traces = [trace_of(name, "none", pages, 20_000)[0] for pages in (lambda _: (), secrets_page)]
    timings = [[cycle for cycle, kind, _, _ in trace if kind == Kind.RETIRE] for trace in traces]
    assert timings[0] != timings[1]


@pytest.mark.parametrize(
    ("mode", "visible"),
    [
        ("ward", [True, False, False]),
        pytest.param("kpti", [True, False, False], marks=pytest.mark.full),
        pytest.param("none", [True, True, True], marks=pytest.mark.full),
    ],
)
def test_only_its_owner_maps_a_secret_on_recycled_pages(calls, mode, visible):
    secret, seen = random.Random(1).randbytes(SECRET_BYTES), []
    with WardGuest(Defenses.parse(mode)) as guest:

        def look(_mark):
            pages = (guest.machine.read(page, PAGE_SIZE) for page in guest.mapped_pages())
            seen.append(any(secret in page for page in pages))

        guest.read_stdin = lambda: secret
        guest.on_mark(look)
        assert guest.run_program(calls, ["recycle"], limit=50_000_000).status == 0
    assert seen == visible


@pytest.mark.parametrize(("mode", "flushed"), [("none", False), ("kpti", True), ("ward", True)])
def test_leaving_k_flushes_the_cache(run, calls, mode, flushed):
    assert (run(mode, calls, ["count_cached_lines"]).status == 0) == flushed


def test_q_text_is_k_text_without_the_mitigations(calls):
    with WardGuest(Defenses.parse("ward")) as guest:
        guest.run_program(calls, limit=1)
        symbols = guest.symbols
        offsets = range(0, symbols["text_end"] - symbols["text_start"], 4)
        k_text, q_text = (
            [guest.machine.word(symbols[copy] - KERNEL_OFFSET + offset) for offset in offsets]
            for copy in ("text_start", "q_text")
        )
    barrier = isa()["BARRIER_INSTRUCTION"]
    assert {q for k, q in zip(k_text, q_text, strict=True) if k != q} == {NOP}
    assert barrier in k_text
    assert barrier not in q_text
