"""Measures a class's server under a crowd. Run it alone: python -m tests.web.crowd"""

import asyncio
import json
import os
import random
import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import httpx
import psutil

from tests.web.serving import CLASS, new_class, serving
from vexlab.labs import catalog
from vexlab.labs.starters import solution

STUDENTS, CHECKING = 150, 30
COURSE = "labs.injection = {}\nlabs.reuse = {}\n"
# Of each six: three attacks, two kernels and one core.
TASKS = (*[("reuse", "attack")] * 3, *[("reuse", "defense")] * 2, ("injection", "defense"))
# The first two are as in server.js.
BUSY_SECONDS, IDLE_SECONDS, PAGE_SECONDS = 0.5, 3, 15


class Student:
    """Polls as an open page does, saves at each poll while idle, and keeps opening pages."""

    def __init__(self, server, number, waits):
        lab, task = TASKS[number % len(TASKS)]
        self._task, self._waits = catalog.find(lab).task(task), waits
        self._lab, self._page = f"/labs/{lab}", f"/labs/{lab}/tasks/{task}"
        self._link, self._random = server.link_of(f"s{number}"), random.Random(number)
        self._client = httpx.AsyncClient(
            base_url=server.origin,
            headers={"Origin": server.origin},
            follow_redirects=True,
            timeout=60,
            trust_env=False,
            verify=False,
            limits=httpx.Limits(keepalive_expiry=4),
        )

    async def _ask(self, kind, method, path, **options):
        start = time.monotonic()
        answer = (await self._client.request(method, path, **options)).raise_for_status()
        self._waits[kind].append(time.monotonic() - start)
        return answer

    async def _save(self):
        """Each text is new, so that no cache has its result."""
        text = f"{solution(self._task)}// {os.urandom(8).hex()}\n"
        options = {"content": text, "headers": {"If-Match": self._version}}
        saved = await self._ask("saves", "PUT", f"{self._lab}/files/{self._task.file}", **options)
        self._version = saved.json()["version"]

    async def arrive(self):
        await self._client.get(self._link)
        await self._client.post(f"{self._lab}/start")
        file = await self._client.get(f"{self._lab}/files/{self._task.file}")
        self._version = file.json()["version"]
        await self._save()

    async def check(self):
        """Tells whether the check ended with cases judged."""
        status = (await self._ask("checks", "POST", f"{self._page}/check")).json()
        while status["is_busy"]:
            await asyncio.sleep(BUSY_SECONDS)
            status = (await self._ask("polls", "GET", f"{self._page}/status")).json()
        return "is-passed" in status["html"]

    async def type(self):
        while True:
            await asyncio.sleep(IDLE_SECONDS * self._random.uniform(0.5, 1.5))
            await self._ask("polls", "GET", f"{self._page}/status")
            await self._save()

    async def browse(self):
        while True:
            await asyncio.sleep(PAGE_SECONDS * self._random.uniform(0, 2))
            await self._ask("pages", "GET", self._random.choice(("/", self._lab, self._page)))


async def _crowd(server):
    waits = defaultdict(list)
    students = [Student(server, number, waits) for number in range(STUDENTS)]
    for student in students:
        await student.arrive()
    waits.clear()
    process, start, memory = psutil.Process(server.process.pid), time.monotonic(), 0
    async with asyncio.TaskGroup() as group:
        meanwhile = [group.create_task(one.browse()) for one in students]
        meanwhile += [group.create_task(one.type()) for one in students[CHECKING:]]
        checks = [group.create_task(one.check()) for one in students[:CHECKING]]
        while (await asyncio.wait(checks, timeout=0.25))[1]:
            memory = max(memory, process.memory_info().rss)
        for one in meanwhile:
            one.cancel()
    return {
        "requests": {kind: len(times) for kind, times in waits.items()},
        "p95_ms": {k: round(1000 * statistics.quantiles(v, n=20)[-1]) for k, v in waits.items()},
        "checks_ended": sum(one.result() for one in checks),
        "seconds": round(time.monotonic() - start),
        "server_mb": round(memory / 1e6),
    }


def measure(folder):
    roster = "id\n" + "".join(f"s{number}\n" for number in range(STUDENTS))
    cores = os.sched_getaffinity(0)
    # The crowd, the server and its jobs all share these two.
    os.sched_setaffinity(0, sorted(cores)[:2])
    try:
        with serving(new_class(folder, COURSE, roster), *CLASS) as server:
            server.wait_for_words("every lab is ready")
            return asyncio.run(_crowd(server))
    finally:
        os.sched_setaffinity(0, cores)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        print(json.dumps(measure(Path(name)), indent=2))
