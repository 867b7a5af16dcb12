"""The rules of cores/proofs hold of both profiles, and none holds without its check."""

import re
import shutil
from dataclasses import replace

import pytest

from tests.mutation.checks import discover
from vexlab.build import core
from vexlab.proofs import prover, rules

# Each rule, and the marked checks that it must miss.
NEEDS = {
    "loads-and-stores": [
        *("pmp-binds-lower-modes", "pmp-lock-binds-machine", "pmp-read", "pmp-write"),
        "mprv-lowers-data-privilege",
    ],
    "fetches": ["pmp-execute"],
    "refusals-fault": ["access-obeys-pmp"],
    "locks": ["pmp-write-needs-read", "pmp-lock-config", "pmp-lock-address", "pmp-lock-tor-base"],
    "table-accesses": ["table-access-needs-secure"],
    "table-access-modes": ["table-access-not-in-user-mode"],
    "walks": ["walker-needs-secure"],
    "refused-walks-stop": ["walker-obeys-pmp"],
    "keyed-accesses": ["key-read", "key-write", "key-access-within-rows"],
    "domains": ["closed-domain-write", "private-domain-read"],
    "key-instructions": ["key-exists", "key-rows-not-in-user-mode", "key-instruction-within-rows"],
    "rights-stay": ["key-write-is-precise"],
    "seals": ["sealed-key-needs-range", "sealed-range-start", "sealed-range-end"],
    "new-thread-empties-cam": ["new-thread-empties-cam"],
    "flushes": ["sfence-not-in-user-mode", "tvm-traps-sfence"],
}
# For the rules that no marked check stands behind: a file, its text, and a fault in its place.
BAD_RANGE = ("PmpPlugin", "when(mode === Tor && inRange", "when(mode === Tor && (inRange ^ FAULT)")
FAULTS = {
    "masks": ("PmpPlugin", "=== Napot) ?", "=== Napot && !FAULT) ?"),
    **dict.fromkeys(["data-entry", "fetch-entry", "walker-entry"], BAD_RANGE),
    "key-refusals-fault": (
        "KeyPlugin",
        "fault setWhen (refused)",
        "fault setWhen (refused && !FAULT)",
    ),
    "unknown-keys": (
        "KeyLookupPlugin",
        "port.pageFault setWhen (",
        "port.pageFault setWhen (!FAULT && ",
    ),
    **dict.fromkeys(
        ["only-key-instructions", "ordinary-instructions", "accesses-run"],
        ("KeySealPlugin", "when(changesRights &&", "when((changesRights || FAULT) &&"),
    ),
    "unchecked-walks": (
        "SecureRegionPlugin",
        "setWhen (isSecure(decision))",
        "setWhen (isSecure(decision) && !FAULT)",
    ),
    "other-system-instructions": (
        "PrivilegeRulesPlugin",
        "supervisor && tsr",
        "supervisor && (tsr || FAULT)",
    ),
}
BREAKAGES = [
    *((rule, check) for rule, checks in NEEDS.items() for check in checks),
    *FAULTS.items(),
]
NUMBERS = {cause: n for n, cause in enumerate(dict.fromkeys(c for _rule, c in BREAKAGES), start=1)}

SWITCH = """package vexlab
import spinal.core._
object Broken {
  lazy val number = Component.current.rework(in(UInt(8 bits)).setName("broken"))
  def is(one: Int): Bool = number === one
}
"""


def breakable_core(folder, profile):
    """One core with every breakage in it. Its input `broken` chooses which is on."""
    copy = shutil.copytree(core.CORES, folder / "cores")
    (copy / "src/Broken.scala").write_text(SWITCH)
    for check in discover(core.CORES / "src"):
        if check.name in NUMBERS:
            copied = replace(check, path=copy / "src" / check.path.name)
            guarded = f"when(!Broken.is({NUMBERS[check.name]})) {{ {check.statement} }}"
            copied.path.write_text(copied.replaced(guarded))
    for fault in dict.fromkeys(FAULTS.values()):
        name, old, new = fault
        file = copy / f"src/{name}.scala"
        assert file.read_text().count(old) == 1
        switched = new.replace("FAULT", f"Broken.is({NUMBERS[fault]})")
        file.write_text(file.read_text().replace(old, switched))
    return core.verilog(cores=copy, profile=profile)


@pytest.mark.parametrize("profile", ["linux", "mcu"])
def test_every_rule_is_proved(profile):
    assert prover.faults(core.reference(profile), rules.for_profile(profile)) == {}


def test_a_split_proof_leaves_out_no_value():
    parts = [re.findall(r"\[(\d):0\] \d'd(\d+)", part)[0] for part in rules.find("seals").parts]
    for value in range(16):
        assert sum(value % (2 << int(top)) == int(wanted) for top, wanted in parts) == 1


def test_every_rule_has_a_breakage():
    assert {rule for rule, _cause in BREAKAGES} == {rule.name for rule in rules.ALL}


@pytest.mark.full
@pytest.mark.parametrize("profile", ["linux", "mcu"])
def test_each_proof_fails_without_its_check(profile, tmp_path):
    tried = [(rules.find(name), cause) for name, cause in BREAKAGES]
    tried = [(rule, cause) for rule, cause in tried if rule in rules.for_profile(profile)]
    proofs = [(rule, f"-set broken {NUMBERS[cause]}") for rule, cause in tried]
    # The switches alone break nothing.
    control = (rules.find("loads-and-stores"), "-set broken 0")
    unbroken, *found = prover.counterexamples(breakable_core(tmp_path, profile), [control, *proofs])
    assert unbroken is None
    assert [cause for (_rule, cause), seen in zip(tried, found, strict=True) if seen is None] == []

    told = {cause: rule.in_words(seen) for (rule, cause), seen in zip(tried, found, strict=True)}
    assert "In U-mode, the core wrongly allows" in told["table-access-not-in-user-mode"]
    assert "wrongly allows" in told["pmp-write"]
    assert "CAM entry" in told["sealed-range-end"]
