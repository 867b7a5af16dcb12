"""Finds the files that overrides name: in the download, outside it, or from a past run."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath

from vexlab.errors import LabError
from vexlab.grading import attempts, downloads, file_names
from vexlab.grading.attempts import Attempt, Keep, Version
from vexlab.grading.handed_out import HandedOut
from vexlab.grading.handins import Handin
from vexlab.grading.overrides import NamedFile
from vexlab.grading.uploads import MAX_ARCHIVE_BYTES, Refused, Upload, unpack
from vexlab.labs.workspace import MAX_FILE_BYTES


def path_of(named: NamedFile) -> PurePosixPath:
    return downloads.as_path(named.name)


def _refuse(named: NamedFile, problem: str, remedy: str) -> LabError:
    return LabError(f"{named.place}: {named.name} {problem}.", remedy)


def _at(path: PurePosixPath, uploads: Sequence[Upload]) -> Iterator[Upload]:
    """Gives the file at a path, or those under it, even if the way leads through archives."""
    for upload in uploads:
        if upload.path.is_relative_to(path):
            yield upload
        elif upload.is_archive and path.is_relative_to(upload.path):
            yield from _at(path, unpack(upload, upload.read(MAX_ARCHIVE_BYTES)))


@dataclass(frozen=True)
class Finder:
    handed_out: HandedOut
    keep: Keep
    # Where a file outside the download may lie.
    folders: Sequence[Path]

    def _outside(self, named: NamedFile) -> list[Upload]:
        """The name may go on into an archive, so the longest part of it that exists is opened."""
        typed = Path(named.name.replace("\\", "/"))
        for folder in self.folders:
            for start in (typed, *typed.parents[:-1]):
                place, path = folder / start, downloads.as_path(str(start))
                if place.is_file():
                    opener = partial(downloads.open_plain, place.resolve())
                    return list(_at(path_of(named), [Upload(path, 0, opener)]))
                if start == typed and place.is_dir():
                    inside = downloads.folder_files(place)
                    return [replace(upload, path=path / upload.path) for upload in inside]
        return []

    def _file_for(self, named: NamedFile, upload: Upload) -> str:
        """Decides which of the lab's files a single file stands for."""
        if named.task:
            return self.handed_out.lab.task(named.task).file
        files = self.handed_out.files
        fits = {file: file_names.fit(upload.name, (), file, files) for file in files}
        best = [file for file, fit in fits.items() if fit and fit == max(fits.values())]
        if len(best) != 1:
            raise _refuse(named, "does not say which task it is for", "Fill in the row's task.")
        return best[0]

    def _attempt_of(self, named: NamedFile, found: list[Upload]) -> Attempt:
        one = found[0]
        if one.path == path_of(named) and not one.is_archive:
            if one.name.lower().endswith(file_names.DOCUMENTS) and not named.task:
                return Attempt(unused={str(one.path): "it is a document for the staff to read"})
            contents, file = one.read(MAX_FILE_BYTES), self._file_for(named, one)
            path = str(one.path)
            return Attempt({file: [Version(path, self.keep(contents), path, is_late=one.is_late)]})
        attempt = attempts.find(found, self.handed_out, self.keep)
        if not attempt.versions:
            raise Refused(
                next(iter(attempt.unreadable.values()), "It has none of the lab's files.")
            )
        return attempt

    def _remembered(self, named: NamedFile, handin: Handin) -> Attempt | None:
        """A straggler's download lacks what the overrides chose from the class's."""
        path, attempt = path_of(named), Attempt()
        for claim in (claim for claim in handin.claims if named.name in claim.entries):
            return claim.attempt
        for file in self.handed_out.files:
            for version in handin.versions(file):
                stored = PurePosixPath(version.path)
                if stored.is_relative_to(path) and version not in attempt.versions.get(file, []):
                    likely = replace(version, is_unlikely=version.is_unlikely and stored != path)
                    attempt.versions.setdefault(file, []).append(likely)
        is_known = named in handin.override.files or named.name in handin.labels
        return attempt if attempt.versions or is_known else None

    def _only_its_task(self, named: NamedFile, attempt: Attempt) -> Attempt:
        file = self.handed_out.lab.task(named.task).file
        versions = attempt.likely(file) or attempt.versions.get(file, [])
        if len(versions) != 1:
            problem = f"has {len(versions)} files that could be {file}"
            raise _refuse(named, problem, f"Name one, as in {named.name}/{file}.")
        return Attempt({file: [replace(versions[0], is_unlikely=False, is_untouched=False)]})

    def attempt(self, named: NamedFile, own: Sequence[Upload], past: Handin | None) -> Attempt:
        """`own` is what the download has for the student."""
        try:
            found = list(_at(path_of(named), own)) or self._outside(named)
            attempt = self._attempt_of(named, found) if found else None
        except Refused as refusal:
            raise _refuse(named, "cannot be graded", f"{refusal} Name another.") from refusal
        except OSError as error:
            raise _refuse(named, f"cannot be read ({error.strerror})", "Name another.") from error
        attempt = attempt or (self._remembered(named, past) if past else None)
        if attempt is None:
            raise _refuse(
                named,
                f"is neither in the download nor in {self.folders[0]}",
                "Give its path from the top of either, as in work.zip/lab/attack.c.",
            )
        return self._only_its_task(named, attempt) if named.task and attempt.versions else attempt

    def chosen(
        self, names: Sequence[NamedFile], own: Sequence[Upload], past: Handin | None
    ) -> list[Attempt]:
        """Gives what to lay over a student's own attempt, in order. A task's file comes last."""
        whole, of_tasks = Attempt(), []
        for named in names:
            attempt = self.attempt(named, own, past)
            if named.task:
                of_tasks.append(attempt)
                continue
            # Where two rows offer different files for one task, both are graded and compared.
            for file, versions in attempt.versions.items():
                known = whole.versions.setdefault(file, [])
                known += [v for v in versions if all(v.sha256 != other.sha256 for other in known)]
            whole.unused |= attempt.unused
            whole.unreadable |= attempt.unreadable
        return [whole] * any(not named.task for named in names) + of_tasks
