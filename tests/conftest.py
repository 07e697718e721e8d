"""Fixtures that the whole test suite shares."""

import os
import shutil
import signal
import subprocess
import sys
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from filelock import FileLock
from typer.testing import CliRunner

from nli.cli.app import app
from nli.core import program
from nli.core.download import DownloadSettings
from nli.text.syntax.parsers import fetch_parser
from tests.support import tiny_stanza
from tests.support.data import json_lines, toy_rows
from tests.support.models import save_model
from tests.support.workspace import STAGES, ScratchProject


def pytest_configure():
    """Stop ignoring SIGINT and SIGHUP, as pytest does under `nohup` or in the background.

    The programs that tests start would ignore them too, and some tests send those signals.
    """
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGHUP, signal.SIG_DFL)


@pytest.fixture(autouse=True)
def restored_process_state():
    """Undo what a test changes in the whole process, such as a command's signal handlers."""
    with program.restoring_state():
        yield


@pytest.fixture
def server():
    """An HTTP server on loopback, at `server.url`. `server.requests` counts requests by path.

    `server.files` maps a path to its answer: bytes, an error status, or a list of such answers,
    which are given one after another.
    """

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            httpd.requests[self.path] += 1
            answer = httpd.files.get(self.path, 404)
            answer = answer.pop(0) if isinstance(answer, list) else answer
            if isinstance(answer, int):
                return self.send_error(answer)
            self.send_response(200)
            self.send_header("Content-Length", str(len(answer)))
            self.end_headers()
            self.wfile.write(answer)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as httpd:
        httpd.files, httpd.requests = {}, Counter()
        httpd.url = f"http://127.0.0.1:{httpd.server_port}"
        threading.Thread(target=httpd.serve_forever, args=[0.02], daemon=True).start()
        yield httpd
        httpd.shutdown()


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """An empty download cache in place of the user's."""
    monkeypatch.setenv("NLI_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def spacy_model():
    """The real en_core_web_lg, downloaded once into the user's cache."""
    return fetch_parser("spacy", DownloadSettings())


@pytest.fixture(scope="session")
def spacy_parser(spacy_model):
    """The loaded spaCy parser, without the step that normalizes its input."""
    return spacy_model.load().parser


@pytest.fixture(scope="session")
def built_once(tmp_path_factory):
    """A function `(name, build)` that returns a folder which `build` has filled.

    Each folder is built once for the whole run, by whichever pytest-xdist worker asks first.
    """
    root = tmp_path_factory.getbasetemp()
    root = root.parent if "PYTEST_XDIST_WORKER" in os.environ else root

    def folder(name, build):
        with FileLock(root / f"{name}.lock"):
            if not (root / f"{name}.done").exists():
                (root / name).mkdir(parents=True, exist_ok=True)
                build(root / name)
                (root / f"{name}.done").touch()
        return root / name

    return folder


@pytest.fixture(scope="session")
def stanza_folder(built_once):
    """A folder of tiny Stanza models, which are trained for the tests."""

    def train(folder):
        command = [sys.executable, tiny_stanza.__file__, folder]
        result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr[-3000:]

    return built_once("stanza", train)


@pytest.fixture
def loaded_parser(spacy_parser, monkeypatch):
    """Make predictors and stages reuse `spacy_parser`, since loading it takes seconds."""
    monkeypatch.setattr("nli.text.syntax.spacy_parser.SpacyParser", lambda *_: spacy_parser)


@pytest.fixture(scope="session")
def model_folder(tmp_path_factory, spacy_model):
    """The folder of a small saved RHD model."""
    return save_model(tmp_path_factory.mktemp("models") / "rhd", spacy_model)


@pytest.fixture
def nli(model_folder, loaded_parser):
    """A function that runs an `nli` command on `model_folder`, and returns its standard output."""

    def run(command, *arguments, stdin=None):
        words = [command, "--model", *map(str, (model_folder, *arguments))]
        result = CliRunner().invoke(app, words, stdin, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return run


def first_run(root):
    """Make a workspace in `root`, run the whole pipeline there on toy data, and commit."""
    workspace = ScratchProject.of_checkout(root, "sample", {"data.corpus": "folder"})
    for split, nouns in {"train": "dog cat secretword", "dev": "bird", "test": "horse"}.items():
        (root / f"data/user/{split}.jsonl").write_text(json_lines(toy_rows(nouns)))
    assert sorted(workspace.stages_run("dvc repro")) == sorted(STAGES)
    workspace.commit()


@pytest.fixture
def after_first_run(built_once, tmp_path, loaded_parser):
    """A copy of a workspace in which DVC has run every stage."""
    original = built_once("first-run", first_run)
    return ScratchProject(shutil.copytree(original, tmp_path / "project", symlinks=True))
