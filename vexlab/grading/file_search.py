"""Finds a lab's files in what one student handed in, and accounts for every other file."""

import codecs
import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from operator import attrgetter

from vexlab.grading import file_names
from vexlab.grading.attempts import NOT_THE_LABS, Attempt, Keep, Version
from vexlab.grading.file_names import Fit
from vexlab.grading.handed_out import HandedOut
from vexlab.grading.uploads import MAX_ARCHIVE_BYTES, NotRead, Origin, Refused, Upload, unpack
from vexlab.labs import catalog, submission
from vexlab.labs.workspace import ANSWERS_FILE, MAX_FILE_BYTES

# Each version of a task's file is a job, and each archive inside another is unpacked.
MAX_VERSIONS = 8
MAX_CANDIDATES = 500
MAX_INNER_ARCHIVES = 8


@dataclass(frozen=True, eq=False)
class _Candidate:
    file: str
    member: Upload
    upload: Upload
    contents: bytes
    fit: Fit
    version: Version

    @property
    def is_work(self) -> bool:
        return self.fit > Fit.POSSIBLE and not self.version.is_untouched

    @property
    def home(self) -> str:
        return str(self.upload.path) if self.upload.is_archive else self.upload.entry


def _is_renewal(later: Upload, earlier: Upload) -> bool:
    return file_names.unrepeated(later.name) == file_names.unrepeated(earlier.name)


def _follows(later: Upload, earlier: Upload) -> bool:
    """Files that were copied together are not in order, and nor are one attempt's attachments."""
    are_numbered = later.origin is earlier.origin is Origin.CANVAS
    if later.run != earlier.run and not are_numbered:
        return later.run > earlier.run
    if later.origin is not earlier.origin or later.order - earlier.order < 1:
        return False
    is_one_attempt = are_numbered and (later.entry, later.run) == (earlier.entry, earlier.run)
    return not is_one_attempt or _is_renewal(later, earlier)


class _Search:
    def __init__(self, handed_out: HandedOut) -> None:
        self.handed_out, self.attempt = handed_out, Attempt()
        self.candidates: list[_Candidate] = []
        # A document or a picture that may show a task's file, by that file.
        self.documents: dict[str, str] = {}
        self._other_labs = catalog.all_labs().keys() - {handed_out.lab.name}
        self._inner_archives = 0

    def _members(self, archive: Upload, packed: bytes) -> list[Upload]:
        members = [member for member in unpack(archive, packed) if not member.is_clutter]
        indexes = (m for m in members if m.path == archive.path / submission.INDEX)
        named = next((submission.lab_named_in(m.read(MAX_FILE_BYTES)) for m in indexes), None)
        if named not in (None, self.handed_out.lab.name) and not archive.is_vouched_for:
            self.attempt.unused[str(archive.path)] = f"it is a submission for the {named} lab"
            return []
        if not members:
            self.attempt.unused[str(archive.path)] = "it is empty"
        return members

    def _fits(self, member: Upload) -> dict[str, Fit]:
        folders, files = member.path.parts[1:-1], self.handed_out.files
        fits = {file: file_names.fit(member.name, folders, file, files) for file in files}
        is_elsewhere = not self._other_labs.isdisjoint(folders)
        most = Fit.POSSIBLE if is_elsewhere else Fit.NAMED
        return {file: min(fit, most) for file, fit in fits.items() if fit}

    def _consider(self, member: Upload, upload: Upload, archive_sha256: str) -> None:
        path, fits = str(member.path), self._fits(member)
        self.attempt.unused[path] = NOT_THE_LABS
        is_named = any(fit > Fit.POSSIBLE for fit in fits.values())
        if len(self.candidates) > MAX_CANDIDATES:
            return
        if file_names.is_prose(member.name):
            self.attempt.prose[path] = member.digest()
        if member.name.lower().endswith(file_names.DOCUMENTS):
            self.documents |= dict.fromkeys(fits.keys() - {ANSWERS_FILE}, path)
            return
        try:
            contents = member.read(MAX_FILE_BYTES)
        except NotRead:
            # A link with no suffix may stand for a whole folder of work.
            if is_named or (member is upload and not member.path.suffix):
                raise
            return
        is_a_copy = not is_named or self.handed_out.is_in_bundle(member.path)
        if is_a_copy and self.handed_out.has_contents(contents):
            del self.attempt.unused[path]
            return
        untouched = {file for file in fits if self.handed_out.is_untouched(file, contents)}
        is_text = b"\0" not in contents or contents.startswith(codecs.BOM_UTF16_LE)
        for file, fit in fits.items():
            if fit > Fit.POSSIBLE or (is_text and not untouched):
                digest = hashlib.sha256(contents).hexdigest()
                came_in = upload.came_in or (str(upload.path), archive_sha256)
                version = Version(path, digest, *came_in, upload.is_late, file in untouched)
                self.candidates.append(_Candidate(file, member, upload, contents, fit, version))

    def look_at(self, member: Upload, upload: Upload, archive_sha256: str = "") -> None:
        if self.handed_out.has_path(member.path):
            return
        try:
            if not member.is_archive:
                self._consider(member, upload, archive_sha256)
                return
            self._inner_archives += member is not upload
            if member is not upload and self._inner_archives > MAX_INNER_ARCHIVES:
                raise Refused(f"{member.path} is beyond {MAX_INNER_ARCHIVES} inner archives.")
            packed = member.read(MAX_ARCHIVE_BYTES)
            for inner in self._members(member, packed):
                self.look_at(inner, upload, archive_sha256 or hashlib.sha256(packed).hexdigest())
        except Refused as refusal:
            self.attempt.unused.pop(str(member.path), None)
            self.attempt.unreadable[str(member.path)] = str(refusal)


