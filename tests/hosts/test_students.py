"""A student's first day: on an old system, with a pack and no network, and in the container."""

import json
import shutil

import pytest

from tests.grading import teaching
from tests.hosts import containers
from tests.hosts.containers import podman, running, without_user_namespaces
from vexlab.course import course as courses
from vexlab.labs import catalog

pytestmark = pytest.mark.full
LABS = catalog.all_labs()


def assert_full_marks(box, vexlab, lab, task, work, folder, user="student"):
    box.shell(f"{vexlab} lab start {lab} 'my work/{lab}'", user)
    teaching.write(folder, {task.file: work})
    home = box.shell("pwd", user).strip()
    box.put(folder / task.file, f"{home}/my work/{lab}/{task.file}", user)
    check = f"cd 'my work/{lab}'; {vexlab} lab check {task.name} --require-full-marks"
    print(box.shell(check, user))


def built_task(lab, kind):
    (task,) = (task for task in LABS[lab].tasks if task.kind == kind)
    return lab, task, task.reference.read_text()


@pytest.mark.parametrize(("user", "targets"), [("root", ["demo"]), ("student", ["demo", "test"])])
def test_make_alone(old_host, tmp_path, user, targets):
    own_tools = (
        "apt-get update -qq; apt-get install -yqq --no-install-recommends python3 gcc verilator"
    )
    with running(old_host, "--network=host", without_user_namespaces(tmp_path)) as box:
        box.shell(own_tools)
        box.put(containers.checkout(tmp_path), "/srv/vexlab", user)
        for target in targets:
            # The log is a file so that a long run can be followed.
            output = box.shell(
                f"make -C /srv/vexlab {target} >log 2>&1 || s=$?; cat log; exit $s", user
            )
            print(output[-3000:])
            assert {"demo": "blocked by secure-region", "test": " passed"}[target] in output
        assert "Nothing is missing" in box.shell("/srv/vexlab/.venv/bin/vexlab doctor", user)


def offline(old_host, folder):
    return running(old_host, "--network=none", without_user_namespaces(folder))


def test_a_pack(old_host, cli, tmp_path):
    made = cli("pack", tmp_path / "pack.tar.gz")
    assert made.returncode == 0, made.err
    print(made.out)
    with offline(old_host, tmp_path) as box:
        box.shell("rm /etc/sudoers.d/student; ! unshare --user true")
        box.put(tmp_path / "pack.tar.gz", "/tmp/pack.tar.gz")
        first = (
            "tar xf /tmp/pack.tar.gz; vexlab-pack/bin/vexlab attack pt-tamper --expect succeeded"
        )
        print(box.shell(f"bash -ec 'time ({first})'", "student"))

        python = "vexlab-pack/tools/usr/bin/python3.11"
        for damage in (
            f"truncate -s 1M {python}",
            f"chmod -x {python}",
            "rm vexlab-pack/cache/*/Image",
        ):
            said = box.shell(
                f"{damage}; vexlab-pack/bin/vexlab doctor || echo status $?", "student"
            )
            assert "is missing or damaged" in said and "status 2" in said
            again = "tar xf /tmp/pack.tar.gz; vexlab-pack/bin/vexlab doctor"
            assert "Nothing is missing" in box.shell(again, "student")

        box.shell("mkdir 'my course'; mv vexlab-pack 'my course'", "student")
        vexlab = "~/'my course'/vexlab-pack/bin/vexlab"
        assert "Nothing is missing" in box.shell(f"{vexlab} doctor", "student")
        box.shell(f"{vexlab} cache prune --days 0", "student")
        for lab, kind in (("reuse", "kernel"), ("tampering", "core"), ("shadow-stack", "runtime")):
            assert_full_marks(box, vexlab, *built_task(lab, kind), tmp_path)
        # The pack has a simulator of the reference core already, and none of this one.
        other_core = f"{vexlab} lab start warmup; cd warmup; {vexlab} lab check"
        assert "Building the simulator: done" in box.shell(other_core, "student")
        for lab in ("microcontroller", "transient"):
            for task in LABS[lab].tasks:
                assert_full_marks(box, vexlab, lab, task, task.reference.read_text(), tmp_path)
        assert "blocked by secure-region" in box.shell(f"{vexlab} demo", "student")
        assert "linux-source" not in box.shell(f"{vexlab} cache", "student")


def test_a_courses_pack(old_host, cli, tmp_path):
    path = teaching.new_course(tmp_path / "course", "[labs.reuse]") / "course.toml"
    made = cli("pack", tmp_path / "pack.tar.gz", "--course", path)
    assert made.returncode == 0, made.err
    bundle = courses.load(path).bundle_file("reuse")
    with offline(old_host, tmp_path) as box:
        box.put(tmp_path / "pack.tar.gz", "/tmp/pack.tar.gz")
        unzipped = teaching.unzip(bundle, tmp_path) / "reuse-bundle"
        box.put(unzipped, "/home/student/reuse-bundle", "student")
        box.shell("tar xf /tmp/pack.tar.gz", "student")
        names = {"notes.md", *(task.reference.name for task in LABS["reuse"].tasks)}
        assert not names & set(box.shell("find vexlab-pack -printf '%f\\n'", "student").split())

        vexlab = "sh ~/reuse-bundle/vexlab.sh"
        assert "Building" not in box.shell(f"{vexlab} setup; {vexlab} lab prepare", "student")
        for task in LABS["reuse"].tasks:
            work = teaching.solved(task, teaching.handout_in(bundle))
            assert_full_marks(box, vexlab, "reuse", task, work, tmp_path)


def test_the_containerfile(base_image, tmp_path):
    image, context = "localhost/vexlab-test-image", containers.checkout(tmp_path)
    base = f"--from={base_image('bookworm')}"
    podman(
        "build",
        *containers.LIMITS,
        "--network=host",
        base,
        "--layers=false",
        "--tag",
        image,
        context,
    )
    work = tmp_path / "labs-work"
    work.mkdir()

    def vexlab(*arguments):
        options = ("--rm", *containers.LIMITS, "--network=none", f"--volume={work}:/labs:Z")
        return podman("run", *options, image, "vexlab", *arguments)

    try:
        vexlab("lab", "start", "tampering")
        for task in LABS["tampering"].tasks:
            shutil.copy(task.reference, work / "tampering" / task.file)
        checked = json.loads(vexlab("lab", "check", "--workspace=tampering", "--json"))
        assert checked["score"] == checked["points"] == 20
    finally:
        podman("rmi", image)
