"""What kpti and ward cost, and the bounds on that."""

import json

import pytest

from vexlab.bench import suite, ward_cost

STAY_IN_Q = {"getppid", "small-read", "small-write", "mid-read", "mid-write", "mmap", "munmap"}


def test_world_switches_are_counted(monkeypatch):
    monkeypatch.setitem(ward_cost.OPERATIONS, "send-receive", 5)
    switches = [ward_cost.measure("send-receive", mode)[1] for mode in ("none", "kpti", "ward")]
    assert switches == [0, 2, 2]


def test_another_layout_costs_other_cycles_for_the_same_work(monkeypatch):
    monkeypatch.setitem(ward_cost.OPERATIONS, "send-receive", 5)
    first, second = (ward_cost.measure("send-receive", "ward", layout)[0] for layout in (0, 2))
    assert first.cycles != second.cycles
    assert first.instructions == pytest.approx(second.instructions, rel=0.02)


@pytest.mark.full
def test_targets(cli):
    result = cli("bench", "ward", "--json")
    assert result.returncode == 0, result.err
    print(suite.as_text(json.loads(result.out)))
    report = json.loads(result.out)["ward"]
    in_q = {name: row for name, row in report["micro"].items() if row["stays_in_q"]}
    assert set(in_q) == STAY_IN_Q
    assert all(row["overhead_percent"]["ward"] <= 5 for row in in_q.values())
    assert report["mean_percent"]["ward"] < report["mean_percent"]["kpti"] / 2
