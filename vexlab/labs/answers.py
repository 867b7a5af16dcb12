"""A handout's written questions, and the file in which a student answers them."""

import re
import textwrap
from dataclasses import dataclass

from vexlab.model.lab import Lab

_INSTRUCTIONS = "Write each answer under its question, and leave the headings as they are."
# A workspace that an earlier release made has only its title and this line.
_OLD_INSTRUCTIONS = "Answer the handout's questions here."
_QUESTIONS = re.compile(r"^#{2,4} +Questions?\s*$(.*?)(?=^#{1,4} |\Z)", re.DOTALL | re.MULTILINE)
_LIST_ITEM = re.compile(r"^\d+[.)] +(.+(?:\n[ \t]+\S.*)*)", re.MULTILINE)
_TITLE = re.compile(r"# \D")
_HEADING = re.compile(r"[#*\s]*(?:Question|Q) ?(\d+\.\d+)\b[*:.]*(.*)", re.IGNORECASE)


@dataclass(frozen=True)
class Question:
    # "2.1" is the first question of the second task.
    number: str
    text: str


def questions(lab: Lab) -> list[Question]:
    """Lists the numbered items under each of the handout's `Questions` headings."""
    return [
        Question(f"{task}.{number}", " ".join(text.split()))
        for task, section in enumerate(lab.task_sections or [lab.handout], start=1)
        for number, text in enumerate(_LIST_ITEM.findall("".join(_QUESTIONS.findall(section))), 1)
    ]


def template(lab: Lab) -> str:
    parts = [f"# {lab.title}\n\n{_INSTRUCTIONS}\n"]
    for question in questions(lab):
        quoted = textwrap.indent(textwrap.fill(question.text, 98, break_on_hyphens=False), "> ")
        parts.append(f"## Question {question.number}\n\n{quoted}\n\n\n")
    return "\n".join(parts)


class AnswerReader:
    """Takes the template's own lines out of a student's file, and cuts the rest by question."""

    def __init__(self, lab: Lab) -> None:
        self.questions = questions(lab) or [Question("0.0", "All of the answers.")]
        given = [*template(lab).splitlines(), _OLD_INSTRUCTIONS]
        self._given = {" ".join(line.split()) for line in given} - {""}

    def _sections(self, text: str) -> dict[str, str]:
        """Text above the first heading comes under the number ''."""
        lines: dict[str, list[str]] = {"": []} | {q.number: [] for q in self.questions}
        number = ""
        for place, line in enumerate(text.splitlines()):
            heading = _HEADING.fullmatch(line)
            if heading and heading[1] in lines:
                number = heading[1]
                lines[number].append(heading[2])
            elif " ".join(line.split()) not in self._given and (place or not _TITLE.match(line)):
                lines[number].append(line)
        return {number: "\n".join(own).strip() for number, own in lines.items()}

    def own_text(self, text: str) -> str:
        return "\n\n".join(filter(None, self._sections(text).values()))

    def by_question(self, text: str) -> dict[str, str]:
        """Text under no heading goes with each question that has none of its own, or the first."""
        answers = self._sections(text)
        loose = answers.pop("")
        open_questions = [number for number, answer in answers.items() if not answer]
        for number in open_questions or list(answers)[:1]:
            answers[number] = f"{loose}\n\n{answers[number]}".strip()
        return answers


def warning(lab: Lab, text: str) -> str:
    """Says what is still unanswered, or nothing if all is."""
    answers = AnswerReader(lab).by_question(text) if questions(lab) else {}
    missing = [number for number, answer in answers.items() if not answer]
    if missing and len(missing) == len(answers):
        return "is untouched: it has none of your answers"
    return f"has no answer to question {', '.join(missing)}" if missing else ""
