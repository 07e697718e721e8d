"""A stand-in for the Hugging Face hub on loopback, which Hugging Face's own client talks to."""

import hashlib
import json
import os
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote

API_PATH = re.compile(r"/api/models/([^/]+/[^/]+)(?:/(revision|tree)/([^/]+))?")
FILE_PATH = re.compile(r"/([^/]+/[^/]+)/resolve/([^/]+)/(.+)")


def files_in(folder):
    files = filter(Path.is_file, Path(folder).rglob("*"))
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def digest(body):
    return hashlib.sha1(body).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = unquote(self.path.partition("?")[0])
        self.server.requests.append(path)
        if match := API_PATH.fullmatch(path):
            (model, asked, revision), file = match.groups(), None
        elif match := FILE_PATH.fullmatch(path):
            (model, revision, file), asked = match.groups(), "file"
        else:
            return self.answer(404)
        commits = self.server.models.get(model)
        if not commits:
            return self.answer(401, {"X-Error-Code": "RepoNotFound"})
        commit = list(commits)[-1] if revision in (None, "main") else revision
        if commit not in commits:
            return self.answer(404, {"X-Error-Code": "RevisionNotFound"})
        files = commits[commit]
        if asked == "tree":
            tree = [
                {"type": "file", "path": name, "size": len(body), "oid": digest(body)}
                for name, body in files.items()
            ]
            return self.answer(200, body=json.dumps(tree).encode())
        if asked != "file":
            return self.answer(200, body=json.dumps({"id": model, "sha": commit}).encode())
        if model in self.server.gated:
            return self.answer(401, {"X-Error-Code": "GatedRepo"})
        self.server.fetched.add(file)
        self.answer(200, {"X-Repo-Commit": commit, "ETag": digest(files[file])}, files[file])

    do_HEAD = do_GET

    def answer(self, status, headers=None, body=b""):
        self.send_response(status)
        for name, value in ((headers or {}) | {"Content-Length": len(body)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *_):
        pass


class Hub(ThreadingHTTPServer):
    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Handler)
        self.models, self.gated, self.requests, self.fetched = {}, set(), [], set()
        address = f"http://127.0.0.1:{self.server_port}"
        # The client reads these as it is imported, so they are for a new process.
        self.environment = os.environ | {"HF_ENDPOINT": address, "HF_HOME": str(folder)}

    def publish(self, model, files):
        """Adds a commit to the model's main branch, and returns the name with that commit."""
        commit = digest(repr((model, files)).encode())
        self.models.setdefault(model, {})[commit] = files
        return f"{model}@{commit}"


@contextmanager
def loopback_hub(folder):
    """`folder` is for the client's cache."""
    with Hub(folder) as hub:
        threading.Thread(target=hub.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield hub
        finally:
            hub.shutdown()
