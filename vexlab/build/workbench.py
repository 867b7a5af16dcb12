"""A lasting copy of a large source tree, so that make rebuilds only what an edit touches.

The artifact that a build leaves is still named by its inputs. The workbench only makes it sooner.
"""

import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from vexlab.base.errors import LabError
from vexlab.base.paths import cache_root
from vexlab.build.cache import Job


@contextmanager
def workbench(job: Job, name: str, pristine: Path, changes: Mapping[str, Path]) -> Iterator[Path]:
    """Yields `pristine` with `changes` laid over it, and an earlier build's objects in place."""
    bench = cache_root() / f"workbench-{name}"
    tree = bench / "tree"
    ledger, started = bench / "changed.json", bench / "started"
    with job.holding(bench):
        if not ledger.exists():
            shutil.rmtree(bench, ignore_errors=True)
            bench.mkdir()
            job.run("cp", "--archive", "--link", pristine, tree)
            ledger.write_text("[]")
        elif started.exists():
            # A killed build may have left half-written files that make would take for finished.
            job.run("find", tree, "-type", "f", "-newer", started, "-delete")

        earlier = set(json.loads(ledger.read_text()))
        _replace(ledger, json.dumps(sorted(earlier | changes.keys())).encode())
        for file in earlier | changes.keys():
            wanted = changes.get(file, pristine / file)
            if wanted.exists():
                _replace(tree / file, wanted.read_bytes())
            else:
                (tree / file).unlink(missing_ok=True)

        started.touch()
        try:
            yield tree
        except LabError:
            started.unlink()  # make stopped by itself, so what it left is sound.
            raise
        started.unlink()


def _replace(path: Path, contents: bytes) -> None:
    """Leaves an equal file's time alone, and never writes through a link to the pristine tree."""
    if path.exists() and path.read_bytes() == contents:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(path.name + ".draft")
    draft.write_bytes(contents)
    draft.replace(path)
