"""Sources come from the first place that has the pinned file. A server of our own plays each."""

import functools
import hashlib
import http.server
import threading
from dataclasses import replace

import pytest

from vexlab.base import mirrors
from vexlab.base.errors import MachineError
from vexlab.build import downloads
from vexlab.build.downloads import Source
from vexlab.course.archives import tarred

PINNED = [downloads.LINUX, downloads.OPENSBI, downloads.MUSL, downloads.BUSYBOX]


@pytest.fixture
def release(tmp_path, monkeypatch):
    """Makes a release of Linux, and puts it on the mirror, in the archive, or nowhere."""
    served = tmp_path / "served"
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=served)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("VEXLAB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("VEXLAB_TARBALLS", raising=False)
        monkeypatch.setattr(mirrors, "debian", lambda: f"{url}/mirror")
        monkeypatch.setattr(downloads, "linux_on_the_mirror", lambda _job: [])

        def make(version, *places):
            contents, name = tarred({"top/Makefile": version.encode()}), f"linux-{version}.tar.xz"
            for place in places:
                (served / place).mkdir(parents=True, exist_ok=True)
                (served / place / name).write_bytes(contents)
            sha256 = hashlib.sha256(contents).hexdigest()
            return Source("linux", version, sha256, name, (f"{url}/archive/{name}",))

        yield make
        server.shutdown()


def version_built():
    return (downloads.linux_tree() / "Makefile").read_text()


@pytest.mark.parametrize("source", PINNED, ids=lambda source: source.name)
def test_each_source_has_a_hash_and_a_permanent_place(source):
    assert len(bytes.fromhex(source.sha256)) == 32
    assert source.elsewhere and all(url.startswith("https://") for url in source.elsewhere)


@pytest.mark.parametrize("place", ["mirror", "archive"])
def test_the_pinned_linux_is_taken_wherever_it_is(release, monkeypatch, capsys, place):
    monkeypatch.setattr(downloads, "LINUX", release("6.12.1", place))
    monkeypatch.setattr(downloads, "linux_on_the_mirror", lambda _: [release("6.12.2", "mirror")])
    assert version_built() == "6.12.1"
    assert "stands in" not in capsys.readouterr().err


def test_a_file_with_another_hash_is_passed_over(release, monkeypatch, tmp_path):
    monkeypatch.setattr(downloads, "LINUX", release("6.12.1", "mirror", "archive"))
    (tmp_path / "served/mirror/linux-6.12.1.tar.xz").write_bytes(tarred({"top/Makefile": b"other"}))
    assert version_built() == "6.12.1"


def test_a_newer_linux_stands_in_and_is_named(release, monkeypatch, capsys, cli):
    monkeypatch.setattr(downloads, "LINUX", release("6.12.1"))
    monkeypatch.setattr(downloads, "linux_on_the_mirror", lambda _: [release("6.12.2", "mirror")])
    assert version_built() == "6.12.2"
    said = capsys.readouterr().err
    assert "HTTP status 404" in said and "Linux 6.12.2 stands in" in said
    assert "Linux 6.12.2 stands in" in cli("doctor").out


def test_with_no_linux_at_all_each_place_is_named(release, monkeypatch):
    monkeypatch.setattr(downloads, "LINUX", release("6.12.1"))
    with pytest.raises(MachineError, match=r"(?s)/mirror/.*/archive/.*VEXLAB_TARBALLS"):
        downloads.linux()


def test_a_supplied_linux_has_a_place_of_its_own_in_the_cache(release, monkeypatch, tmp_path):
    monkeypatch.setattr(downloads, "LINUX", release("6.12.1", "mirror"))
    release("6.12.7", "mine")
    assert version_built() == "6.12.1"
    monkeypatch.setenv("VEXLAB_TARBALLS", str(tmp_path / "served/mine"))
    assert (version_built(), downloads.linux().version) == ("6.12.7", "6.12.7")
    monkeypatch.delenv("VEXLAB_TARBALLS")
    assert version_built() == "6.12.1"


def test_any_other_supplied_source_must_be_the_pinned_one(release, monkeypatch, tmp_path):
    (tmp_path / "musl-1.2.5.tar.gz").write_bytes(b"something else")
    monkeypatch.setenv("VEXLAB_TARBALLS", str(tmp_path))
    with pytest.raises(MachineError, match=r"is not musl 1\.2\.5"):
        downloads.source_tree(replace(downloads.MUSL, elsewhere=()))
