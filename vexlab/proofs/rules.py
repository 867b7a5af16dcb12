"""Lists the rules of cores/proofs, each with the way in which its counterexamples are told."""

from dataclasses import dataclass

from vexlab.base.errors import unknown_name
from vexlab.proofs import words
from vexlab.proofs.words import Story


@dataclass(frozen=True)
class Rule:
    name: str
    statement: str
    story: Story = words.NO_STORY
    needs_mmu: bool = False
    # How many cycles the proof runs for. An instruction takes three to reach the memory stage.
    cycles: int = 3
    # Parts of the names of signals that this rule is about, and that other proofs leave free.
    follows: tuple[str, ...] = ()
    # A wire and its width. The proof is made apart for each place of its lowest set bit.
    split_by: tuple[str, int] | None = None

    @property
    def parts(self) -> list[str]:
        """Gives options of Yosys's `sat` that between them leave out no input."""
        if self.split_by is None:
            return [""]
        wire, width = self.split_by
        values = [*((bit, 1 << bit) for bit in range(width)), (width - 1, 0)]
        return [
            f"-set-at {self.cycles} {wire}[{top}:0] {top + 1}'d{value}" for top, value in values
        ]

    @property
    def wire(self) -> str:
        return f"rule_{self.name.replace('-', '_')}"

    @property
    def witnesses(self) -> tuple[str, ...]:
        return self.story.witnesses

    def in_words(self, seen: words.Seen) -> str:
        return f"{self.story.tell(seen)} The rule: {self.statement}.".strip()


def _finds_the_entry(port: str) -> Rule:
    return Rule(
        *(f"{port}-entry", "the lowest PMP entry that matches decides", words.entry(port)),
        needs_mmu=port == "walker",
        cycles=1,
        follows=("_decision_",),
    )


ALL = (
    Rule(
        "masks",
        "an entry's block has the size that its address register gives",
        cycles=2,
        follows=("compared",),
    ),
    *map(_finds_the_entry, ("data", "fetch", "walker")),
    Rule(
        "loads-and-stores",
        "an ordinary load needs R and a store needs W, unless it is M-mode's and the entry is "
        "not locked",
        words.access("data"),
    ),
    Rule(
        "fetches",
        "a fetch needs X, unless it is M-mode's and the entry is not locked",
        words.access("fetch"),
    ),
    Rule("refusals-fault", "an access that PMP refuses goes no further", cycles=1),
    Rule(
        "locks",
        "a locked entry never changes, and no entry gets W without R",
        cycles=2,
        follows=("entries_",),
    ),
    Rule(
        "table-accesses",
        "lw.pt and sw.pt are allowed exactly where the entry has S",
        words.access("data"),
    ),
    Rule(
        "table-access-modes",
        "lw.pt and sw.pt are illegal in U-mode, and no other load or store is ever illegal",
        words.INSTRUCTION,
    ),
    Rule("accesses-run", "only lw.pt and sw.pt in U-mode may be illegal", words.INSTRUCTION),
    Rule(
        "unchecked-walks",
        "the walker may read an entry with S, and one with R while satp's check is off",
        words.WALK,
        needs_mmu=True,
    ),
    Rule(
        "walks",
        "the walker may read an entry with S, and one with R while satp's check is off",
        words.WALK,
        needs_mmu=True,
    ),
    Rule("refused-walks-stop", "a refused read never reaches the bus", needs_mmu=True, cycles=1),
    Rule("keyed-accesses", "a key refuses exactly what its rights and skeyrows forbid"),
    Rule("key-refusals-fault", "an access that a key refuses goes no further", cycles=1),
    Rule("unknown-keys", "a marked page with no key cannot be used", needs_mmu=True, cycles=1),
    Rule("domains", "a closed domain refuses stores, and loads if it is private", needs_mmu=True),
    Rule(
        "key-instructions",
        "unless U-mode writes a sealed key, a key instruction is illegal only for a key that does "
        "not exist, or in U-mode for another's row or an instruction of the kernel's",
        words.KEY_INSTRUCTION,
    ),
    Rule(
        "only-key-instructions",
        "keys and seals make no other instruction illegal",
        words.INSTRUCTION,
    ),
    Rule(
        "rights-stay",
        "a key's rights change only by a write of them that retires",
        cycles=4,
        follows=("rightsFile",),
    ),
    Rule(
        "seals",
        "U-mode may write a sealed key exactly when a valid entry has that key and holds the pc",
        words.SEAL,
        # With all four entries at once, the solver cannot finish on some right answers.
        split_by=("spec_has_key", 4),
    ),
    Rule(
        "new-thread-empties-cam",
        "a write of skeyrows empties the CAM",
        cycles=2,
        follows=("cam_valid",),
    ),
    Rule(
        "ordinary-instructions",
        "arithmetic, jumps and branches are legal in every mode",
        words.INSTRUCTION,
    ),
    Rule(
        "flushes",
        "sfence.vma is illegal in U-mode, and in S-mode while TVM is set, and nowhere else",
        words.FLUSH,
        needs_mmu=True,
    ),
    Rule(
        "other-system-instructions",
        "the rule for sfence.vma refuses no ecall, ebreak, sret, wfi or CSR instruction",
        words.FLUSH,
        needs_mmu=True,
    ),
)


def for_profile(profile: str) -> list[Rule]:
    return [rule for rule in ALL if profile == "linux" or not rule.needs_mmu]


def find(name: str) -> Rule:
    by_name = {rule.name: rule for rule in ALL}
    if name not in by_name:
        raise unknown_name("rule of the core", name, by_name)
    return by_name[name]
