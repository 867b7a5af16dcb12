"""The Debian mirrors that this machine's apt uses, or that the private tools came from."""

import shutil
import subprocess
from pathlib import Path

from vexlab.base import private_tools

# It keeps every file that Debian has ever served, by its SHA-1.
DEBIAN_SNAPSHOTS = "https://snapshot.debian.org/file"
_LIST_OF_MIRRORS = "mirror+file:"


def _known_to_apt(label: str) -> str | None:
    if shutil.which("apt-get") is None:
        return None
    query = ["apt-get", "indextargets", "--format", "$(REPO_URI)"]
    query += ["Origin: Debian", f"Label: {label}"]
    found = subprocess.run(query, capture_output=True, text=True, check=False).stdout.split()
    if found and found[0].startswith(_LIST_OF_MIRRORS):
        listed = Path(found[0].removeprefix(_LIST_OF_MIRRORS)).read_text().split()
        found = [word for word in listed if "://" in word]
    return found[0].rstrip("/") if found else None


def _of_the_private_tools() -> str | None:
    root = private_tools.in_use()
    noted = root and root / private_tools.MIRROR
    return noted.read_text().strip() if noted and noted.exists() else None


def debian() -> str | None:
    return _known_to_apt("Debian") or _of_the_private_tools()


def debian_security() -> str | None:
    """Finds the security archive. If apt lists none, it lies beside the main archive."""
    main = debian()
    return _known_to_apt("Debian-Security") or (main and f"{main}-security")
