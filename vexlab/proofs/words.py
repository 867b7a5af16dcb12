"""Puts the solver's values into sentences. They are those of `spec_` wires in cores/proofs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from vexlab.model.isa import isa
from vexlab.model.riscv import Privilege

Seen = Mapping[str, int]

_CAM_ENTRIES, _CAM_ENTRY_BITS = 4, 71
_ATOMIC, _SFENCE_MASK, _SFENCE = 0x2F, 0xFE00_7FFF, 0x1200_0073


@dataclass(frozen=True)
class Story:
    witnesses: tuple[str, ...]
    tell: Callable[[Seen], str]


def _bits(value: int, lowest: int, count: int) -> int:
    return value >> lowest & (1 << count) - 1


def _mode(number: int) -> str:
    return f"{Privilege(number).name[0]}-mode" if number in list(Privilege) else "some mode"


def _instruction(word: int) -> str:
    own, opcode, funct3 = isa(), word & 0x7F, _bits(word, 12, 3)
    names = {
        **{(0x03, size): name for size, name in enumerate(["lb", "lh", "lw", "", "lbu", "lhu"])},
        **{(0x23, size): name for size, name in enumerate(["sb", "sh", "sw"])},
        (_ATOMIC, 2): {2: "lr.w", 3: "sc.w"}.get(word >> 27, "an AMO"),
        (own["LW_PT_OPCODE"], own["LW_PT_FUNCT3"]): "lw.pt",
        (own["SW_PT_OPCODE"], own["SW_PT_FUNCT3"]): "sw.pt",
        **{
            (own["KEY_OPCODE"], own[f"{name.upper()}_FUNCT3"]): name
            for name in ("rdpkr", "wrpkr", "wrpkri", "rdpkrow", "wrpkrow", "wrsealrow", "wrcam")
        },
    }
    name = "sfence.vma" if word & _SFENCE_MASK == _SFENCE else names.get((opcode, funct3))
    return f"{name} ({word:#010x})" if name else f"the instruction {word:#010x}"


def _verb(is_allowed: int) -> str:
    return "allows" if is_allowed else "refuses"


def _entry(found: int) -> str:
    """Describes the deciding entry, which is {matched, number, config}."""
    if not found >> 12:
        return "No PMP entry matches that address."
    places = {"S": isa()["PMPCFG_SECURE_BIT"], "L": 7, "R": 0, "W": 1, "X": 2}
    has = ",".join(name for name, place in places.items() if found >> place & 1)
    bits = has or "none of S, L, R, W and X"
    return f"PMP entry {_bits(found, 8, 4)} covers that address, and has {bits}."


def entry(port: str) -> Story:
    def tell(seen: Seen) -> str:
        wrong = _entry(seen[f"{port}_entry"])
        return f"For physical address {seen[f'{port}_address']:#x}, the core wrongly says: {wrong}"

    return Story((f"{port}_address", f"{port}_entry"), tell)


def access(port: str) -> Story:
    """Tells of a fetch, or of a load or a store, which are the ports `fetch` and `data`."""
    address, found, allowed = (f"{port}_{name}" for name in ("address", "entry", "allowed"))

    def tell(seen: Seen) -> str:
        mode, what = _mode(seen["mode"]), "a fetch"
        if port == "data":
            what = _instruction(seen["instruction"])
            if seen["data_mode"] != seen["mode"]:
                mode += f", with MPRV set for {_mode(seen['data_mode'])}"
        return (
            f"In {mode}, the core wrongly {_verb(seen[allowed])} {what} at physical address "
            f"{seen[address]:#x}. {_entry(seen[found])}"
        )

    return Story(("mode", "data_mode", "instruction", address, found, allowed), tell)


def _walk(seen: Seen) -> str:
    return (
        f"In {_mode(seen['mode'])}, with satp's check {'on' if seen['check_is_on'] else 'off'}, "
        f"the core wrongly {_verb(seen['walker_allowed'])} the walker's read of physical address "
        f"{seen['walker_address']:#x}. {_entry(seen['walker_entry'])}"
    )


def _legality(seen: Seen, circumstance: str = "") -> str:
    rd, rs1, rs2 = (_bits(seen["instruction"], lowest, 5) for lowest in (7, 15, 20))
    return (
        f"In {_mode(seen['mode'])}{circumstance}, the core wrongly {_verb(seen['runs'])} "
        f"{_instruction(seen['instruction'])} at pc {seen['pc'] & ~3:#x}. "
        f"Its fields rd, rs1 and rs2 are {rd}, {rs1} and {rs2}."
    )


def _flush(seen: Seen) -> str:
    return _legality(seen, f", with TVM {'set' if seen['tvm'] else 'clear'}")


def _key_instruction(seen: Seen) -> str:
    return (
        f"{_legality(seen)} Its key is {seen['key']}, which is "
        f"{'sealed' if seen['is_sealed'] else 'not sealed'}, and skeyrows is {seen['own_rows']}."
    )


def _seal(seen: Seen) -> str:
    said = []
    for number in range(_CAM_ENTRIES):
        entry = _bits(seen["cam"], _CAM_ENTRY_BITS * number, _CAM_ENTRY_BITS)
        if _bits(entry, 60, 10) == seen["key"]:
            said.append(
                f"CAM entry {number} has that key, is {'valid' if entry >> 70 else 'not valid'}, "
                f"and runs from {4 * _bits(entry, 30, 30):#x} to {4 * _bits(entry, 0, 30):#x}."
            )
    return " ".join([_key_instruction(seen), *(said or ["No CAM entry has that key."])])


_SUBJECT = ("mode", "runs", "instruction", "pc")
_KEY = (*_SUBJECT, "key", "is_sealed", "own_rows")
_WALKER = ("walker_allowed", "walker_address", "walker_entry")

NO_STORY = Story((), lambda _seen: "")
WALK = Story(("mode", "check_is_on", *_WALKER), _walk)
INSTRUCTION = Story(_SUBJECT, _legality)
FLUSH = Story((*_SUBJECT, "tvm"), _flush)
KEY_INSTRUCTION = Story(_KEY, _key_instruction)
SEAL = Story((*_KEY, "cam"), _seal)
