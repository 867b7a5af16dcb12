"""Starts `vexlab serve` as its users do, and visits it as a browser would."""

import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx

from tests.grading import teaching
from tests.terminals import PATIENCE_SECONDS

MARKUP = "<img src=x onerror=alert(1) id=planted>{{ 6 * 7 }}"
COURSE = """
name = "A served course"
timezone = "Europe/Berlin"
late = { percent_per_day = 10 }
labs.warmup = { deadline = 2099-01-01T00:00:00 }
labs.injection = {}
"""
ROSTER = f"id,name\ns1,Student One\ns2,{MARKUP}\n" + "".join(
    f"s{number},Student {number}\n" for number in range(3, 31)
)
CLASS = ("--course", "course.toml", "--roster", "roster.csv")


def new_class(folder, course=COURSE, roster=ROSTER):
    return teaching.write(teaching.new_course(folder, course), {"roster.csv": roster})


def until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    return found


class Visitor(httpx.Client):
    def __init__(self, link):
        origin = link.partition("/join/")[0]
        super().__init__(
            base_url=origin,
            headers={"Origin": origin},
            follow_redirects=True,
            timeout=PATIENCE_SECONDS,
            trust_env=False,
        )
        self.get(link).raise_for_status()

    def start(self, lab):
        self.post(f"/labs/{lab}/start").raise_for_status()
        return self

    def read(self, lab, name):
        return self.get(f"/labs/{lab}/files/{name}").raise_for_status().json()

    def save(self, lab, name, text, version=None):
        headers = {"If-Match": version or self.read(lab, name)["version"]}
        return self.put(f"/labs/{lab}/files/{name}", content=text, headers=headers)

    def status(self, lab, task):
        return self.get(f"/labs/{lab}/tasks/{task}/status").raise_for_status().json()

    def wait_for(self, lab, task):
        return until(lambda: not (status := self.status(lab, task))["is_busy"] and status)

    def check(self, lab, task, query=""):
        self.post(f"/labs/{lab}/tasks/{task}/check{query}").raise_for_status()
        return self.wait_for(lab, task)


class Server:
    def __init__(self, folder, process, log):
        self.folder, self.process, self._log = folder, process, log
        found = self.wait_for_words(r"(?:Open|link is) ((http\S+)/join/\S+)\n")
        # The staff's in a class, and else the one student's.
        self.link, self.origin = found.groups()

    def wait_for_words(self, pattern):
        def said():
            assert self.process.poll() is None, self._log.read_text()
            return re.search(pattern, self._log.read_text())

        return until(said)

    def link_of(self, student):
        rows = teaching.rows_of(self.folder / "served/links.csv")
        return next(row["link"] for row in rows if row["id"] == student)

    def visitor(self, student=None):
        return Visitor(self.link_of(student) if student else self.link)

    def work_of(self, student, lab):
        return self.folder / "served/work" / student / lab


@contextmanager
def serving(folder, *options):
    command = [sys.executable, "-m", "vexlab", "serve", "--port", "0", *options]
    log, env = folder / ".log", os.environ | {"XDG_STATE_HOME": str(folder / ".state")}
    with (
        log.open("w") as output,
        subprocess.Popen(command, cwd=folder, env=env, stdout=output, stderr=output) as process,
    ):
        try:
            yield Server(folder, process, log)
        finally:
            process.terminate()
    assert "Traceback" not in log.read_text(), log.read_text()
