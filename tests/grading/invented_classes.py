"""Invents untidy classes whose true grades are known, as Canvas or Moodle would export them."""

import gzip
import random
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from tests.grading.finished import STARTERS, as_csv, work
from tests.grading.teaching import zip_of
from vexlab.course.archives import tarred
from vexlab.labs import submission

DEADLINE = datetime(2027, 3, 5, 23, 59)
GIVEN = ("José", "Wei", "Siobhán", "Łukasz", "Priya", "Jörg", "小明", "Thị Minh", "Chidi")
FAMILY = ("García Núñez", "Li", "O'Brien-Smith", "Kowalski", "Müller", "王", "Østergaard")
SCORES = (3, 6.5, 10)
COMMENT = "<p>See me about question 2.</p>"


def _other(rng, task, score):
    return work(task, rng.choice([other for other in SCORES if other != score]))


# Each gives a student's attachments from their true files, and says whether these leave a doubt.
def _submitted(rng, files, scores):
    packed = submission.Submission("microcontroller", {n: t.encode() for n, t in files.items()})
    return {"microcontroller.zip": submission.pack(packed)}, False


def _loose(rng, files, scores):
    return dict(files), False


def _renamed(rng, files, scores):
    attack = rng.choice(["attack (1).c", "Attack_final.c", "attack 2.c", "my-attack.c.txt"])
    return {attack: files["attack.c"], "tokens-1.c": files["tokens.c"]}, False


def _two_archives(rng, files, scores):
    tokens = gzip.compress(tarred({"lab/tokens.c": files["tokens.c"].encode()}))
    return {"one.zip": zip_of({"attack.c": files["attack.c"]}), "two.tar.gz": tokens}, False


def _beside_a_starter(rng, files, scores):
    starter = STARTERS["attack.c"].replace("\n", rng.choice(["\n", "\r\n"]))
    copy = rng.choice(["lab/attack copy.c", "lab/mine/attack.c"])
    inside = {"lab/attack.c": starter, copy: files["attack.c"], "lab/tokens.c": files["tokens.c"]}
    return {"lab.zip": zip_of(inside | {"__MACOSX/lab/._attack.c": "junk"})}, False


def _with_unrelated(rng, files, scores):
    other_lab = submission.pack(submission.Submission("reuse", {"attack.c": b"// attack earns 10"}))
    extra = rng.choice([zip_of({"shot.png": "png"}), other_lab])
    return {"work.zip": zip_of(files), "more.zip": extra, "report.pdf": "%PDF"}, False


def _nested(rng, files, scores):
    return {"outer.zip": zip_of({"lab/inner.zip": zip_of(files), "lab/helper.h": "int x;"})}, False


def _rival(rng, files, scores):
    names = rng.sample(["attack.c", "attack (1).c", "attack_v2.c"], 2)
    rivals = dict(zip(names, (files["attack.c"], _other(rng, "attack", scores[0])), strict=True))
    return rivals | {"tokens.c": files["tokens.c"]}, True


def _rival_archives(rng, files, scores):
    other = files | {"tokens.c": _other(rng, "defense", scores[1])}
    return {"lab1.zip": zip_of(files), "lab1-new.zip": zip_of(other)}, True


def _unrecognisable(rng, files, scores):
    beside = rng.choice([{}, {"attack.c": STARTERS["attack.c"] + "// my name\n"}])
    return {"exploit.c": files["attack.c"], "tokens.c": files["tokens.c"]} | beside, True


def _half_unreadable(rng, files, scores):
    name = rng.choice(["rest.zip", "rest.7z"])
    return {"attack.c": files["attack.c"], name: zip_of({"tokens.c": files["tokens.c"]})[:-9]}, True


PACKINGS = (
    *(_submitted, _loose, _renamed, _two_archives, _beside_a_starter, _with_unrelated, _nested),
    *(_rival, _rival_archives, _unrecognisable, _half_unreadable),
)


@dataclass(eq=False)
class Person:
    id: str
    given: str
    family: str
    participant: int
    group: str = ""
    attachments: dict = field(default_factory=dict)
    earned: float | None = None
    days_late: int = 0
    time: datetime | None = None
    extension: datetime | None = None
    is_draft: bool = False
    is_excused: bool = False
    has_comment: bool = False
    # If not, holding their row would be a fault too.
    is_in_doubt: bool = False

    @property
    def true_score(self):
        if self.earned is None or self.is_excused:
            return None
        return round(self.earned * (1 - self.days_late / 10), 2)


