"""The Debian mirrors that this machine's apt already uses."""

import shutil
import subprocess


def _labelled(label: str) -> str | None:
    if shutil.which("apt-get") is None:
        return None
    query = [
        "apt-get",
        "indextargets",
        "--format",
        "$(REPO_URI)",
        "Origin: Debian",
        f"Label: {label}",
    ]
    found = subprocess.run(query, capture_output=True, text=True, check=False).stdout.split()
    return found[0] if found else None


def debian() -> str | None:
    return _labelled("Debian")


def debian_security() -> str | None:
    """Finds the security archive. If apt lists none, it lies beside the main archive."""
    main = debian()
    return _labelled("Debian-Security") or (main and f"{main.rstrip('/')}-security")
