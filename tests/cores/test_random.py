"""Random accesses give the same traps and memory on the core as on QEMU, and as on the model."""

from collections import Counter
from dataclasses import dataclass

import pytest

from tests.cores.model import TABLE_ACCESSES, Model
from tests.cores.qemu import Qemu
from tests.cores.scenario import Attempt, CsrWrite, Scenario
from vexlab.model.riscv import Cause
from vexlab.sim import bare
from vexlab.sim.directed import monitor
from vexlab.sim.directed.architecture import Access, M, S, U
from vexlab.sim.directed.hart import completed
from vexlab.sim.directed.monitor import Call, Monitor, Trap, Word
from vexlab.sim.events import Kind

SEEDS = range(4)
# Every seed without the transient window and with it.
RUNS = [(seed, False) for seed in SEEDS] + [
    pytest.param(seed, True, marks=[pytest.mark.full] if seed else []) for seed in SEEDS
]
CYCLE_LIMIT = 5_000_000
PAGE_FAULTS = (Cause.FETCH_PAGE_FAULT, Cause.LOAD_PAGE_FAULT, Cause.STORE_PAGE_FAULT)


@dataclass
class Result:
    outcomes: list
    words: dict


def call_for(caller, step):
    if isinstance(step, CsrWrite):
        return caller.call_to(f"csrw {step.name}, a0; sfence.vma", arguments=(step.value, 0, 0))
    if step.kind is Access.FETCH:
        return Call(step.address, step.address, step.mode, step.status)
    arguments = (step.address, step.value, 0)
    return caller.call_to(step.kind.value, step.mode, step.status, arguments, step.paging)


def play(scenario, memory, run_to_exit, transient=False):
    caller = Monitor(memory)
    if transient:
        caller.request(caller.call_to("csrwi 0x7c0, 1"))
    scenario.load_into(memory)
    requests = []
    for step in scenario.steps:
        index = caller.request(call_for(caller, step))
        if isinstance(step, Attempt):
            requests.append(index)

    assert run_to_exit(monitor.program().entry, monitor.symbol("tohost")) == 0
    outcomes = [caller.reply(index).outcome(caller.calls[index]) for index in requests]
    return Result(outcomes, {address: memory.word(address) for address in scenario.words})


def on_core(scenario, machine, transient):
    def run_to_exit(entry, tohost):
        return bare.run_to_exit(machine, entry, tohost, CYCLE_LIMIT)

    windows = []
    machine.watch(Kind.WINDOW_CLOSED, windows.append)
    result = play(scenario, machine, run_to_exit, transient)
    assert bool(windows) == transient
    return result


def on_qemu(scenario, folder):
    with Qemu(folder) as qemu:
        return play(scenario, qemu, qemu.run_to_exit)


def with_amo_faults_as_stores(scenario, qemu, core):
    """QEMU 7.2 runs an AMO as a load and then a store, and reports the load's fault as a load's.

    If PMP refused that load, the page may also have refused the store, which comes first.
    """
    meanings = {
        Cause.LOAD_PAGE_FAULT: [Cause.STORE_PAGE_FAULT],
        Cause.LOAD_ACCESS_FAULT: [Cause.STORE_ACCESS_FAULT, Cause.STORE_PAGE_FAULT],
    }
    outcomes = []
    for attempt, theirs, ours in zip(scenario.attempts, qemu.outcomes, core.outcomes, strict=True):
        candidates = [theirs]
        if attempt.kind is Access.AMO and not completed(theirs) and theirs.cause in meanings:
            candidates = [Trap(cause, theirs.value) for cause in meanings[theirs.cause]]
        outcomes.append(ours if ours in candidates else candidates[0])
    return Result(outcomes, qemu.words)


def on_model(scenario):
    model, outcomes = Model(scenario.words), []
    for step in scenario.steps:
        if isinstance(step, CsrWrite):
            model.write_csr(step.name, step.value)
        else:
            outcomes.append(model.attempt(step))
    return Result(outcomes, model.words)


def assert_same(scenario, actual, expected):
    rows = enumerate(zip(scenario.attempts, actual.outcomes, expected.outcomes, strict=True))
    differences = [
        f"access {number}, {attempt}: expected {wanted!r}, got {got!r}"
        for number, (attempt, got, wanted) in rows
        if got != wanted
    ]
    differences += [
        f"memory at {address:#x}: expected {Word(wanted)!r}, got {Word(actual.words[address])!r}"
        for address, wanted in expected.words.items()
        if actual.words[address] != wanted
    ]
    assert not differences, "\n".join([f"{len(differences)} differences:", *differences[:10]])


@pytest.mark.parametrize(("seed", "transient"), RUNS)
def test_core_agrees_with_qemu(bare_machine, tmp_path, seed, transient):
    scenario = Scenario(seed, extended=False)
    core, qemu = on_core(scenario, bare_machine, transient), on_qemu(scenario, tmp_path)
    assert_same(scenario, core, with_amo_faults_as_stores(scenario, qemu, core))
    # This settles what QEMU left open, and shows that the model agrees with QEMU too.
    assert_same(scenario, core, on_model(scenario))


@pytest.mark.parametrize(("seed", "transient"), RUNS)
def test_extension_agrees_with_the_model(bare_machine, seed, transient):
    scenario = Scenario(seed, extended=True)
    assert_same(scenario, on_core(scenario, bare_machine, transient), on_model(scenario))


def category(outcome):
    if completed(outcome):
        return "success"
    if outcome.cause == Cause.ILLEGAL_INSTRUCTION:
        return "illegal"
    return "page fault" if outcome.cause in PAGE_FAULTS else "access fault"


@pytest.mark.parametrize("extended", [False, True], ids=["standard", "extended"])
def test_the_mix_has_plenty_of_every_outcome(extended):
    totals, details = Counter(), Counter()
    for seed in SEEDS:
        scenario = Scenario(seed, extended=extended)
        for attempt, outcome in zip(scenario.attempts, on_model(scenario).outcomes, strict=True):
            totals[category(outcome)] += 1
            details[attempt.kind, attempt.mode, category(outcome)] += 1

    assert totals.total() >= 10_000
    for outcome in ("success", "page fault", "access fault"):
        assert totals[outcome] >= totals.total() // 8, totals
        for kind in Access:
            modes = (U, S, M) if kind not in TABLE_ACCESSES else (S, M) if extended else ()
            # M-mode never fetches through the page tables.
            possible = [m for m in modes if (kind, m, outcome) != (Access.FETCH, M, "page fault")]
            assert all(details[kind, mode, outcome] >= 5 for mode in possible), (kind, outcome)
