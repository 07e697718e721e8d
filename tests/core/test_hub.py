"""Against a hub on loopback, through Hugging Face's own client."""

import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PROGRAM = """
import pathlib, sys
from nli.core import hub
for lock in sys.stdin:
    name = hub.pinned("owner/model", "encoder", pathlib.Path(lock.strip()))
    print(name, hub.load("AutoConfig", name, "encoder").hidden_size, flush=True)
"""


class Hub(BaseHTTPRequestHandler):
    main = "1" * 40

    def do_GET(self):
        revision, name = self.path.replace("main", Hub.main).split("/")[-2:]
        if name != "config.json":
            return self.send_error(404)
        body = json.dumps({"model_type": "bert", "hidden_size": 12 * int(revision[0])}).encode()
        self.send_response(200)
        self.send_header("X-Repo-Commit", revision)
        self.send_header("ETag", hashlib.sha1(body).hexdigest())
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body * (self.command == "GET"))

    do_HEAD = do_GET


def test_a_model_stays_at_the_revision_first_fetched(tmp_path, cache):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HOME": str(tmp_path)}
        options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "env": os.environ | hub}
        with subprocess.Popen([sys.executable, "-c", PROGRAM], text=True, **options) as process:

            def load(lock):
                print(tmp_path / lock, file=process.stdin, flush=True)
                return process.stdout.readline().split()

            assert load("first.lock") == [f"owner/model@{'1' * 40}", "12"]
            Hub.main = "2" * 40
            assert load("second.lock") == [f"owner/model@{'2' * 40}", "24"]
            assert load("first.lock") == [f"owner/model@{'1' * 40}", "12"]
        server.shutdown()