def _english(time):
    return f"{time:%A, %-d %B %Y, %-I:%M %p}"


def _german(time):
    day = ("Montag", "Dienstag", "Mittwoch", "Donnerstag", "Freitag", "Samstag", "Sonntag")
    return f"{day[time.weekday()]}, {time.day}. März 2027, {time:%H:%M}"


def _finnish(time):
    return f"{time.day}. maaliskuuta 2027, {time:%H:%M}"


# The headings, the word for a participant, the four statuses, and how a time is written.
LANGUAGES = {
    "en": (
        "Identifier,Full name,ID number,Status,Group,Grade,Maximum Grade,"
        "Last modified (submission),Feedback comments",
        "Participant ",
        (
            "Submitted for grading",
            "Draft (not submitted)",
            "No submission",
            "Extension granted until",
        ),
        _english,
    ),
    "de": (
        "ID,Vollständiger Name,ID-Nummer,Status,Gruppe,Bewertung,Bestwertung,"
        "Zuletzt geändert (Abgabe),Feedback als Kommentar",
        "Teilnehmer/in",
        ("Zur Bewertung abgegeben", "Entwurf (nicht abgegeben)", "Keine Abgabe", "Verlängert bis"),
        _german,
    ),
    # The grader knows nothing of this one. The course file names all but its column of times.
    "fi": (
        "Tunniste,Koko nimi,ID number,Tila,Ryhmä,Arvosana,Maksimi,Muokattu (palautus),Palaute",
        "Osallistuja ",
        ("Lähetetty arvioitavaksi", "Luonnos", "Ei palautusta", "Lisäaika myönnetty"),
        _finnish,
    ),
}
FINNISH_COLUMNS = """
[columns]
id = "Tunniste"
name = "Koko nimi"
status = "Tila"
group = "Ryhmä"
grade = "Arvosana"
maximum = "Maksimi"
feedback = "Palaute"
"""


