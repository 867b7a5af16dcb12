"""What the pages need of a server, whether it serves one student or a class."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from vexlab.grading.grader import Graded, Work
from vexlab.grading.served import Receipt
from vexlab.labs.results import Item
from vexlab.labs.workspace import Workspace
from vexlab.model.lab import Lab
from vexlab.web.links import Links, Person

# Is told of each case as it ends, and of any long build that a check must wait for.
OnProgress = Callable[[Item | str], object]


class Site(ABC):
    title: str
    is_class: bool
    # The server's own files: the links, and the replays.
    folder: Path
    links: Links
    labs: dict[str, Lab]
    # How many checks run at once.
    places: int

    @abstractmethod
    def folder_of(self, person: Person, lab: str) -> Path:
        """Gives the place of a workspace, which need not exist yet."""

    @abstractmethod
    def workspace(self, person: Person, lab: str) -> Workspace:
        """Opens a workspace. One that has not been started has handed out nothing."""

    @abstractmethod
    def run(self, person: Person, lab: str, work: Work, on_progress: OnProgress) -> Graded | str:
        """Waits for one check. It gives text if the machine failed."""

    @abstractmethod
    def console(
        self,
        person: Person,
        lab: str,
        words: list[str],
        terminal: int,
        on_poll: Callable[[], object],
    ) -> None:
        """Runs one of vexlab's commands on a terminal, until it ends or `on_poll` raises."""

    @abstractmethod
    def hand_in(self, person: Person, lab: str, packed: bytes) -> None: ...

    @abstractmethod
    def receipts(self, person: Person, lab: str) -> list[Receipt]:
        """Lists the submissions of a person and their group, the latest first."""

    def partners(self, person: Person, lab: str) -> list[str]:
        """Names the other members of a person's group."""
        return []

    def deadline(self, person: Person, lab: str) -> datetime | None:
        """Gives the person's own, with any extension."""
        return None

    def lateness(self, person: Person, lab: str, moment: datetime) -> str:
        """Says how late work of that moment is, and gives no text if it is in time."""
        return ""

    def in_words(self, moment: datetime) -> str:
        return f"{moment.astimezone():%Y-%m-%d %H:%M %Z}"

    def for_students(self, message: str) -> str:
        """Takes out of a message what only the server's owner should see."""
        return message
