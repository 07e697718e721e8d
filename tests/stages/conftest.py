"""Fixtures for the tests that run whole stages."""

import hashlib
import shutil
from importlib.metadata import version

import pytest

from tests.support.data import glove_text, zipped
from tests.support.tiny_stanza import served_files
from tests.support.workspace import ScratchProject

WORDS = "the a . dog cat man woman bird horse sees ball it runs run small sleeps does n't".split()


@pytest.fixture
def served_workspace(tmp_path, server, stanza_folder):
    """A function that makes a project whose corpora and GloVe vectors come from a local server.

    Stanza's models come from that server too, but only in a new process, because Stanza reads the
    address when it is imported. A test that runs stages in its own process therefore passes
    `stanza_fetched=True`, which puts the models in the cache beforehand.
    """

    def make(preset, archives, settings=None, stanza_fetched=False):
        if stanza_fetched:
            shutil.copytree(stanza_folder, tmp_path / f"cache/stanza/{version('stanza')}")
        archives = archives | {"glove": zipped({"glove.840B.300d.txt": glove_text(WORDS)})}
        server.files = {f"/{name}": content for name, content in archives.items()}
        server.files |= served_files(stanza_folder, server.url)
        sources = {
            name: {"url": f"{server.url}/{name}", "sha256": hashlib.sha256(content).hexdigest()}
            for name, content in archives.items()
        }
        return ScratchProject.of_checkout(
            tmp_path / "project",
            preset,
            {"download.sources": sources, "download.retries": 0, **(settings or {})},
            NLI_CACHE=str(tmp_path / "cache"),
            STANZA_RESOURCES_URL=server.url,
        )

    return make
