"""Our targets for waiting, each as a share of what the release takes on the same machine."""

import pytest

from tests.waiting import waits

pytestmark = pytest.mark.full

# The aim, and a bound with room for a machine's noise. The demo misses its aim, since most of its
# time is GCC compiling Linux.
SHARES = {
    "demo": (0.6, 1.0),
    "attack": (0.4, 0.5),
    "core": (0.4, 0.5),
    "first_report": (0.25, 0.32),
    "kernel": (0.4, 0.5),
    "suite": (0.6, 0.75),
}


def test_waiting(released):
    found = {name: wait() for name, wait in waits.WAITS.items()}
    print(found)
    assert [name for name, (_aim, bound) in SHARES.items() if found[name]["share"] > bound] == []
    assert max(found[name]["largest_process_mb"] for name in found if name != "suite") < 500
    if missed := [name for name, (aim, _bound) in SHARES.items() if found[name]["share"] > aim]:
        pytest.xfail(f"These miss their aims: {', '.join(missed)}")
