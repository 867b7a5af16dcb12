"""Decides whose each entry of a download is. Where the signs disagree, it names all candidates."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from vexlab.grading import downloads, vocabulary
from vexlab.grading.downloads import Entry
from vexlab.grading.roster import Roster, Student
from vexlab.grading.sheets import folded, words_of
from vexlab.grading.uploads import Origin

_LONGEST_NAME_WORDS = 6
_DEEPEST_FOLDER = 3
# The number after one of these words is no student's.
_COUNTED = {"lab", "task", "part", "version", "v", "attempt", "try", "hw", "week", "section"}


@dataclass(eq=False)
class Ownership:
    entry: Entry
    sure: list[Student] = field(default_factory=list)
    # It may be theirs, and `remark` says why that is in doubt.
    possible: list[Student] = field(default_factory=list)
    # It has their name, and is someone else's.
    namesakes: list[Student] = field(default_factory=list)
    # The course system would send feedback on it to them.
    addressees: list[Student] = field(default_factory=list)
    is_groups: bool = False
    is_by_name_alone: bool = False
    remark: str = ""

    @property
    def concerned(self) -> list[Student]:
        return [*self.sure, *self.possible]


def _distinct(students: Iterable[Student]) -> list[Student]:
    return list(dict.fromkeys(students))


def _listed(students: Iterable[Student]) -> str:
    return " or ".join(student.label for student in students)


def _by_number(entry: Entry, roster: Roster) -> list[Student]:
    is_canvas = entry.origin is Origin.CANVAS
    return (roster.with_canvas_number if is_canvas else roster.with_participant)(entry.number)


def _by_name(entry: Entry, roster: Roster) -> list[Student]:
    # An older Moodle puts a group's name before its member's.
    member = entry.who.split("-", 1)[-1] if entry.origin is Origin.MOODLE else ""
    return roster.with_name(entry.who) or roster.with_name(member) or roster.with_key(entry.who)


def _agreeing(entry: Entry, roster: Roster) -> list[Student]:
    return [student for student in _by_number(entry, roster) if student in _by_name(entry, roster)]


def _of_a_group(entry: Entry, roster: Roster) -> Ownership | None:
    """The course file and the roster may each say who is in it."""
    in_course, in_roster = roster.in_group(entry.who), roster.in_listed_group(entry.who)
    members = _distinct([*in_course, *in_roster])
    if not members:
        return None
    disputed = [
        student
        for student in members
        if (in_course and student not in in_course)
        or (in_roster and student.listed_group and student not in in_roster)
    ]
    remark = f"the course file and the roster disagree on who is in {entry.who}"
    # Canvas gives a group's work the number of one member. Moodle gives it the group's own.
    numbered = _by_number(entry, roster) if entry.origin is Origin.CANVAS else []
    if roster.is_from_canvas and numbered and set(numbered).isdisjoint(members):
        disputed = [*members, *numbered]
        remark = f"it has a group's name and the number of {_listed(numbered)}, who is not in it"
    sure = [student for student in members if student not in disputed]
    return Ownership(entry, sure, disputed, is_groups=True, remark=remark * bool(disputed))


def _of_a_course_system(entry: Entry, roster: Roster, knows_numbers: bool) -> Ownership:
    """`knows_numbers` says that the roster's numbers are those that this download uses."""
    if len(agreeing := _agreeing(entry, roster)) == 1:
        return Ownership(entry, agreeing)
    if group := _of_a_group(entry, roster):
        return group
    numbered, named = _by_number(entry, roster), _by_name(entry, roster)
    if numbered and named:
        remark = f"it has the name of {_listed(named)} and the number of {_listed(numbered)}"
        return Ownership(entry, possible=_distinct([*numbered, *named]), remark=remark)
    if numbered:
        is_anonymous = folded(entry.who).startswith(vocabulary.PARTICIPANT)
        alike = [s for s in numbered if is_anonymous or s.resembles(entry.who, not knows_numbers)]
        remark = f"it has the number of {_listed(numbered)} and the name '{entry.who}'"
        if len(alike) == 1:
            has_no_name = is_anonymous or alike[0].name == alike[0].id
            return Ownership(entry, alike, remark=remark * (not has_no_name))
        remark += ". If that is a group, list its members in the course file"
        return Ownership(entry, possible=numbered, remark=remark)
    if knows_numbers:
        remark = f"the roster has no one with the number {entry.number}"
        return Ownership(entry, namesakes=named, remark=remark)
    if entry.origin is Origin.MOODLE and roster.is_from_moodle:
        remark = "its number is not in the worksheet, which may be another assignment's export"
        return Ownership(entry, possible=named, remark=remark)
    if len(named) > 1:
        return Ownership(entry, possible=named, remark="several students have that name")
    return Ownership(entry, named, is_by_name_alone=True)


def _mentions(label: str, roster: Roster) -> Iterator[tuple[str, list[Student]]]:
    """Gives each run of the label's words that names someone, unless a longer name holds it."""
    words, covered = words_of(label), set[int]()
    for length in range(min(len(words), _LONGEST_NAME_WORDS), 0, -1):
        for start in range(len(words) - length + 1):
            places, run = set(range(start, start + length)), "".join(words[start : start + length])
            is_counted = run.isdigit() and start > 0 and words[start - 1] in _COUNTED
            found = [*roster.with_key(run), *roster.with_name(run), *roster.in_group(run)]
            if found and not is_counted and not places <= covered:
                # 101_2 may be student 1012, or the second try of 101.
                covered |= set() if run.isdigit() else places
                yield run, _distinct(found)


