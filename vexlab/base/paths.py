"""Where the project's sources and the build cache are."""

import os
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]

# A wheel carries the source folders inside the package; in a checkout they are beside it.
SOURCES = PACKAGE / "sources" if (PACKAGE / "sources").is_dir() else PACKAGE.parent


def cache_root() -> Path:
    """Gives the folder of the build cache, which VEXLAB_CACHE may name."""
    if named := os.environ.get("VEXLAB_CACHE"):
        return Path(named).resolve()
    # bootstrap.sh names the cache, since it uses this package before pip has installed anything.
    import platformdirs

    return platformdirs.user_cache_path("vexlab").resolve()
