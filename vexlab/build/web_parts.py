"""The editor and the terminal of `vexlab serve`, as Debian has built them, so no one needs Node."""

from pathlib import Path, PurePosixPath

from vexlab.base.mirrors import DEBIAN_SNAPSHOTS
from vexlab.base.private_tools.debian_archive import files_of
from vexlab.build import downloads
from vexlab.build.cache import Job, artifact
from vexlab.build.downloads import Source

CODEMIRROR = Source(
    "codemirror",
    "5.65.0",
    "518e328223a06ece89bb70627563a5155f08a4d1117b04772ff7c933bdaff2c2",
    "pool/main/c/codemirror-js/libjs-codemirror_5.65.0+~cs5.83.9-3_all.deb",
    (f"{DEBIAN_SNAPSHOTS}/82da41af232904f84006fa5278866b3bfd17c119",),
)
XTERM = Source(
    "xterm",
    "5.3.0",
    "ecbbd3c46f23f601ab099672625011d3e4ab60f6bf5bab9b8902a0f2f57b508a",
    "pool/main/n/node-xterm/libjs-xterm_5.3.0-4_all.deb",
    (f"{DEBIAN_SNAPSHOTS}/86a83ecf38937276871782c8acdc5190e8f6bfb5",),
)
_FILES = {
    CODEMIRROR: (
        *("lib/codemirror.js", "lib/codemirror.css", "mode/clike/clike.js", "mode/toml/toml.js"),
        *("mode/markdown/markdown.js", "addon/edit/matchbrackets.js", "addon/comment/comment.js"),
    ),
    XTERM: ("xterm.js", "xterm.css", "addons/fit/xterm-addon-fit.js"),
}


def folder() -> Path:
    """Gives a folder with those files, each under its own last name, and their licences."""

    def build(job: Job) -> None:
        for source, names in _FILES.items():
            wanted = {PurePosixPath(n).name: f"javascript/{source.name}/{n}" for n in names}
            wanted[f"{source.name}-copyright.txt"] = f"doc/libjs-{source.name}/copyright"
            with files_of(downloads.archive(source).read_bytes()) as package:
                for name, inside in wanted.items():
                    file = package.extractfile(f"./usr/share/{inside}")
                    assert file
                    (job.out / name).write_bytes(file.read())

    return artifact("web-parts", "Unpacking the editor and the terminal", [], build)