def _strange_number(entry: Entry, owner: Student, roster: Roster) -> str:
    """Finds a number in a label that is shaped like its owner's ID, and is no one's."""
    for word in words_of(entry.who):
        is_like_an_id = word.isdigit() and owner.id.isdigit() and len(word) == len(owner.id) > 2
        is_date = re.fullmatch(r"20\d\d(\d{4})?", word)
        if is_like_an_id and not is_date and not roster.with_key(word):
            return word
    return ""


def _of_a_plain_entry(entry: Entry, roster: Roster) -> Ownership:
    if not roster.with_key(entry.who) and (group := _of_a_group(entry, roster)):
        return group
    mentions = dict(_mentions(entry.who, roster))
    # A short number is more likely a lab's or a copy's, if anything else names a student.
    telling = {run: found for run, found in mentions.items() if len(run) > 2 or not run.isdigit()}
    mentions = telling or mentions
    everyone = _distinct(student for found in mentions.values() for student in found)
    common = [s for s in everyone if all(s in found for found in mentions.values())] or everyone
    if len({student.seed_name for student in common}) > 1:
        return Ownership(entry, possible=common, remark=f"its name fits {_listed(common)}")
    is_by_name = not any(roster.with_key(run) for run in mentions)
    if common and is_by_name and (number := _strange_number(entry, common[0], roster)):
        return Ownership(entry, possible=common, remark=f"it has their name, and the ID {number}")
    return Ownership(entry, common, is_groups=len(common) > 1)


def _opened(entries: list[Entry], roster: Roster, depth: int) -> Iterator[Entry]:
    folders = [entry for entry in entries if len(entry.uploads[0].path.parts) > 1]
    for entry in entries:
        is_plain_folder = entry.origin is Origin.OWN and len(entry.uploads[0].path.parts) > 1
        found = _of_a_plain_entry(entry, roster) if is_plain_folder else None
        if found and depth < _DEEPEST_FOLDER and not found.sure and not found.possible:
            inner = downloads.inside(entry)
            named = {s for e in inner for s in _of_a_plain_entry(e, roster).sure}
            is_a_download = any(e.origin is not Origin.OWN for e in inner) or len(named) > 1
            is_only_a_wrapper = len(entries) == len(folders) == 1
            if is_a_download or is_only_a_wrapper:
                opened = list(_opened(inner, roster, depth + 1))
                if is_a_download or named or opened != inner:
                    yield from opened
                    continue
        yield entry


def unwrapped(entries: list[Entry], roster: Roster) -> list[Entry]:
    """Opens the folders that hold a class or a section, such as the one that zipping adds."""
    return list(_opened(entries, roster, 0))


def with_listed_groups(roster: Roster, entries: Iterable[Entry]) -> Roster:
    """Makes a group of those whom the roster lists under the name of an entry."""
    names = (entry.who for entry in entries)
    named = {folded(who) for who in names if not roster.in_group(who) and not roster.with_key(who)}
    return Roster(
        replace(student, group=student.group or student.listed_group)
        if folded(student.listed_group) in named
        else student
        for student in roster.students
    )


def _as_plain(entry: Entry) -> Iterator[Entry]:
    """An ID and then a date have the shape of a Canvas name too."""
    for upload in entry.uploads:
        plain = downloads.plain_entry(upload)
        yield replace(plain, uploads=[replace(upload, origin=Origin.OWN, prefix="", is_late=None)])


def sort_out(entries: list[Entry], roster: Roster, evidence: list[Entry]) -> list[Ownership]:
    """`evidence` has every entry ever seen, which shows whether the roster has their numbers."""
    numbered = {entry.origin for entry in evidence if _agreeing(entry, roster)}
    numbered |= {Origin.CANVAS} if roster.is_from_canvas else set()

    owned: list[Ownership] = []
    for entry in entries:
        if entry.origin is Origin.OWN:
            owned.append(_of_a_plain_entry(entry, roster))
            continue
        found = _of_a_course_system(entry, roster, entry.origin in numbered)
        is_unknown = not (found.sure or found.possible or found.namesakes)
        if is_unknown and entry.origin is Origin.CANVAS and Origin.CANVAS not in numbered:
            plain = [_of_a_plain_entry(one, roster) for one in _as_plain(entry)]
            if any(one.sure or one.possible for one in plain):
                owned += plain
                continue
        numbered_as = [] if found.is_groups else _by_number(entry, roster)
        found.addressees = numbered_as or found.sure or found.possible
        owned.append(found)

    # Two of a course system's numbers are two people, even under one name.
    by_name = [found for found in owned if found.is_by_name_alone and found.sure]
    entries_under = Counter((found.entry.origin, found.sure[0]) for found in by_name)
    for found in by_name:
        if entries_under[found.entry.origin, found.sure[0]] > 1:
            found.sure, found.possible = [], found.sure
            found.remark = "the download has two people of that name"
    return owned
