"""The command's own server, on loopback."""

import json
import re
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from http.client import HTTPConnection

import pytest
from playwright.sync_api import expect, sync_playwright

from nli import Predictor
from nli.errors import InputError
from nli.serve.listen import bind
from tests.support.documents import ANSWER, NOTES, filler

PAIR = {"premise": "A dog runs.", "hypothesis": "An animal moves."}
HOSTILE = "<img src=x onerror=\"document.title='run'\"></textarea>"


@pytest.fixture(scope="module")
def port():
    command = [sys.executable, "-m", "nli", "serve", "--model", "ready", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        said = server.stderr.readline() + server.stderr.readline()
        try:
            yield int(re.search(r"Serving on http://127\.0\.0\.1:(\d+)", said)[1])
        finally:
            server.terminate()
        assert "Traceback" not in server.stderr.read()


def ask(port, route, body=None, **headers):
    connection = HTTPConnection("127.0.0.1", port, timeout=60)
    body = json.dumps(body) if isinstance(body, list | dict) else body
    headers = {"Content-Type": "application/json"} | {
        k.replace("_", "-"): x for k, x in headers.items()
    }
    connection.request("GET" if body is None else "POST", route, body, headers)
    response = connection.getresponse()
    return response.status, json.load(response)


def test_each_client_gets_the_librarys_answer_to_its_own_pair(port, loaded_parser):
    model = Predictor.load("ready")
    pairs = [[f"{k} dogs run{' fast' * (k % 5)}.", "Two dogs run."] for k in range(32)]
    with ThreadPoolExecutor(32) as clients:
        found = clients.map(lambda pair: ask(port, "/predict", [pair])[1][0], pairs)
    for own, expected in zip(found, model.predict(pairs), strict=True):
        assert own["probabilities"] == pytest.approx(expected.probabilities, abs=1e-5)
    [explained], [expected] = ask(port, "/explain", [PAIR])[1], model.explain([PAIR])
    assert explained.keys() == asdict(expected).keys()
    assert explained["premise"]["triplets"][1]["push"] == pytest.approx(
        expected.premise.triplets[1].push, abs=1e-5
    )
    assert ask(port, "/predict", []) == (200, []) and ask(port, "/health")[1]["model"] == "ready"


def test_bad_requests_are_refused_with_their_cause(port):
    marks = {"premise": "a,a,a, " * 70, "hypothesis": "b, " * 200}
    for body, headers, status, message in [
        ([PAIR, {"premise": "a"}], {}, 422, "Pair 2, hypothesis: Field required"),
        ([PAIR, PAIR | {"premise": " "}], {}, 422, "Pair 2: the premise is empty"),
        ([PAIR | {"premise": "\ud800"}], {}, 422, "Pair 1"),
        ([PAIR, marks], {}, 422, "Pair 2: 420 by 400 words"),
        (PAIR, {}, 422, "Send a list"),
        ("[{", {}, 422, "The request: JSON"),
        ([PAIR] * 1001, {}, 413, "more than 1,000"),
        ("", {"Content_Length": "1000001"}, 413, "1,000,000 bytes"),
        (iter([b" " * 1_000_001]), {}, 413, "1,000,000 bytes"),
        ([PAIR], {"Host": "localhost.example.org"}, 403, "only as localhost"),
        ([PAIR], {"Origin": "http://example.org"}, 403, "other sites"),
        ([PAIR], {"Origin": "null"}, 403, "other sites"),
    ]:
        found, answer = ask(port, "/predict", body, **headers)
        assert (found, message in answer["detail"]) == (status, True), answer
    own = {"Host": f"localhost:{port}", "Origin": f"http://localhost:{port}"}
    assert ask(port, "/predict", [PAIR], **own)[0] == 200


def test_verify_takes_one_claim_or_a_list_and_documents_larger_than_other_requests(port):
    sent = {"document": {"notes": NOTES}, "claim": ANSWER}
    expected = asdict(Predictor.load("ready").verify(*sent.values()))
    assert ask(port, "/verify", sent) == (200, expected)
    claims = [[[NOTES, filler(1000) * 200], "Mr. Ruiz was given aspirin."], sent]
    for route, labels in ("/verify", "supported"), ("/verify?threshold=1", "unsupported"):
        assert [each["label"] for each in ask(port, route, claims)[1]] == [labels, "unsupported"]
    for body, headers, status, message in [
        ({"document": "a"}, {}, 422, "The claim, claim: Field required"),
        ([sent, sent | {"document": 3}], {}, 422, "Claim 2, document"),
        ([sent, sent | {"claim": " "}], {}, 422, "Claim 2: the claim has no words"),
        ([sent] * 101, {}, 413, "more than 100"),
        ("", {"Content_Length": "12000001"}, 413, "12,000,000 bytes"),
    ]:
        found, answer = ask(port, "/verify", body, **headers)
        assert (found, message in answer["detail"]) == (status, True), answer


def test_a_port_in_use_is_refused():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InputError, match="--port"):
        bind(*taken.getsockname())


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on the PATH")
def test_the_answer_moves_as_a_person_types_and_the_pages_need_no_network(port):
    with sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        address, foreign, errors = f"http://127.0.0.1:{port}/", [], []
        page.route(
            lambda url: not url.startswith(address), lambda x: (foreign.append(x), x.abort())
        )
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(address)
        frame, wait = page.frame_locator("iframe"), {"timeout": 30_000}
        expect(page.locator(".best")).to_contain_text("entailment", **wait)
        page.fill("[name=hypothesis]", "The nurse did not thank the doctor.")
        expect(page.locator(".best")).to_contain_text(re.compile(r"contradiction .*% \+"), **wait)
        expect(frame.locator("h2")).to_contain_text("contradiction", **wait)
        page.fill("[name=premise]", HOSTILE)
        expect(frame.locator("dd").first).to_have_text(HOSTILE, **wait)
        assert page.locator("img").count() == frame.locator("img").count() == 0
        page.fill("[name=premise]", "")
        expect(page.locator("#note")).to_contain_text("the premise is empty", **wait)
        page.click("text=API")
        expect(page.locator(".opblock-summary-path")).to_have_text(
            ["/predict", "/explain", "/verify", "/health"], **wait
        )
        assert (foreign, errors) == ([], [])
