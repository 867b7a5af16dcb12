"""docs/comparison.md is generated. This notices when the manifests have moved on from it."""

from vexlab.base.paths import SOURCES
from vexlab.bench import comparison, guessing
from vexlab.systems import matrix

COLUMNS = ["ptstore", "sealpk", "ptrand", "xmp-pt", "xmp-cred", "xmp-user", "kpti", "ward"]


def test_the_page_has_the_outcomes_that_the_manifests_promise():
    cells = [
        {"attack": case.attack.name, "defenses": case.defenses.enabled, "outcome": case.expected[0]}
        for case in matrix.matchups()
    ]
    assert comparison.attack_table(cells, COLUMNS) in (SOURCES / "docs/comparison.md").read_text()


def test_files_that_are_no_measurements_are_refused(cli, tmp_path):
    (tmp_path / "empty.json").write_text("{}")
    result = cli("compare", tmp_path / "empty.json", tmp_path / "empty.json", tmp_path)
    assert (result.returncode, "vexlab matrix --json" in result.err) == (2, True)
    assert [path.name for path in tmp_path.iterdir()] == ["empty.json"]


def test_the_prediction_is_binomial():
    assert guessing.prediction(bits=1, trials=100) == (50, 5)
