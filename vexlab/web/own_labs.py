"""The site of one student, on their own machine and in their ordinary workspaces."""

import hashlib
import json
import subprocess
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import platformdirs

from vexlab.base.errors import LabError
from vexlab.base.paths import workspace_around
from vexlab.base.user_files import write_user_file
from vexlab.grading.grader import Graded, Work
from vexlab.grading.served import Receipt
from vexlab.labs import catalog
from vexlab.labs.results import Item, TaskResult
from vexlab.labs.workspace import STATE_FILE, Workspace, as_text
from vexlab.web.links import Links, Person
from vexlab.web.processes import PYTHON, run_on_terminal, started
from vexlab.web.site import OnProgress, Site


class OwnLabs(Site):
    """It serves the workspaces in a folder, or the one that the folder is in and its neighbours."""

    title = "Your labs"
    is_class = False
    places = 1

    def __init__(self, place: Path) -> None:
        self._here = workspace_around(place)
        self._top = self._here.parent if self._here else place.resolve()
        self.labs = catalog.all_labs()
        # A workspace may be zipped or committed whole, so the link's secret is kept elsewhere.
        name = hashlib.sha256(bytes(self._top)).hexdigest()[:16]
        self.folder = platformdirs.user_state_path("vexlab") / name
        self.folder.mkdir(0o700, parents=True, exist_ok=True)
        self.links = Links(self.folder, [Person("you", "")])

    def folder_of(self, person: Person, lab: str) -> Path:
        others = sorted(state.parent for state in self._top.glob(f"*/{STATE_FILE}"))
        for folder in filter(None, (self._here, self._top / lab, *others)):
            with suppress(LabError):
                if (folder / STATE_FILE).exists() and Workspace.around(folder).state.lab == lab:
                    return folder
        return self._top / lab

    def workspace(self, person: Person, lab: str) -> Workspace:
        return Workspace.at(self.folder_of(person, lab), self.labs[lab])

    def run(self, person: Person, lab: str, work: Work, on_progress: OnProgress) -> Graded | str:
        """A process of its own keeps a long simulation, or a crash, away from the pages."""
        folder, said = self.folder_of(person, lab), ""
        request = {"task": work.task, "text": as_text(work.text or b""), "report": work.with_report}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with started(
            [*PYTHON, "vexlab.web.own_check", str(folder)], errors="replace", **pipes
        ) as process:
            assert process.stdin and process.stdout
            print(json.dumps(request), file=process.stdin, flush=True)
            for line in process.stdout:
                if line.startswith("vexlab: "):
                    on_progress(line.removeprefix("vexlab: ").strip())
                elif not line.startswith('{"'):
                    said = (said + line)[-2000:]
                elif "case" in (message := json.loads(line)):
                    on_progress(Item(**message["case"]))
                elif "fault" in message:
                    return str(message["fault"])
                else:
                    return Graded(TaskResult.from_json(message["result"]), message["report"])
        return f"The check ended early. {said}"

    def console(
        self,
        person: Person,
        lab: str,
        words: list[str],
        terminal: int,
        on_poll: Callable[[], object],
    ) -> None:
        run_on_terminal(words, terminal, on_poll, cwd=self.folder_of(person, lab))

    def _archive(self, person: Person, lab: str) -> Path:
        return self.folder_of(person, lab) / f"{lab}.zip"

    def hand_in(self, person: Person, lab: str, packed: bytes) -> None:
        write_user_file(self._archive(person, lab), packed)

    def receipts(self, person: Person, lab: str) -> list[Receipt]:
        files = filter(Path.is_file, [self._archive(person, lab)])
        return [Receipt(file, datetime.fromtimestamp(file.stat().st_mtime, UTC)) for file in files]
