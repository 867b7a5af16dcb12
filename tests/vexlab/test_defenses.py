import pytest

from vexlab.base.errors import LabError
from vexlab.model.defenses import Defenses

LADDER = ("secure-region", "walker-check", "tokens", "zero-check", "hide-tables")


@pytest.mark.parametrize("rung", range(len(LADDER)))
def test_a_rung_pulls_in_those_before_it(rung):
    defenses = Defenses.parse(LADDER[rung])
    assert defenses.enabled == LADDER[: rung + 1]
    assert str(defenses) == LADDER[rung]


@pytest.mark.parametrize(
    "text", ["ptstore", "PTStore", " tokens , hide-tables,", "ptstore,ptstore"]
)
def test_spellings_of_the_whole_paper(text):
    assert Defenses.parse(text).enabled == LADDER


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("none,tokens", "contradictory"),
        ("secure_region", "Did you mean secure-region"),
    ],
)
def test_a_bad_list_is_explained(text, message):
    with pytest.raises(LabError, match=message):
        Defenses.parse(text)


def test_sealpk_names_the_whole_paper_and_boots_the_same_kernel_as_lazy_free():
    defenses = Defenses.parse("sealpk")
    assert (defenses.host_options, defenses.shadow_stack) == (["domain", "pages", "rights"], "key")
    assert defenses.kernel_parameter == Defenses.parse("lazy-free").kernel_parameter


def test_two_shadow_stacks_are_refused():
    with pytest.raises(LabError, match="one shadow stack"):
        Defenses.parse("sealpk,shadow-stack-plain")


def test_xmp_cred_needs_something_to_guard_the_tables():
    assert Defenses.parse("xmp-cred").enabled == ("xmp-pt", "xmp-cred")
    assert Defenses.parse("xmp-cred,secure-region").enabled == ("secure-region", "xmp-cred")
    assert Defenses.parse(str(Defenses.parse("xmp"))).enabled == ("xmp-pt", "xmp-cred", "xmp-user")


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("ptstore,ptrand", "where page tables live"),
        ("tokens,xmp", "where page tables live"),
        ("ptrand,xmp-cred", "xmp-cred turns on xmp-pt"),
        ("ptrand,ptrand-weak", "the same secret"),
        ("kpti,ward", "two modes"),
    ],
)
def test_what_cannot_work_together_is_refused(text, reason):
    with pytest.raises(LabError, match=reason):
        Defenses.parse(text)
