"""Where the project's sources and the build cache are."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parent

# A wheel carries the source folders inside the package; in a checkout they are beside it.
SOURCES = _PACKAGE / "sources" if (_PACKAGE / "sources").is_dir() else _PACKAGE.parent


def cache_root() -> Path:
    return Path(os.environ.get("VEXLAB_CACHE") or platformdirs.user_cache_path("vexlab")).resolve()
