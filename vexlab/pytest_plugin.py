"""The fixtures for exploit checks. pytest loads them wherever vexlab is installed.

docs/python.md describes them. The API is imported on first use, so other tests do not wait for it.
"""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from vexlab.api import ProgramGuest, Verdict

# A test that loops over many attacks has most likely failed on one of its last.
SHOWN_VERDICTS = 3

_VERDICTS = pytest.StashKey[list["Verdict"]]()


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "defenses(list): the defenses of the `guest` fixture")
    config.stash[_VERDICTS] = []


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    item.config.stash[_VERDICTS].clear()


def _verdicts_of(item: pytest.Item) -> list[Verdict]:
    """Finds the verdicts that a test got from `run_attack`, itself or through a wider fixture."""
    if "run_attack" not in getattr(item, "fixturenames", ()):
        return []
    from vexlab.api import Verdict

    given = [
        value for value in getattr(item, "funcargs", {}).values() if isinstance(value, Verdict)
    ]
    return list({id(one): one for one in (*given, *item.config.stash[_VERDICTS])}.values())


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item,
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    """Adds the explanation of each verdict to the report of a failed test."""
    report = yield
    add_section = getattr(report.longrepr, "addsection", None)
    if report.failed and add_section and (verdicts := _verdicts_of(item)):
        from vexlab.api import explain

        for verdict in verdicts[-SHOWN_VERDICTS:]:
            add_section("vexlab's verdict", explain(verdict))
    return report


@pytest.fixture(scope="session")
def run_attack(pytestconfig: pytest.Config) -> Callable[..., Verdict]:
    """run_attack(name, defenses="none", source=None, seed=1) gives the judge's verdict."""
    from vexlab import api

    def run(*arguments: Any, **options: Any) -> Verdict:
        verdict = api.run_attack(*arguments, **options)
        pytestconfig.stash[_VERDICTS].append(verdict)
        return verdict

    return run


@pytest.fixture
def boot_guest() -> Iterator[Callable[..., ProgramGuest]]:
    """boot_guest(defenses="none", system="linux", seed=1) gives a guest for this test."""
    from vexlab import api

    with ExitStack() as guests:
        yield lambda *arguments, **options: guests.enter_context(api.boot(*arguments, **options))


@pytest.fixture
def guest(request: pytest.FixtureRequest, boot_guest: Callable[..., ProgramGuest]) -> ProgramGuest:
    """A booted Linux, with the defenses of the test's `defenses` mark, or else with none."""
    mark = request.node.get_closest_marker("defenses")
    return boot_guest(mark.args) if mark else boot_guest()