def _replacement(one: _Candidate, rivals: Iterable[_Candidate]) -> _Candidate | None:
    """Finds what surely takes its place: a later download's file, or a later one of its name.

    Of the attachments in one Canvas download, even the earlier may be the one that was meant.
    """
    for rival in (r for r in rivals if r.is_work and _follows(r.upload, one.upload)):
        is_renewed = one.upload.origin is Origin.OWN and _is_renewal(rival.upload, one.upload)
        if is_renewed or rival.upload.run != one.upload.run:
            return rival
    return None


def _is_outdated(one: _Candidate, named: Sequence[_Candidate]) -> bool:
    """A later archive is a whole attempt if it overlaps. A loose file replaces its namesake."""
    beside = {other.file for other in named if other.upload is one.upload} - {ANSWERS_FILE}
    return any(
        other.file == one.file or (other.upload.is_archive and other.file in beside)
        for other in named
        if _follows(other.upload, one.upload)
    )


def _is_outranked(one: _Candidate, rivals: Iterable[_Candidate]) -> bool:
    """A better name wins, and so does a file nearer the top of the same folder or archive."""
    depth = len(one.member.path.parts)
    return any(
        rival.fit > one.fit
        or (
            rival.fit == one.fit and rival.home == one.home and len(rival.member.path.parts) < depth
        )
        for rival in rivals
    )


def _ranked(file: str, search: _Search) -> Iterator[tuple[_Candidate, bool]]:
    """Gives each candidate for a file that is still in the running, and whether it is likely."""
    named = [one for one in search.candidates if one.fit > Fit.POSSIBLE]
    own = sorted(
        (one for one in search.candidates if one.file == file),
        key=lambda one: (-one.fit, -one.upload.order, len(one.member.path.parts)),
    )
    current = [one for one in own if one.fit > Fit.POSSIBLE and not _is_outdated(one, named)]
    worked_on = [one for one in current if one.is_work]
    likely = [one for one in worked_on if not _is_outranked(one, worked_on)] or current[:1]
    yield from ((one, True) for one in likely)
    for one in (one for one in own if one not in likely):
        if one.version.is_untouched:
            search.attempt.unused[one.version.path] = f"it is {file} as it was handed out"
        elif later := _replacement(one, own):
            search.attempt.unused[one.version.path] = f"{later.version.path} came later"
        elif one.fit > Fit.REMOTE or not worked_on:
            yield one, False


def _versions(file: str, search: _Search, keep: Keep) -> list[Version]:
    attempt, distinct = search.attempt, dict[str, tuple[_Candidate, bool]]()
    for one, is_likely in _ranked(file, search):
        first, _is_likely = distinct.setdefault(one.version.sha256, (one, is_likely))
        attempt.unused[one.version.path] = f"it is the same as {first.version.path}"
    found = list(distinct.values())
    for one, is_likely in found[MAX_VERSIONS:]:
        why = f"there are over {MAX_VERSIONS} files that could be {file}"
        attempt.unused[one.version.path] = why
        if is_likely or not found[0][1]:
            attempt.unreadable[one.version.upload] = f"In {one.version.upload}, {why}."
    return [
        replace(one.version, sha256=keep(one.contents), is_unlikely=not is_likely)
        for one, is_likely in found[:MAX_VERSIONS]
    ]


def find(uploads: Iterable[Upload], handed_out: HandedOut, keep: Keep) -> Attempt:
    """`keep` stores a file that may be graded, and gives its hash."""
    search = _Search(handed_out)
    attempt, uploads = search.attempt, [upload for upload in uploads if not upload.is_clutter]
    for _run, together in groupby(sorted(uploads, key=attrgetter("run")), attrgetter("run")):
        # Whoever uploads again after a failure no longer means the upload that failed.
        attempt.unused |= attempt.unreadable
        attempt.unreadable.clear()
        for upload in together:
            search.look_at(upload, upload)
    if len(search.candidates) > MAX_CANDIDATES:
        last = search.candidates[-1].version.upload
        why = f"With {last}, over {MAX_CANDIDATES} files could be the lab's."
        return Attempt(unreadable={last: why})
    for file in handed_out.files:
        if versions := _versions(file, search, keep):
            attempt.versions[file] = versions
        if file in search.documents and all(v.is_untouched for v in attempt.likely(file)):
            document = search.documents[file]
            attempt.unused.pop(document, None)
            attempt.unreadable[document] = f"{document} is a document, and cannot be compiled."
    for version in (version for found in attempt.versions.values() for version in found):
        attempt.unused.pop(version.path, None)
    return attempt
