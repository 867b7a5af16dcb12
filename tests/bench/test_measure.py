import pytest

from vexlab.base.errors import LabError
from vexlab.bench import commands, kernel_cost, measure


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


def test_a_cost_is_remembered_for_the_same_run_alone(system):
    def cost(layout, work, cycles):
        sample = measure.Sample(system("none"), layout)
        return measure.remembered(
            sample, [__name__, work], lambda: measure.Cost(cycles, 0, 0)
        ).cycles

    assert [cost(0, b"a", 1), cost(0, b"a", 2), cost(1, b"a", 3), cost(0, b"b", 4)] == [1, 1, 3, 4]


@pytest.mark.full
@pytest.mark.parametrize("name", commands.definitions())
def test_no_layout_or_shadow_stack_changes_a_commands_output(system, name):
    runs = [(0, None), (1, None), (1, "plain"), (2, "key"), (0, "mprotect")]
    sealpk = system("sealpk")
    outputs = {commands.run(measure.Sample(sealpk, n), name, f, 20).result.stdout for n, f in runs}
    assert len(outputs) == 1
    assert outputs != {b""}
