"""A bundle, unpacked for the sandbox: as it was given out, or with no lab's solution left in it."""

import hashlib
import io
import shutil
import sys
import zipfile
from pathlib import Path

from vexlab.base import prebuilt
from vexlab.base.errors import LabError
from vexlab.base.paths import PACKAGE
from vexlab.build.cache import Job, artifact, files_under
from vexlab.course.bundles import SOURCE_FOLDERS
from vexlab.labs import catalog
from vexlab.labs.starters import REGION

WORKER = (sys.executable, "-P", "-B", "-m", "vexlab.labs.worker")


def unpacked(packed: bytes) -> tuple[Path, Path]:
    """Gives the bundle's tree, and apart from that the files that were built from solutions."""

    def build(job: Job) -> None:
        try:
            with zipfile.ZipFile(io.BytesIO(packed)) as archive:
                archive.extractall(job.work)
        except zipfile.BadZipFile as error:
            raise LabError(
                f"The bundle is damaged ({error}).", "Restore it, or export it with --refresh."
            ) from error
        (folder,) = job.work.iterdir()
        folder.rename(job.out / "tree")
        job.run(sys.executable, "-m", "compileall", "-q", job.out / "tree" / PACKAGE.name)
        # Each stage that may read these gets a copy of its own.
        (job.out / "tree" / prebuilt.PREBUILT / prebuilt.REFERENCE).rename(
            job.out / prebuilt.REFERENCE
        )
        (job.out / prebuilt.REFERENCE).chmod(0o700)

    inputs = [hashlib.sha256(packed).hexdigest()]
    folder = artifact("bundle", "Unpacking the bundle", inputs, build)
    return folder / "tree", folder / prebuilt.REFERENCE


def without_earlier_solutions(tree: Path) -> Path:
    """Copies the tree for a compiler, which a student's file can tell to read any file in it.

    A bundle has the solutions of earlier labs, and a served class may still be working on those.
    """
    tasks = (task for lab in catalog.all_labs().values() for task in lab.all_tasks)
    telling = sorted(source for task in tasks for source in task.withheld)

    def build(job: Job) -> None:
        copy = shutil.copytree(tree, job.out / "tree")
        job.run(*WORKER, "ship", cwd=copy / prebuilt.PREBUILT, env={"PYTHONPATH": str(tree)})
        for top in SOURCE_FOLDERS:
            for path in files_under(copy / top).values():
                if REGION.search(text := path.read_bytes().decode(errors="replace")):
                    path.write_text(REGION.sub("", text))
        for name in telling:
            (copy / name).unlink(missing_ok=True)

    inputs = [tree.parent, *telling]
    return artifact("bundle", "Taking the solutions out of a copy", inputs, build) / "tree"
