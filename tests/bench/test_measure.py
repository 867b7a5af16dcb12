import pytest

from vexlab.base.errors import LabError
from vexlab.bench import kernel_cost, measure


def test_an_operations_cost_does_not_depend_on_their_number(system):
    sample = measure.Sample(system("none"))
    few, many = (kernel_cost.micro_cost(sample, "syscall", count) for count in (500, 1000))
    assert few.instructions == pytest.approx(many.instructions, rel=0.1)
    assert 0 < many.user_instructions < many.instructions < many.cycles


def test_a_benchmark_that_fails_gives_no_figure(system):
    sample = measure.Sample(system("none"))
    with pytest.raises(LabError, match="status 127"):
        measure.measure(sample, measure.shell_command("", "no-such-command"), {})


def test_an_unknown_part_is_explained(cli):
    result = cli("bench", "aera")
    assert result.returncode == 2
    assert "Did you mean area?" in result.err
