"""Downloads a file whose hash is known, from the first of several places that has it."""

import hashlib
from collections.abc import Sequence

from vexlab.base.errors import MachineError

MAX_BYTES = 512 << 20
_SILENCE_SECONDS = 60
_TRIES = 3


class UnavailableError(MachineError):
    """No place gave the right file."""


def _attempt(url: str, sha256: str) -> bytes | str:
    """Gives the file, or why this place did not."""
    # These load TLS, which every run with a full cache would otherwise wait for.
    import http.client
    import urllib.error
    import urllib.request

    for _ in range(_TRIES):
        try:
            with urllib.request.urlopen(url, timeout=_SILENCE_SECONDS) as response:
                contents: bytes = response.read(MAX_BYTES)
            if hashlib.sha256(contents).hexdigest() == sha256:
                return contents
            why = "the file there has another hash"
        except urllib.error.HTTPError as error:
            why = f"HTTP status {error.code}"
            if error.code < 500:
                break
        except (OSError, http.client.HTTPException) as error:
            why = str(getattr(error, "reason", error))
    return why


def fetch(title: str, urls: Sequence[str], sha256: str, remedy: str) -> bytes:
    failures = ""
    for url in urls:
        if isinstance(outcome := _attempt(url, sha256), bytes):
            return outcome
        failures += f"\n  {url}: {outcome}"
    raise UnavailableError(f"Cannot download {title}:{failures}", remedy)
