"""The side-channel lab: its noise, its rules, and `vexlab lab plot`."""

from xml.etree import ElementTree

import pytest

from tests.labs.work import edited
from vexlab.labs import catalog
from vexlab.labs.checking import check_task
from vexlab.labs.starters import solution

LAB = catalog.find("side-channel").with_every_level()
INCLUDES = "#include <stdio.h>\n#include <unistd.h>\n#include <ward/lab.h>\n"


def test_the_noise_spoils_a_single_try_and_follows_the_seed():
    task = LAB.task("channel")
    once = edited(task, ("#define TRIES 40", "#define TRIES 1"))
    first, again, other = check_task(task, once, seeds=(3, 3, 4)).verdicts
    assert first == again
    assert first["cycles"] != other["cycles"]
    assert (first["outcome"], other["outcome"]) == ("failed", "failed")


@pytest.mark.full
@pytest.mark.parametrize(
    "task", [one for t in LAB.tasks if t.kind == "attack" for one in t.one_of_each_design()]
)
def test_the_solutions_hold_on_other_seeds(task):
    assert check_task(task, solution(task), seeds=range(100, 112)).is_complete


@pytest.mark.parametrize(
    ("name", "body", "said"),
    [
        ("channel", "syscall(SYS_lab_noisy_lookup, 0, 0, 0);", "not allow the call lab_noisy"),
        ("attack", "syscall(SYS_lab_lookup, 0, 0, 0);", "not allow the call lab_lookup"),
        ("attack", "*(volatile char *)0xc0002000;", "faults on a kernel address"),
    ],
)
def test_a_quieter_route_ends_the_run(name, body, said):
    result = check_task(LAB.task(name), f"{INCLUDES}int main(void) {{ {body} return 0; }}")
    assert (result.score, said in result.trouble) == (0, True), result.trouble


@pytest.fixture
def plot(cli, tmp_path):
    cli("lab", "start", "side-channel", tmp_path)

    def run(body, *options):
        (tmp_path / "channel.c").write_text(f"{INCLUDES}int main(void) {{ {body} return 0; }}")
        return cli("lab", "plot", *options, cwd=tmp_path)

    return run


def test_numbers_are_plotted_by_their_labels(plot, tmp_path):
    lines = r"chatter 9\nplot $a$ <b> 7\nPlot $a$ <b>, 7\r\nplot _slow: 5000\nplot $a$ <b> 8\n"
    result = plot(f'fputs("{lines}", stdout);', "--output", "t.svg")
    assert [line.split()[::2] for line in result.out.splitlines()[1:3]] == [["7", "2"], ["8", "1"]]
    assert "_slow: 1 values" in result.out
    texts = set(ElementTree.parse(tmp_path / "t.svg").getroot().itertext())
    assert {"$a$ <b>", "_slow"} <= texts


@pytest.mark.parametrize(
    ("body", "options", "said"),
    [
        ('puts("7");', (), 'Print lines such as "plot cached 7"'),
        ('for (int i = 0; i < 17; i++) printf("plot n%d 1\\n", i);', (), "17 labels"),
        ("oops", (), "does not compile"),
        ("", ("defense",), "Only an attack"),
        ("", ("--output", "channel.c"), "End it in .svg"),
    ],
)
def test_what_cannot_be_plotted(plot, body, options, said):
    result = plot(body, *options)
    assert (result.returncode, said in result.err) == (2, True), result.err
