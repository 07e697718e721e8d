"""A parser's damaged files in the cache are replaced."""

import io
import os
import shutil
import subprocess
import sys
import tarfile
from importlib.metadata import version

import pyarrow as pa
import pytest

from nli.core.download import ArchiveMirror, DownloadSettings
from nli.core.files import file_hash
from nli.errors import InputError
from nli.text.syntax.spacy_model import ARCHIVE, MODEL, check_spacy_vectors, fetch_spacy_model
from tests.support.data import zipped
from tests.support.tiny_stanza import served_files

FILES = "config.cfg", "tokenizer", "parser/model", "tok2vec/model", "vocab/vectors"
CONTENT = b"the right bytes"


@pytest.fixture
def download(tmp_path, cache):
    """Settings that name a small conda package with the layout of spaCy's."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as tar:
        for name in FILES:
            member = tarfile.TarInfo(f"site-packages/en_core_web_lg/{MODEL}/{name}")
            member.size = len(CONTENT)
            tar.addfile(member, io.BytesIO(CONTENT))
    archive = tmp_path / ARCHIVE.file_name
    parts = {
        "info-model.tar.zst": bytes(tarfile.RECORDSIZE),
        "pkg-model.tar.zst": packed.getvalue(),
    }
    members = {name: pa.compress(tar, "zstd", asbytes=True) for name, tar in parts.items()}
    archive.write_bytes(zipped(members))
    source = ArchiveMirror(url="unused", sha256=file_hash(archive))
    return DownloadSettings(folder=str(tmp_path), sources={"spacy": source})


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("content", [b"the right", b"the wrong bytes", None])
def test_a_damaged_spacy_model_is_unpacked_again(download, name, content):
    part = "vectors" if name.startswith("vocab") else "parser"
    file = fetch_spacy_model(download, part) / name
    file.write_bytes(content) if content else file.unlink()
    assert (fetch_spacy_model(download, part) / name).read_bytes() == CONTENT


def test_damaged_vectors_that_the_parser_finds_are_mended_by_the_next_run(download):
    model = fetch_spacy_model(download)
    (model / "vocab/vectors").write_bytes(b"the wrong bytes")
    with pytest.raises(InputError, match=r"are damaged\. Run again"):
        check_spacy_vectors(model)
    assert check_spacy_vectors(fetch_spacy_model(download)) == model


def test_a_model_that_an_earlier_release_unpacked_needs_no_archive(spacy_model, cache, tmp_path):
    model = cache / "spacy" / spacy_model.folder.parent.name / MODEL
    model.parent.mkdir(parents=True)
    model.symlink_to(spacy_model.folder)
    for part in "parser", "vectors":
        assert fetch_spacy_model(DownloadSettings(folder=str(tmp_path)), part) == model


def test_damaged_stanza_models_are_downloaded_again(stanza_folder, cache, server):
    folder = shutil.copytree(stanza_folder, cache / "stanza" / version("stanza"))
    model = folder / "en/pos/tiny.pt"
    right = model.read_bytes()
    model.write_bytes(right[:1000].ljust(len(right), b"\0"))
    server.files = served_files(stanza_folder, server.url)
    # Stanza reads its server's address when it is imported, so this needs a new process.
    program = """
from nli.core.download import DownloadSettings
from nli.text.syntax.stanza_parser import fetch_stanza_models
for _ in range(2):
    fetch_stanza_models(DownloadSettings(retries=0))
"""
    environment = os.environ | {"STANZA_RESOURCES_URL": server.url}
    subprocess.run([sys.executable, "-c", program], env=environment, check=True)
    assert model.read_bytes() == right and server.requests["/en/pos/tiny.pt"] == 1
