import pytest

from tests.web import crowd


@pytest.mark.full
def test_a_server_keeps_up_with_a_class(tmp_path):
    measured = crowd.measure(tmp_path)
    assert measured["checks_ended"] == crowd.CHECKING
    assert measured["p95_ms"]["pages"] <= 300
    assert measured["server_mb"] < 500
