"""The hosted graders, each in a container with its service's limits."""

import json

import pytest

from tests.grading import teaching
from tests.hosts.containers import podman, running, without_user_namespaces
from vexlab.course import course as courses
from vexlab.labs import catalog

pytestmark = pytest.mark.full
LAB = catalog.find("tampering")
# Gradescope's smallest container, and the limits that Autolab's driver sets by default.
GRADESCOPE = ("--memory=768m", "--memory-swap=768m", "--cpus=0.5")
AUTOLAB = "prlimit --nproc=100 --fsize=104857600"
JOB = "/home/autograde/autolab"

# Scala runs as the core is generated. This tries what a submission must not be able to do.
PROBE = """
  def tried(work: => Any) = if (scala.util.Try(work).isSuccess) "yes" else "no"
  val socket = tried(new java.net.ServerSocket(0, 1, java.net.InetAddress.getLoopbackAddress))
  val files = Seq(%s).map(name => tried(new java.io.FileInputStream(name).read()))
  println(s"PROBE socket=$socket files=${files.mkString(",")}")
  Console.flush()
  System.exit(1)
"""


@pytest.fixture(scope="module")
def course(cli, tmp_path_factory):
    path = teaching.new_course(tmp_path_factory.mktemp("course"), f"[labs.{LAB.name}]")
    assert cli("export", "--course", path / "course.toml").returncode == 0
    return courses.load(path / "course.toml")


@pytest.fixture(scope="module")
def solved(course):
    handout = teaching.handout_in(course.bundle_file(LAB.name))
    return {task.file: teaching.solved(task, handout) for task in LAB.tasks}


@pytest.fixture(scope="module")
def image(old_host, course, tmp_path_factory):
    """Gradescope builds an image by running setup.sh as root."""
    folder, name = tmp_path_factory.mktemp("image"), "localhost/vexlab-test-grader"
    teaching.gradescope_container(folder / "top", course, LAB.name, {"nothing": ""})
    with running(old_host, "--network=host", without_user_namespaces(folder)) as box:
        box.put(folder / "top", "/autograder")
        box.shell("bash /autograder/source/setup.sh")
        podman("commit", box.name, name)
    yield name
    podman("rmi", "--force", name)


def probing(solved, *paths):
    file = LAB.task("defense").file
    head, brace, rest = solved[file].partition("extends Plugin[VexRiscv]")
    line, _newline, rest = rest.partition("{\n")
    probe = PROBE % ", ".join(f'"{path}"' for path in paths)
    return {file: f"{head}{brace}{line}{{\n  locally {{{probe}}}\n{rest}"}


def assert_it_works_with_no_sandbox(box, files, source, user, folder):
    box.put(teaching.write(folder / "control", files), "/tmp/control", user)
    vexlab = f"sh {LAB.name}-bundle/vexlab.sh lab"
    script = f"cd {source}; . ./environment.sh; {vexlab} start {LAB.name} /tmp/control; "
    output = box.shell(f"{script} {vexlab} check defense --workspace /tmp/control", user)
    assert "PROBE socket=yes files=yes,yes,yes" in output


def secrets_in(box, source):
    (reference,) = box.shell("ls /opt/vexlab/cache/bundle-*/reference/core-linux.v").split()
    return f"{source}/grader.json", f"{source}/bundle.zip", reference


@pytest.mark.parametrize("landlock", [True, False], ids=["with Landlock", "an older kernel"])
def test_gradescope(image, solved, tmp_path, landlock):
    options = ("--network=host", without_user_namespaces(tmp_path, landlock), *GRADESCOPE)
    with running(image, *options) as box:
        limit = "cat /sys/fs/cgroup/memory.max || cat /sys/fs/cgroup/memory/memory.limit_in_bytes"
        assert str(768 << 20) in box.shell(f"! unshare --user true; {limit}")

        def grade(name, files):
            box.shell("rm -r /autograder/submission")
            box.put(teaching.write(tmp_path / name, files), "/autograder/submission")
            print(box.shell("bash -ec 'time /autograder/source/run_autograder'"))
            return json.loads(box.shell("cat /autograder/results/results.json"))["tests"]

        tests = grade("solved", solved)
        assert [test["score"] for test in tests] == [10, 10], tests
        probe = probing(solved, *secrets_in(box, "/autograder/source"))
        assert "PROBE socket=no files=no,no,no" in grade("probe", probe)[1]["output"]
        assert_it_works_with_no_sandbox(box, probe, "/autograder/source", "root", tmp_path)


def test_autolab(image, course, solved, tmp_path):
    export = course.bundle_file(LAB.name).parent / "staff-only/autolab"
    with running(image, "--network=host", without_user_namespaces(tmp_path)) as box:
        # The other image only spares this one the downloads.
        box.put(export / "autograde.tar", "/root/autograde.tar")
        box.shell("rm -r /autograder; useradd --create-home autograde")
        box.shell("mkdir setup; tar xf autograde.tar -C setup; sh setup/setup.sh; rm -r setup")

        def grade(name, files):
            given = {"handin.zip": teaching.zip_of(files)}
            given |= {"autograde.tar": (export / "autograde.tar").read_bytes()}
            given |= {"Makefile": (export / "autograde-Makefile").read_bytes()}
            box.shell(f"rm -rf {JOB}")
            box.put(teaching.write(tmp_path / name, given), JOB, "autograde")
            return box.shell(f"cd {JOB}; {AUTOLAB} make", "autograde")

        output = grade("solved", solved)
        assert json.loads(output.splitlines()[-1]) == {"scores": {"attack": 10, "defense": 10}}, (
            output
        )
        probe = probing(solved, *secrets_in(box, f"{JOB}/grader"))
        assert "PROBE socket=no files=no,no,no" in grade("probe", probe)
        assert_it_works_with_no_sandbox(box, probe, f"{JOB}/grader", "autograde", tmp_path)
