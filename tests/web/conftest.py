import pytest

from tests.web.serving import CLASS, new_class, serving


@pytest.fixture(scope="session")
def classroom(tmp_path_factory):
    """Tests share it, so each takes students of its own."""
    with serving(new_class(tmp_path_factory.mktemp("a class")), *CLASS) as server:
        yield server


@pytest.fixture
def own_server(tmp_path):
    with serving(tmp_path) as server:
        yield server
