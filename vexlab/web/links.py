"""Each person's private link. A link is derived from a secret, so the file lists none of them."""

import base64
import fcntl
import hmac
import os
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import msgspec

from vexlab.base.errors import LabError
from vexlab.base.user_files import replace_user_file
from vexlab.grading.roster import key_of
from vexlab.grading.served import LINKS

FORMAT = 1
_TOKEN_BYTES = 24


@dataclass(frozen=True)
class Person:
    id: str
    name: str
    is_staff: bool = False
    email: str = ""

    @property
    def key(self) -> str:
        """Keeps a student whose ID is `staff` apart from the staff."""
        return "staff" if self.is_staff else f"student {key_of(self.id)}"


class _Saved(msgspec.Struct):
    format: int
    secret: str
    # How many times each person's link has been replaced.
    renewals: dict[str, int] = {}
    revoked: set[str] = set()


class Links:
    """Another process may revoke a link, so the file is read again whenever it has changed."""

    def __init__(self, folder: Path, people: Sequence[Person]) -> None:
        self._file, self.people = folder / LINKS, people
        self._known: tuple[tuple[int, int], _Saved, dict[str, Person]] | None = None
        with self._locked():
            if not self._file.exists():
                self._write(_Saved(FORMAT, secrets.token_hex(32)))
        # Servers on one host share their cookies, whatever their ports are.
        self.cookie = f"vexlab-{hmac.digest(self._read().secret.encode(), b'', 'sha256').hex()[:8]}"

    @contextmanager
    def _locked(self) -> Iterator[None]:
        folder = os.open(self._file.parent, os.O_RDONLY)
        try:
            fcntl.flock(folder, fcntl.LOCK_EX)
            yield
        finally:
            os.close(folder)

    def _write(self, saved: _Saved) -> None:
        replace_user_file(self._file, msgspec.json.encode(saved), private=True)
        self._known = None

    def _read(self) -> _Saved:
        try:
            saved = msgspec.json.decode(self._file.read_bytes(), type=_Saved)
        except msgspec.MsgspecError as error:
            raise LabError(
                f"{self._file} is damaged ({error}).",
                "Restore it from a backup. Deleting it keeps the work, but changes every link.",
            ) from error
        if saved.format > FORMAT:
            raise LabError(f"A newer vexlab made {self._file}.", "Upgrade this one.")
        return saved

    def _current(self) -> tuple[_Saved, dict[str, Person]]:
        status, known = self._file.stat(), self._known
        if known is None or known[0] != (status.st_ino, status.st_mtime_ns):
            saved = self._read()
            allowed = (one for one in self.people if one.key not in saved.revoked)
            owners = {self._token(saved, one): one for one in allowed}
            known = self._known = (status.st_ino, status.st_mtime_ns), saved, owners
        return known[1:]

    @staticmethod
    def _token(saved: _Saved, person: Person) -> str:
        message = f"{saved.renewals.get(person.key, 0)} {person.key}"
        token = hmac.digest(saved.secret.encode(), message.encode(), "sha256")[:_TOKEN_BYTES]
        return base64.urlsafe_b64encode(token).decode()

    def owner_of(self, token: str) -> Person | None:
        return self._current()[1].get(token)

    def link(self, person: Person, origin: str) -> str:
        """Gives no text for a person whose link is revoked."""
        saved, _owners = self._current()
        return "" if person.key in saved.revoked else f"{origin}/join/{self._token(saved, person)}"

    def replace(self, person: Person, with_a_new_one: bool) -> None:
        """Ends a person's link, and with it each browser that has used that link."""
        with self._locked():
            saved = self._read()
            saved.renewals[person.key] = saved.renewals.get(person.key, 0) + 1
            (saved.revoked.discard if with_a_new_one else saved.revoked.add)(person.key)
            self._write(saved)
