"""The figures of docs/graders.md. It needs root, and version 1 of the cgroup controllers.

python -m tests.grading.measure class 15 150    # that many submissions of one attack task
python -m tests.grading.measure lab tampering   # one solved lab, under Gradescope's default caps
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from tests.grading import teaching
from vexlab.base.paths import cache_root
from vexlab.course import course as courses
from vexlab.course.export import export
from vexlab.grading.grader import Grader
from vexlab.labs import catalog

# Each sandbox is a session of its own, and Linux may weigh sessions alike however nice they are.
FIRST_CALL = {"cpu.shares": 30_000}
GRADESCOPE_CAPS = {
    "cpu": {"cpu.cfs_quota_us": 50_000, "cpu.cfs_period_us": 100_000} | FIRST_CALL,
    "memory": {"memory.limit_in_bytes": 768 * 10**6},
}
GRADESCOPE_SECONDS = 600


@contextmanager
def control_groups(caps):
    """New ones, below those that this process is in."""
    lines = (line.split(":") for line in Path("/proc/self/cgroup").read_text().splitlines())
    present = {name: place for _number, names, place in lines for name in names.split(",")}
    groups = {
        name: Path(f"/sys/fs/cgroup/{name}{present[name]}/vexlab-{os.getpid()}").resolve()
        for name in {"cpuacct", "memory", *caps}
    }
    try:
        for name, group in groups.items():
            group.mkdir(exist_ok=True)
            for file, value in caps.get(name, {}).items():
                (group / file).write_text(str(value))
        yield groups
    finally:
        for group in filter(Path.exists, groups.values()):
            group.rmdir()


def disk_mb(*folders):
    usage = subprocess.run(["du", "-skc", *folders], capture_output=True, text=True, check=False)
    return round(int(usage.stdout.splitlines()[-1].split()[0]) * 1024 / 1e6, 2)


def measured(command, caps, **variables):
    """Memory is what the processes hold, without the kernel's cache of files."""
    peaks = dict.fromkeys(("first process MB", "all processes MB", "scratch MB"), 0)
    with control_groups(caps) as groups, tempfile.TemporaryDirectory() as scratch:
        joining = "".join(f"echo $$ > {group}/cgroup.procs; " for group in groups.values())
        start = time.monotonic()
        process = psutil.Popen(
            ["sh", "-ec", joining + 'exec "$@"', "sh", *map(str, command)],
            env=teaching.environment(TMPDIR=scratch, **variables),
            stdout=subprocess.DEVNULL,
        )
        while process.poll() is None:
            held = dict(map(str.split, (groups["memory"] / "memory.stat").read_text().splitlines()))
            with suppress(psutil.Error):
                now = (process.memory_info().rss / 1e6, int(held["rss"]) / 1e6, disk_mb(scratch))
                peaks = {n: max(peaks[n], round(mb)) for n, mb in zip(peaks, now, strict=True)}
            time.sleep(0.25)
        assert process.returncode == 0
        used = int((groups["cpuacct"] / "cpuacct.usage").read_text()) / 1e9
        return {"seconds": round(time.monotonic() - start), "processor": round(used, 1)} | peaks


def warm_course(folder, name, only=None):
    """Also the folders of the cache that grading it reads."""
    course = courses.load(teaching.new_course(folder, f"name = 'M'\n[labs.{name}]") / "course.toml")
    export(course, course.assignment(name).lab)
    grader = Grader(course.bundle_file(name).read_bytes(), course.limits)
    stages = [s for t in only or grader.lab.tasks for s in grader.needs(t.name).values()]
    return course, {cache_root() / artifact for stage in stages for artifact in stage}


def unlike_any_other(task, handout, number):
    """It compiles to something that no cache holds, as a student's file would."""
    text = teaching.solved(task, handout)
    if task.file.endswith(".scala"):
        # SpinalHDL names signals after their lines.
        return "\n" * number + text
    if task.file.endswith(".c"):
        body = f'{{ __asm__("li t0, {number}"); }}'
        return f"{text}static void __attribute__((used)) unlike_others(void) {body}\n"
    return text


def measure_class(folder, size):
    task = catalog.find("tampering").task("attack")
    course, _artifacts = warm_course(folder, "tampering", [task])
    handout = teaching.handout_in(course.bundle_file("tampering"))
    numbers = range(1, int(size) + 1)
    work = {f"{n}.zip": {task.file: unlike_any_other(task, handout, n)} for n in numbers}
    teaching.write(folder / "in", {name: teaching.zip_of(files) for name, files in work.items()})
    teaching.write(folder, {"roster.csv": "id\n" + "".join(f"{n}\n" for n in numbers)})
    command = [sys.executable, "-m", "vexlab", "grade", folder / "in", "--course", course.path]
    figures = measured([*command, "--roster", folder / "roster.csv"], {"cpu": FIRST_CALL})
    scores = [row["attack"] for row in teaching.rows_of(folder / "results/tampering/grades.csv")]
    return figures | {"full marks": scores.count("10"), "results MB": disk_mb(folder / "results")}


def measure_lab(folder, name):
    course, artifacts = warm_course(folder, name)
    lab, handout = course.assignment(name).lab, teaching.handout_in(course.bundle_file(name))
    files = {task.file: unlike_any_other(task, handout, 7) for task in lab.tasks}
    top = folder / "autograder"
    entry = teaching.gradescope_container(top, course, name, files)
    # The last step of setup.sh.
    prepared = teaching.run("sh", "-c", ". ./environment.sh; hosted prepare", cwd=entry.parent)
    assert prepared.returncode == 0, prepared.stderr

    figures = measured([entry], GRADESCOPE_CAPS, AUTOGRADER=str(top))
    tests = json.loads((top / "results/results.json").read_text())["tests"]
    is_solved = [test["status"] for test in tests] == ["passed"] * len(lab.tasks)
    if not is_solved:
        print(*(test["output"] for test in tests), sep="\n", file=sys.stderr)
    return figures | {
        "full marks": is_solved,
        "fits": is_solved and figures["seconds"] <= GRADESCOPE_SECONDS,
        "hours for 150 on 2 cores": round(figures["processor"] * 150 / 2 / 3600, 1),
        "cache MB": disk_mb(*artifacts),
        "bundle MB": disk_mb(course.bundle_file(name)),
        "kept MB": disk_mb(top / "submission", top / "results"),
    }


if __name__ == "__main__":
    kind, *arguments = sys.argv[1:]
    for argument in arguments:
        with tempfile.TemporaryDirectory() as place:
            measure = {"class": measure_class, "lab": measure_lab}[kind]
            print(argument, json.dumps(measure(Path(place), argument)), flush=True)
