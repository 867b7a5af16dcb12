"""Real containers, which stand for students' laptops and for the graders' services."""

import json
import shutil
import subprocess
import uuid
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).parents[2]
# These options need neither systemd nor any one layout of cgroups.
PODMAN = ("podman", "--runtime=runc", "--cgroup-manager=cgroupfs", "--events-backend=none")
LIMITS = ("--ulimit=nofile=4096:4096", "--ulimit=nproc=4096:4096")
# What lets a container trust the same package servers as this machine.
TRUST = ("/usr/local/share/ca-certificates", "/etc/pip.conf")

CLONE_NEWUSER, EPERM, ENOSYS = 0x1000_0000, 1, 38
LANDLOCK_CALLS = ["landlock_create_ruleset", "landlock_add_rule", "landlock_restrict_self"]


def podman(*arguments):
    ran = subprocess.run(
        [*PODMAN, *map(str, arguments)], capture_output=True, text=True, check=False
    )
    assert ran.returncode == 0, (ran.stdout + ran.stderr)[-8000:]
    return ran.stdout


def base_image(suite, folder):
    """Makes Debian with only apt, make and sudo, and a user `student` who may use sudo."""
    image = f"localhost/vexlab-test-{suite}"
    if image in podman("images", "--format={{.Repository}}").split():
        return image
    hooks = [f"copy-in {path} {Path(path).parent}" for path in TRUST if Path(path).exists()]
    hooks += ['chroot "$1" update-ca-certificates', 'chroot "$1" useradd --create-home student']
    hooks += ['echo "student ALL=(ALL) NOPASSWD: ALL" > "$1/etc/sudoers.d/student"']
    options = ["--variant=apt", "--include=ca-certificates,make,sudo", "--quiet"]
    options += [f"--customize-hook={hook}" for hook in hooks]
    subprocess.run(["mmdebstrap", *options, suite, folder / "base.tar"], check=True)
    path = "ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
    podman("import", f"--change={path}", folder / "base.tar", image)
    return image


def without_user_namespaces(folder, landlock=True):
    """Gives the option for a profile that forbids them, as Docker's does and Podman's does not."""

    def refusal(names, error, **more):
        return {"names": names, "action": "SCMP_ACT_ERRNO", "errnoRet": error} | more

    flag = {"index": 0, "value": CLONE_NEWUSER, "valueTwo": CLONE_NEWUSER}
    calls = [
        refusal(["unshare", "setns"], EPERM),
        refusal(["clone"], EPERM, args=[flag | {"op": "SCMP_CMP_MASKED_EQ"}]),
        refusal(["clone3", *([] if landlock else LANDLOCK_CALLS)], ENOSYS),
    ]
    profile = folder / f"seccomp-{landlock}.json"
    profile.write_text(json.dumps({"defaultAction": "SCMP_ACT_ALLOW", "syscalls": calls}))
    return f"--security-opt=seccomp={profile}"


class Container:
    def __init__(self, name):
        self.name = name

    def shell(self, script, user="root"):
        """Runs a script that must succeed, and gives all that it printed."""
        return podman("exec", f"--user={user}", self.name, "sh", "-ec", f"exec 2>&1; cd; {script}")

    def put(self, source, target, owner="root"):
        podman("cp", source, f"{self.name}:{target}")
        self.shell(f"chown -R {owner}: '{target}'")


@contextmanager
def running(image, *options):
    name = f"vexlab-test-{uuid.uuid4().hex[:8]}"
    # Something must collect orphans, as a real machine's first process does.
    idle = ("bash", "-c", "while :; do sleep 1000 & wait; done")
    podman("run", "--detach", f"--name={name}", *LIMITS, *options, image, *idle)
    try:
        yield Container(name)
    finally:
        podman("rm", "--force", "--time=0", name)


def checkout(folder):
    """Copies the working tree as a clone would have it, with uncommitted work."""
    litter = shutil.ignore_patterns(".venv", ".*_cache", "__pycache__", "dist", "*.tar.gz")
    return shutil.copytree(ROOT, folder / "vexlab", ignore=litter)
