"""Finds the files that overrides name, in the download or outside it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path, PurePosixPath

from vexlab.base.errors import LabError
from vexlab.grading import attempts, downloads, file_names, file_search
from vexlab.grading.attempts import Attempt, Keep, Version
from vexlab.grading.file_names import Fit
from vexlab.grading.handed_out import HandedOut
from vexlab.grading.overrides import NamedFile
from vexlab.grading.uploads import MAX_ARCHIVE_BYTES, Refused, Upload, unpack
from vexlab.labs.workspace import MAX_FILE_BYTES


def path_of(named: NamedFile) -> PurePosixPath:
    return downloads.as_path(named.name)


def touches(named: NamedFile, upload: Upload) -> bool:
    """Tells whether a name is that of an upload, of a folder around it, or of a file inside it."""
    return upload.path.is_relative_to(path_of(named)) or path_of(named).is_relative_to(upload.path)


def _refuse(named: NamedFile, problem: str, remedy: str) -> LabError:
    return LabError(f"{named.place}: {named.name} {problem}.", remedy)


def require_work(named: NamedFile, attempt: Attempt) -> None:
    if not attempt.versions:
        why = next(iter(attempt.unreadable.values()), "It has none of the lab's files.")
        raise _refuse(named, "cannot be graded", f"{why} Name another file, or give a score.")


def _at(path: PurePosixPath, uploads: Sequence[Upload]) -> Iterator[Upload]:
    """Gives the file at a path, or those under it, even if the way leads through archives."""
    for upload in uploads:
        if upload.path.is_relative_to(path):
            yield replace(upload, is_vouched_for=True)
        elif upload.is_archive and path.is_relative_to(upload.path):
            yield from _at(path, unpack(upload, upload.read(MAX_ARCHIVE_BYTES)))


@dataclass(frozen=True)
class Finder:
    handed_out: HandedOut
    keep: Keep
    # Where a file outside the download may lie, and earlier runs' copies of such files.
    folders: Sequence[Path]
    copies: Sequence[Upload]
    # Each such file that was asked for.
    outside: dict[PurePosixPath, Upload] = field(default_factory=dict)

    def _on_disk(self, named: NamedFile) -> list[Upload]:
        """The name may go on into an archive, so the longest part of it that exists is opened."""
        typed = Path(named.name.replace("\\", "/"))
        for folder in self.folders:
            for start in (typed, *typed.parents[:-1]):
                place, path = folder / start, downloads.as_path(str(start))
                if place.is_file():
                    return [Upload(path, 0, partial(downloads.open_plain, place.resolve()))]
                if start == typed and place.is_dir():
                    inside = downloads.folder_files(place)
                    return [replace(upload, path=path / upload.path) for upload in inside]
        return []

    def _outside(self, named: NamedFile) -> list[Upload]:
        uploads = self._on_disk(named) or [copy for copy in self.copies if touches(named, copy)]
        self.outside.update({upload.path: upload for upload in uploads})
        return list(_at(path_of(named), uploads))

    def _file_for(self, named: NamedFile, upload: Upload) -> str:
        """Decides which of the lab's files a single file stands for."""
        if named.task:
            return self.handed_out.lab.task(named.task).file
        files = self.handed_out.files
        fits = {file: file_names.fit(upload.name, (), file, files) for file in files}
        best = [file for file, fit in fits.items() if Fit.REMOTE < fit == max(fits.values())]
        if len(best) != 1:
            raise _refuse(named, "does not say which task it is for", "Fill in the row's task.")
        return best[0]

    def _attempt_of(self, named: NamedFile, found: list[Upload]) -> Attempt:
        one = max(found, key=lambda upload: upload.run)
        if one.path != path_of(named) or one.is_archive:
            attempt = file_search.find(found, self.handed_out, self.keep)
            require_work(named, attempt)
            return attempt
        path = str(one.path)
        if one.name.lower().endswith(file_names.DOCUMENTS) and not named.task:
            return Attempt(unused={path: attempts.FOR_THE_STAFF}, prose={path: one.digest()})
        sha256 = self.keep(one.read(MAX_FILE_BYTES))
        return Attempt({self._file_for(named, one): [Version(path, sha256, path, "", one.is_late)]})

    def _only_its_task(self, named: NamedFile, attempt: Attempt) -> Attempt:
        file = self.handed_out.lab.task(named.task).file
        versions = attempt.likely(file) or attempt.versions.get(file, [])
        if len(versions) != 1:
            problem = f"has {len(versions)} files that could be {file}"
            raise _refuse(named, problem, f"Name one, as in {named.name}/{file}.")
        return Attempt({file: [replace(versions[0], is_unlikely=False, is_untouched=False)]})

    def _attempt(self, named: NamedFile, own: Sequence[Upload]) -> Attempt:
        try:
            found = list(_at(path_of(named), own)) or self._outside(named)
            attempt = self._attempt_of(named, found) if found else None
        except Refused as refusal:
            raise _refuse(named, "cannot be graded", f"{refusal} Name another.") from refusal
        except OSError as error:
            raise _refuse(named, f"cannot be read ({error.strerror})", "Name another.") from error
        if attempt is None:
            raise _refuse(
                named,
                f"is neither in the download nor in {self.folders[0]}",
                "Give its path from the top of either, as in work.zip/lab/attack.c.",
            )
        return self._only_its_task(named, attempt) if named.task else attempt

    def chosen(self, names: Sequence[NamedFile], own: Sequence[Upload]) -> list[Attempt]:
        """Gives what to lay over the attempt in a student's `own` uploads, in order."""
        whole, of_tasks = Attempt(), []
        for named in names:
            attempt = self._attempt(named, own)
            if named.task:
                of_tasks.append(attempt)
                continue
            # Where two rows offer different files for one task, both are graded and compared.
            for file, versions in attempt.versions.items():
                known = whole.versions.setdefault(file, [])
                known += [v for v in versions if all(v.sha256 != other.sha256 for other in known)]
            whole.unused |= attempt.unused
            whole.unreadable |= attempt.unreadable
            whole.prose |= attempt.prose
        return [whole] * any(not named.task for named in names) + of_tasks