class InventedClass:
    def __init__(self, seed, size=6):
        self.rng = rng = random.Random(seed)
        self.is_canvas, self.language = rng.random() < 0.5, rng.choice([*LANGUAGES, "en"])
        self.has_only_dates = not self.is_canvas and rng.random() < 0.15
        self.download, self.mail, self.overrides, self.settings = {}, {}, [], ""
        self.strangers, self._attachment = set(), 9_000_000
        self.people = [
            Person(str(48_200 + n), rng.choice(GIVEN), rng.choice(FAMILY), 300 + n)
            for n in range(size)
        ]
        alone = list(self.people)
        if rng.random() < 0.4:
            self._add_group(alone.pop(), alone.pop(), alone[0])
        for person in alone:
            self._add_student(person)
        if rng.random() < 0.3:
            self._add_stranger(rng.choice(alone))
        self.settings += FINNISH_COLUMNS * (self.language == "fi" and not self.is_canvas)

    def _do_the_work(self, person):
        rng = self.rng
        scores = rng.choice(SCORES), rng.choice(SCORES)
        files = {"attack.c": work("attack", scores[0]), "tokens.c": work("defense", scores[1])}
        attachments, is_in_doubt = rng.choice(PACKINGS)(rng, files, scores)
        person.attachments = dict(rng.sample(sorted(attachments.items()), len(attachments)))
        # Canvas says only that work is late, and the course counts that as one day.
        person.earned, person.days_late = (
            sum(scores),
            rng.choice([0, 0, 1 if self.is_canvas else 3]),
        )
        person.time = DEADLINE + timedelta(
            days=person.days_late, minutes=-rng.choice([0, 600, 1400])
        )
        person.is_in_doubt |= is_in_doubt or (self.has_only_dates and person.days_late > 0)
        person.is_in_doubt |= self.language == "fi" and not self.is_canvas
        return files

    def _hand_in(self, person, name, number):
        for file, contents in person.attachments.items():
            self._attachment += 1
            if self.is_canvas:
                late = "_LATE" * (person.time > DEADLINE)
                self.download[f"{name}{late}_{number}_{self._attachment}_{file}"] = contents
            else:
                self.download[f"{name}_{number}_assignsubmission_file/{file}"] = contents

    def _name_of(self, person):
        if self.is_canvas:
            return "".join(filter(str.isalpha, person.family + person.given)).lower()
        return f"{person.given} {person.family}"

    def _number_of(self, person):
        return person.id if self.is_canvas else person.participant

    def _add_student(self, person):
        rng = self.rng
        person.has_comment, person.is_excused = (
            rng.random() < 0.2,
            self.is_canvas and rng.random() < 0.1,
        )
        if rng.random() < 0.1:
            return
        files, name, quirk = self._do_the_work(person), self._name_of(person), rng.randrange(12)
        if quirk == 0:
            self.mail[f"mail/{person.id}.zip"] = zip_of(files)
            time = f"{person.time:%Y-%m-%d %H:%M}"
            self.overrides.append(
                {"student": person.id, "file": f"mail/{person.id}.zip", "submitted": time}
            )
            person.attachments = rng.choice([{}, {"first-try.zip": zip_of(STARTERS)}])
        elif quirk == 1:
            name, person.is_in_doubt = "unknown", True
        elif quirk == 2 and person.days_late:
            person.days_late = 0
            if self.is_canvas:
                self.overrides.append({"student": person.id, "extension_days": 2})
            else:
                person.extension = DEADLINE + timedelta(days=4)
        elif quirk == 3 and not self.is_canvas and self.language != "fi":
            person.is_draft, person.is_in_doubt = True, True
            person.earned = rng.choice([person.earned, None])
        elif quirk == 4:
            # The number is theirs, and the name a classmate's.
            other = rng.choice(self.people)
            name = self._name_of(other)
            for affected in self.people:
                is_namesake = name == self._name_of(affected)
                affected.is_in_doubt |= is_namesake or affected is person or bool(affected.group)
        self._hand_in(person, name, self._number_of(person))

    def _add_group(self, first, second, bystander):
        rng, group = self.rng, "Team Rocket"
        table = f'"{group}" = ["{first.id}", "{second.id}"]\n'
        if rng.random() < 0.3:
            # The course's groups, which do not hold for this lab.
            is_said = rng.random() < 0.5
            self.settings += "groups = false\n" * is_said + f"[groups]\n{table}"
            for person in (first, second):
                self._do_the_work(person)
                self._hand_in(person, self._name_of(person), self._number_of(person))
                person.is_in_doubt |= not is_said
            return
        tables = ["[groups]\n", "[labs.microcontroller.groups]\n", *[None] * (not self.is_canvas)]
        self.settings += heading + table if (heading := rng.choice(tables)) else ""
        self._do_the_work(first)
        for name in ("earned", "days_late", "time", "is_in_doubt"):
            setattr(second, name, getattr(first, name))
        first.group = second.group = group
        if self.is_canvas:
            self._hand_in(first, "teamrocket", rng.choice([first, second]).id)
        else:
            self._hand_in(first, group, rng.choice([57, bystander.participant]))

    def _add_stranger(self, namesake):
        stranger, before = Person("99999", namesake.given, namesake.family, 999), set(self.download)
        self._do_the_work(stranger)
        self._hand_in(stranger, self._name_of(stranger), self._number_of(stranger))
        self.strangers = {name.split("/")[0] for name in self.download.keys() - before}
        for person in self.people:
            person.is_in_doubt |= not self.is_canvas and self._name_of(person) == self._name_of(
                stranger
            )

    def _canvas_roster(self):
        heading = self.rng.choice(["microcontroller (7)", "Lab 3: Microcontroller (7)"])
        rows = [["Student", "ID", "SIS User ID", "Section", heading, "Midterm (8)"]]
        rows.append(["    Points Possible", "", "", "", "40.00", "100.00"])
        for person in self.people:
            name, excuse = f"{person.family}, {person.given}", "EX" * person.is_excused
            rows.append([name, person.id, f"00{person.participant}", "A", excuse, "81.50"])
        return rows

    def _moodle_roster(self):
        headings, participant, statuses, written = LANGUAGES[self.language]
        rows = [headings.split(",")]
        for person in self.people:
            status = statuses[1 if person.is_draft else 0 if person.time else 2]
            status += f" - {statuses[3]}: {written(person.extension)}" if person.extension else ""
            time = person.time and (
                person.time.date() if self.has_only_dates else written(person.time)
            )
            rows.append(
                [
                    *(f"{participant}{person.participant}", self._name_of(person), person.id),
                    *(status, person.group, "", "40.00", time or "-", COMMENT * person.has_comment),
                ]
            )
        return rows

    def roster(self):
        return as_csv(self._canvas_roster() if self.is_canvas else self._moodle_roster())
