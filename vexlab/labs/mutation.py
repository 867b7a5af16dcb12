"""Makes small wrong versions of a solution in C or Scala, each with one change in a marked region.

It works on tokens and brackets, since no parser copes with both Linux's macros and SpinalHDL. So a
few of its changes do not compile, and those prove nothing either way.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from vexlab.labs.starters import REGION

_COMMENT_OR_STRING = re.compile(r'//.*|/\*[\s\S]*?\*/|"(?:[^"\\\n]|\\.)*"')
_TOKEN = re.compile(r"\w+|->|&&|\|\||===|=/=|<<|>>|[-+|&^:<>=!]=|=>|\S|\n")
_FUNCTION = re.compile(
    r"^(?=\w)[^\n;=]*?(\w+)\(([^;{]*)\)\s*\{(?:[^\n]*\} *$|.*?^\})", re.MULTILINE | re.DOTALL
)
# A statement that is there for its effect: neither a declaration, nor a jump, nor a header.
_C_STATEMENT = re.compile(
    r"^[ \t]+(?!(?:return|if|else|for|while|do|switch|case)\b|for_each|[A-Z_]+\(|\w+[ *]+\w)"
    r"(\w[^;]*;)",
    re.MULTILINE,
)
_SCALA_STATEMENT = re.compile(
    r"^ *(?:case .*=> )?(?!(?:va[lr]|if|when|case|override)\b)(\w.*(?:When |:=|\.\w+\().*?) *$",
    re.MULTILINE,
)
# A constant that is shortened by one where it is a call's argument.
_SIZE = re.compile(r"_(COUNT|SLOTS|BYTES|BIT)$")
_OPENING, _CLOSING = "([{", ")]}"
_BETWEEN_OPERANDS = {"&&", "||", ",", ";", "=", ":=", "=>", "?", ":", "return"}
_WIDER = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
_ONE_SIDED = {"==": ("<=", ">="), "!=": ("<", ">")}
_OPPOSITE = {"true": "false", "false": "true", "True": "False", "False": "True"}
# What a condition can be replaced with, by the word before it.
_CONSTANTS = {
    "if": ["true", "false"],
    "when": ["True", "False"],
    "setWhen": ["True"],
    "clearWhen": ["True"],
}


@dataclass(frozen=True)
class Mutant:
    # Its function or region, and then the changed line or the statement that is gone.
    name: str
    text: str


class _Edit(NamedTuple):
    start: int
    end: int
    new: str
    is_removal: bool = False


class _Source:
    """A file, with its comments and strings blanked so that no change lands in one."""

    def __init__(self, text: str, is_scala: bool) -> None:
        self.is_scala = is_scala
        self.code = _COMMENT_OR_STRING.sub(lambda found: re.sub(r".", " ", found[0]), text)
        self.regions = list(REGION.finditer(text))
        self.functions = [] if is_scala else list(_FUNCTION.finditer(self.code))
        # A line's end closes a statement in Scala, and means nothing in C.
        self.tokens = [t for t in _TOKEN.finditer(self.code) if is_scala or t[0] != "\n"]

    def scope_of(self, place: int) -> str | None:
        """Names the function or else the region that holds a place, if it is in a region."""
        region = next((one for one in self.regions if one.start() <= place < one.end()), None)
        function = next((one for one in self.functions if one.start() <= place < one.end()), None)
        return region and str((function or region)[1])

    def is_statement(self, place: int) -> bool:
        """Tells whether a place is in code that runs, and not in a C declaration."""
        return self.is_scala or any(one.end(2) < place < one.end() for one in self.functions)

    def is_spaced(self, token: re.Match[str]) -> bool:
        """Tells a binary operator from a unary one that is spelt alike."""
        return self.code[token.start() - 1] == " " and self.code[token.end()].isspace()

    def reach(self, index: int, step: int, stops: Iterable[str] = _BETWEEN_OPERANDS) -> int:
        """Finds the last token of the operand that lies beside token `index`, in one direction."""
        deeper, shallower = (_OPENING, _CLOSING) if step > 0 else (_CLOSING, _OPENING)
        depth, ends = 0, {*stops, "\n", "{", "}"}
        while 0 <= index + step < len(self.tokens):
            word = self.tokens[index + step][0]
            if depth == 0 and (word in shallower or word in ends):
                break
            depth += (word in deeper) - (word in shallower)
            index += step
        return index


def _dropped_statements(source: _Source) -> Iterator[_Edit]:
    pattern, nothing = (_SCALA_STATEMENT, "()") if source.is_scala else (_C_STATEMENT, ";")
    for found in pattern.finditer(source.code):
        is_whole = all(found[1].count(pair[0]) == found[1].count(pair[1]) for pair in ("()", "{}"))
        before = source.code[: found.start()].rstrip()
        if is_whole and (source.is_scala or before.endswith((";", "{", "}", ")", "else"))):
            yield _Edit(*found.span(1), nothing, is_removal=True)


def _changed_conditions(source: _Source) -> Iterator[_Edit]:
    tokens = source.tokens
    for index, token in enumerate(tokens):
        word = token[0]
        if word in _CONSTANTS and tokens[index + 1][0] == "(":
            end = tokens[source.reach(index + 1, 1, stops=())].end()
            yield from (_Edit(tokens[index + 1].end(), end, new) for new in _CONSTANTS[word])
        elif word in ("&&", "||") or (word in "&|" and source.is_spaced(token)):
            first, last = (tokens[source.reach(index, step)] for step in (-1, 1))
            yield _Edit(first.start(), tokens[index + 1].start(), "")
            yield _Edit(tokens[index - 1].end(), last.end(), "")
        elif word in _OPPOSITE:
            yield _Edit(*token.span(), _OPPOSITE[word])


def _moved_bounds(source: _Source) -> Iterator[_Edit]:
    tokens = source.tokens
    for index, token in enumerate(tokens):
        word = token[0]
        if word in _WIDER and source.is_spaced(token):
            # Swapping < and <= moves the bound one way, and the sum moves it the other.
            end = tokens[source.reach(index, 1)].end()
            yield _Edit(*token.span(), _WIDER[word])
            yield _Edit(end, end, " - 1" if word in ("<", ">=") else " + 1")
        elif word in _ONE_SIDED and not source.is_scala:
            yield from (_Edit(*token.span(), new) for new in _ONE_SIDED[word])
        elif word.isdigit():
            yield _Edit(*token.span(), str(int(word) + 1))
        elif _SIZE.search(word) and tokens[index - 1][0] in ",." and tokens[index + 1][0] in ",)":
            yield _Edit(token.end(), token.end(), " - 1")


def _wrong_parameters(source: _Source) -> Iterator[_Edit]:
    """Uses `current` for a task, and one parameter for another of the same type."""
    for function in source.functions:
        types = dict(found[::-1] for found in re.findall(r"(\w[\w *]*[ *])(\w+)", function[2]))
        for name, own in types.items():
            others = [other for other in types if types[other] == own and other != name]
            others += ["current"] if own == "struct task_struct *" else []
            use = re.compile(rf"(?<![\w.>]){name}\b")
            for found in use.finditer(source.code, function.end(2), function.end()):
                yield from (_Edit(*found.span(), other) for other in others)


def _confusions(source: _Source, pairs: Sequence[Sequence[str]]) -> Iterator[_Edit]:
    for old, new in pairs:
        yield from (_Edit(*found.span(), new) for found in re.finditer(re.escape(old), source.code))


def _name(source: _Source, edit: _Edit) -> str:
    code = source.code
    if edit.is_removal:
        change = f"no {code[edit.start : edit.end]}"
    else:
        line_start, line_end = code.rfind("\n", 0, edit.start) + 1, code.find("\n", edit.end)
        change = code[line_start : edit.start] + edit.new + code[edit.end : line_end]
    return f"{source.scope_of(edit.start)}: {' '.join(change.split()).rstrip(' {;')}"


def mutants_of(text: str, suffix: str, confusable: Sequence[Sequence[str]] = ()) -> list[Mutant]:
    """Lists a solution's mutants, in the order of their places. `suffix` is that of its file."""
    source = _Source(text, is_scala=suffix == ".scala")
    makers = (_dropped_statements, _changed_conditions, _moved_bounds, _wrong_parameters)
    edits = {edit for make in makers for edit in make(source) if source.is_statement(edit.start)}
    edits.update(_confusions(source, confusable))

    # Two edits may give the same file.
    inside = sorted(edit for edit in edits if source.scope_of(edit.start))
    by_text = {text[: edit.start] + edit.new + text[edit.end :]: edit for edit in inside}
    mutants, seen = [], Counter[str]()
    for changed, edit in by_text.items():
        name = _name(source, edit)
        seen[name] += 1
        mutants.append(Mutant(name if seen[name] == 1 else f"{name} ({seen[name]})", changed))
    return mutants
