"""The files that may be one student's work on each task, and the files that are not."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from vexlab.labs.workspace import ANSWERS_FILE

NOT_THE_LABS = "it is none of the lab's files"
FOR_THE_STAFF = "it is a document for the staff to read"

Keep = Callable[[bytes], str]


@dataclass(frozen=True)
class Version:
    """One file that may be the student's work on a task."""

    path: str
    sha256: str
    # The upload that it came in, and that upload's hash if it is an archive.
    upload: str
    archive_sha256: str = ""
    is_late: bool | None = None
    is_untouched: bool = False
    # It is probably not the one that was meant, so it matters only if it would earn more.
    is_unlikely: bool = False
    # The overrides name it, or the upload that it is in.
    is_chosen: bool = False


@dataclass
class Attempt:
    # By the name that the lab gives the file. The likeliest comes first.
    versions: dict[str, list[Version]] = field(default_factory=dict)
    # Every other file, with the reason that it is not used.
    unused: dict[str, str] = field(default_factory=dict)
    # What may hold work and cannot be read, with the reason.
    unreadable: dict[str, str] = field(default_factory=dict)
    # The hash of each file that may hold written answers, by its path.
    prose: dict[str, str] = field(default_factory=dict)

    def likely(self, file: str) -> list[Version]:
        return [version for version in self.versions.get(file, []) if not version.is_unlikely]

    def likeliest(self) -> dict[str, Version]:
        return {file: found[0] for file in self.versions if (found := self.likely(file))}

    @property
    def has_work(self) -> bool:
        return bool(self.versions.keys() - {ANSWERS_FILE})

    def under(self, chosen: "Attempt") -> "Attempt":
        """Lets the files that an override names replace ours. A starter hides nothing."""
        versions, unused = dict(self.versions), self.unused | chosen.unused
        for file, theirs in chosen.versions.items():
            hashes = {version.sha256 for version in theirs}
            ours = [version for version in versions.get(file, []) if version.sha256 not in hashes]
            if any(not version.is_untouched for version in chosen.likely(file)):
                displaced = (version.path for version in versions.get(file, []))
                unused |= dict.fromkeys(displaced, "the overrides name another file")
                versions[file] = [replace(version, is_chosen=True) for version in theirs]
            elif chosen.likely(file):
                versions[file] = theirs + [replace(v, is_unlikely=True) for v in ours]
            else:
                versions[file] = ours + theirs
        used = {version.path for found in versions.values() for version in found}
        unused = {path: why for path, why in unused.items() if path not in used}
        return Attempt(
            versions, unused, self.unreadable | chosen.unreadable, self.prose | chosen.prose
        )


def receipt(files: dict[str, Version]) -> str:
    """Gives the hash of the one archive that the files came in, or else of their list of hashes."""
    archives = {version.archive_sha256 for version in files.values()}
    if len(archives) == 1 and all(archives):
        return archives.pop()
    listing = "".join(f"{version.sha256}  {file}\n" for file, version in sorted(files.items()))
    return hashlib.sha256(listing.encode()).hexdigest()
