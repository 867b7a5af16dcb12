"""The manual's pages of figures are generated. This notices when they are stale or edited."""

import json

from vexlab.base.paths import SOURCES
from vexlab.bench import comparison, guessing
from vexlab.systems import matrix

DOCS = SOURCES / "docs"


def promised_cells():
    return [
        {
            "attack": case.attack.name,
            "defenses": case.defenses.enabled,
            "outcome": case.expected[0],
            "seed": 1,
        }
        for case in matrix.matchups()
        if case.attack.target != "zephyr"
    ]


def recorded():
    return json.loads((DOCS / comparison.RECORD).read_text())


def compare(cli, folder, bench):
    (folder / "matrix.json").write_text(json.dumps(promised_cells()))
    (folder / "bench.json").write_text(json.dumps(bench))
    result = cli("compare", folder / "matrix.json", folder / "bench.json", folder)
    assert result.returncode == 0, result.err


def test_the_pages_have_the_promised_outcomes_and_the_recorded_figures(cli, tmp_path):
    compare(cli, tmp_path, recorded())
    for page in ("comparison.md", "costs.md"):
        assert (tmp_path / page).read_text() == (DOCS / page).read_text()


def test_a_real_verdict_of_the_microcontroller_finds_its_column(cli):
    verdict = json.loads(cli("attack", "mcu-tamper", "--defenses", "ptstore", "--json").out)
    assert "| `mcu-tamper` | stops |  |" in comparison.attack_table(
        [verdict], ["ptstore", "sealpk"]
    )


def test_one_part_is_measured_again_and_the_others_stay(cli, tmp_path):
    (tmp_path / comparison.RECORD).write_text(json.dumps(recorded()))
    area = recorded()["area"]
    area["total"]["luts"] = 123_456
    compare(cli, tmp_path, {"area": area})
    assert "123,456" in (tmp_path / "costs.md").read_text()
    assert json.loads((tmp_path / comparison.RECORD).read_text()) == recorded() | {"area": area}


def test_a_report_with_no_intervals_still_gives_a_page(cli, tmp_path):
    def as_released(part):
        return {k: v for k, v in part.items() if k not in ("against", "mean_against", "layouts")}

    compare(cli, tmp_path, {name: as_released(recorded()[name]) for name in comparison.PARTS})
    assert "in one layout" in (tmp_path / "comparison.md").read_text()


def test_files_that_are_no_measurements_are_refused(cli, tmp_path):
    (tmp_path / "empty.json").write_text("{}")
    result = cli("compare", tmp_path / "empty.json", tmp_path / "empty.json", tmp_path)
    assert (result.returncode, "vexlab matrix --json" in result.err) == (2, True)
    assert [path.name for path in tmp_path.iterdir()] == ["empty.json"]


def test_the_prediction_is_binomial():
    assert guessing.prediction(bits=1, trials=100) == (50, 5)
