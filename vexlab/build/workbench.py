"""A lasting copy of a large source tree, so that make rebuilds only what an edit touches.

The artifact that a build leaves is still named by its inputs. The workbench only makes it sooner.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from vexlab.base.errors import LabError, MachineError
from vexlab.base.paths import cache_root
from vexlab.build.cache import COMPLETE, Job, matches_listing, remove, write_listing


@contextmanager
def workbench(job: Job, name: str, pristine: Path, changes: Mapping[str, Path]) -> Iterator[Path]:
    """Yields `pristine` with `changes` laid over it, and an earlier build's objects in place."""
    bench = cache_root() / f"workbench-{name}"
    tree = bench / "tree"
    ledger, started = bench / "changed.json", bench / "started"
    with job.holding(bench):
        if started.exists() and tree.exists():
            # A killed build may have left half-written files that make would take for finished.
            job.run("find", tree, "-type", "f", "-newer", started, "-delete")
            write_listing(bench, tree)
        earlier = _changed_earlier(ledger) if matches_listing(bench, tree) else None
        if earlier is None:
            if bench.exists():
                remove(bench)
            bench.mkdir()
            job.run("cp", "--archive", "--link", pristine, tree)
            earlier = set()

        _replace(ledger, json.dumps(sorted(earlier | changes.keys())).encode())
        for file in earlier | changes.keys():
            wanted = changes.get(file, pristine / file)
            if wanted.exists():
                _replace(tree / file, wanted.read_bytes())
            else:
                (tree / file).unlink(missing_ok=True)

        write_listing(bench, tree)
        (bench / COMPLETE).touch()
        started.touch()
        try:
            yield tree
        except LabError as error:
            # If make stopped by itself, what it left is sound.
            if not isinstance(error, MachineError):
                write_listing(bench, tree)
                started.unlink()
            raise
        write_listing(bench, tree)
        started.unlink()


def _changed_earlier(ledger: Path) -> set[str] | None:
    try:
        return set(json.loads(ledger.read_text()))
    except (OSError, ValueError):
        return None


def _replace(path: Path, contents: bytes) -> None:
    """Leaves an equal file's time alone, and never writes through a link to the pristine tree."""
    if path.exists() and path.read_bytes() == contents:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(path.name + ".draft")
    draft.write_bytes(contents)
    draft.replace(path)
