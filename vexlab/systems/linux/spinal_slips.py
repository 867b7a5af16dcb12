"""The slips that people make when they are new to SpinalHDL, and how to tell each."""

import re
from dataclasses import dataclass

_COMMENTS_AND_STRINGS = re.compile(r'//.*|/\*(?s:.*?)\*/|"(?:\\.|[^"\\])*"')


@dataclass(frozen=True)
class _Slip:
    name: str
    # A pattern for what Scala or SpinalHDL said.
    says: str
    explain: str


# A comparison elsewhere on its line is not to blame for this one.
_LITERAL_FOR_BOOL = r"found +: Boolean\((true|false)\)\n\s*required: [\w.]*Bool\b"
_BOOLEAN_FOR_BOOL = (
    r"found +: Boolean(?!\().*\n\s*required: [\w.]*Bool\b|cannot be applied to \(Boolean"
)
_BOOL_FOR_BOOLEAN = r"found +: [\w.]*Bool\b.*\n\s*required: Boolean"
# Scala quotes the line after its complaint.
_EQUALS = r".*([^=]==[^=]|!=)"
_SCALAS_EQUALS = (
    "Scala's `==` and `!=` compare two objects while the core is generated. To compare the values "
    "of two signals in the hardware, use `===` and `=/=`."
)
_SLIPS = (
    _Slip(
        "scala-equality", rf"({_BOOLEAN_FOR_BOOL}|{_BOOL_FOR_BOOLEAN}).*\n{_EQUALS}", _SCALAS_EQUALS
    ),
    _Slip(
        "scala-boolean",
        rf"{_LITERAL_FOR_BOOL}|({_BOOLEAN_FOR_BOOL}).*\n(?!{_EQUALS})",
        "A Scala Boolean stands where the hardware needs a Bool. Write `True` and `False` with "
        "capitals. For something that is known while the core is generated, use `if` and not "
        "`when`, or make a signal of it with `Bool(...)`.",
    ),
    _Slip(
        "if-on-a-signal",
        rf"{_BOOL_FOR_BOOLEAN}.*\n(?!{_EQUALS})",
        "A signal stands where Scala needs a Boolean. `if` chooses while the core is generated. To "
        "choose in the hardware, use `when(...) { }` and `otherwise { }`. In `a && b`, a Boolean "
        "`a` has the same effect: write `Bool(a)`.",
    ),
    _Slip(
        "scala-assignment",
        r"reassignment to val|value \w+_= is not a member",
        "`=` gives a Scala name to something. To drive a signal, use `:=`.",
    ),
    _Slip(
        "else-after-when",
        r"error: .*('else' found|illegal start of).*\n.*\belse\b",
        "After `when(...) { }`, write `.elsewhen(...) { }` or `otherwise { }` on the same line as "
        "the brace. `else` belongs to Scala's `if`.",
    ),
    _Slip(
        "other-operator",
        r"value (!==|=!=|<>|=\\=) is not a member",
        "SpinalHDL writes 'not equal' as `=/=`.",
    ),
    _Slip(
        "bits-or-number",
        r"found +: [\w.]*(Bits|UInt|SInt|Bool)\b.*\n\s*required: [\w.]*(Bits|UInt|SInt|Bool)\b"
        r"|cannot be applied to \([\w.]*(Bits|UInt|SInt)\)"
        r"|value [-+<>=]+ is not a member of [\w.]*Bits|required: String\n.*\+",
        "Bits, UInt and Bool are different types, and only a UInt is a number. Convert with "
        "`.asUInt`, `.asBits` or `.asBool`. `x(3)` takes one bit as a Bool.",
    ),
    _Slip(
        "widths",
        r"WIDTH MISMATCH|Static bits extraction .* is outside|OUT OF RANGE CONSTANT",
        "SpinalHDL never cuts or widens a value by itself. Take the bits that you mean with "
        "`x(high downto low)`, or use `.resized`.",
    ),
    _Slip(
        "latch",
        r"LATCH DETECTED|NO DRIVER ON|UNASSIGNED REGISTER",
        "A signal has no value in some case. Give it a default where you declare it, as in "
        "`val refuse = False`, and then change it inside `when`.",
    ),
    _Slip(
        "assignment-overlap",
        r"ASSIGNMENT OVERLAP",
        "A second `:=` outside any `when` would make the first one useless. Put it inside a "
        "`when`, or use `setWhen` or `clearWhen`.",
    ),
    _Slip(
        "loop-of-wires",
        r"COMBINATORIAL LOOP",
        "A wire depends on itself, as in `x := x && y`. A signal has only its final value, so "
        "there is no earlier one to read. Write `x clearWhen (!y)` or `when(!y) { x := False }`.",
    ),
)
# This compiles, and is false in every cycle.
_EQUALS_ON_A_SIGNAL = re.compile(
    r"\b(?:input|output|insert)\(\w+\)(?:\([^()]*\))? *[=!]=(?!=)"
    r"|(?<!=)[=!]= *(?:True|False|[BUSM][(\"])"
)


def _emptied(text: re.Match[str]) -> str:
    return '""' * text[0].startswith('"') + "\n" * text[0].count("\n")


def found_in(work: str, trouble: str) -> dict[str, str]:
    """Explains each slip that the errors in `trouble`, or the code itself, shows."""
    found = {slip.name: slip.explain for slip in _SLIPS if re.search(slip.says, trouble)}
    code = _COMMENTS_AND_STRINGS.sub(_emptied, work)
    if slip := _EQUALS_ON_A_SIGNAL.search(code):
        line = code.count("\n", 0, slip.start()) + 1
        found["scala-equality"] = f"See line {line}. {_SCALAS_EQUALS}"
    return found
