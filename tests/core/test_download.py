"""Checked downloads, from a server on loopback."""

import hashlib
import socket
from dataclasses import replace

import pytest

from nli.core.cache import open_cached
from nli.core.download import Archive, ArchiveMirror, DownloadSettings, fetch
from nli.errors import InputError
from tests.support.data import zipped

CONTENT = b"an archive" * 1000
ONCE = DownloadSettings(retries=0)


@pytest.fixture
def archive(server, cache):
    server.files["/a.zip"] = CONTENT
    return Archive("snli", "a.zip", f"{server.url}/a.zip", hashlib.sha256(CONTENT).hexdigest())


def test_a_download_is_kept(archive, server):
    assert fetch(archive, ONCE).read_bytes() == fetch(archive, ONCE).read_bytes() == CONTENT
    assert server.requests["/a.zip"] == 1


@pytest.mark.parametrize("failure", [503, CONTENT[:500]], ids=["status", "half"])
def test_a_failure_is_retried(archive, server, failure):
    server.files["/a.zip"] = [failure, CONTENT]
    assert fetch(archive, DownloadSettings(retries=1)).read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("answer", "cause"), [(b"<html>Sorry</html>", "its sha256 is not"), (404, "answered 404")]
)
def test_a_failed_download_leaves_nothing(archive, server, cache, answer, cause):
    server.files["/a.zip"] = answer
    with pytest.raises(InputError, match=rf"{cause}.*download\.folder"):
        fetch(archive, ONCE)
    assert not [path for path in cache.rglob("*") if path.is_file()]


def test_no_network(archive):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{not_listening.getsockname()[1]}/a.zip"
        with pytest.raises(InputError, match=r"connection failed.*Check the network"):
            fetch(replace(archive, url=url), ONCE)


def test_a_damaged_cache_is_downloaded_again(archive):
    fetch(archive, ONCE).write_bytes(b"damaged")
    assert fetch(archive, ONCE).read_bytes() == CONTENT


def test_a_damaged_archive_with_no_published_checksum_is_downloaded_again(archive, server):
    server.files["/a.zip"] = content = zipped({"a.txt": CONTENT})
    archive = replace(archive, sha256="")
    fetch(archive, ONCE).write_bytes(content[:40] + bytes(10) + content[50:])
    assert fetch(archive, ONCE).read_bytes() == fetch(archive, ONCE).read_bytes() == content
    assert server.requests["/a.zip"] == 2


def test_a_cache_that_cannot_be_written_is_not_blamed_on_the_network(archive, cache):
    cache.touch()
    with pytest.raises(InputError, match=rf"The cache {cache} cannot be written.*NLI_CACHE"):
        fetch(archive, ONCE)


def test_a_mirror_is_held_to_the_official_checksum(archive, server):
    server.files["/mirror"] = b"something else"
    mirror = DownloadSettings(
        retries=0, sources={"snli": ArchiveMirror(url=f"{server.url}/mirror")}
    )
    with pytest.raises(InputError, match=r"mirror.*its sha256 is not"):
        fetch(archive, mirror)


def test_a_folder_serves_instead_of_the_network(archive, server, tmp_path):
    settings, file = DownloadSettings(folder=str(tmp_path)), tmp_path / "a.zip"
    with pytest.raises(InputError, match=r"a\.zip is missing"):
        fetch(archive, settings)
    file.write_bytes(CONTENT[:-1])
    with pytest.raises(InputError, match=r"a\.zip is corrupt"):
        fetch(archive, settings)
    file.write_bytes(CONTENT)
    assert fetch(archive, settings) == file
    assert not server.requests


def test_a_mistyped_source_is_refused_with_the_valid_names():
    settings = DownloadSettings(sources={"snlj": ArchiveMirror(url="unused")})
    settings.refuse_unknown_sources(["snlj"])
    with pytest.raises(ValueError, match=r"download\.sources\.snlj.*Use one of: snli, hans\."):
        settings.refuse_unknown_sources(["snli", "hans"])


def test_a_cached_folder_is_whole_or_absent(cache):
    def file_names(folder):
        return [path.name for path in folder.iterdir()]

    def fail(folder):
        (folder / "half").touch()
        raise OSError

    with pytest.raises(InputError, match="NLI_CACHE"):
        open_cached("thing", fail, file_names)
    open_cached("thing", lambda folder: (folder / "whole").touch(), file_names)
    assert open_cached("thing", fail, file_names) == ["whole"]
