"""The HTTP routes: predictions, explanations, verification, a health check, and a page."""

import json
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import Body, FastAPI, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from fastapi_offline import FastAPIOffline
from pydantic import BaseModel, model_validator

from nli import __version__
from nli.corpus.columns import PASSAGE_FIELDS
from nli.corpus.records import Record
from nli.errors import InputError
from nli.formats.rows import Row
from nli.inference.explain.analysis import Selection
from nli.inference.explain.explanation import Explanation
from nli.inference.explain.page import render_page
from nli.inference.languages import LanguageCheck
from nli.inference.runner import Prediction, Runner
from nli.inference.source import InputPair, input_pair
from nli.serve.batcher import Batcher, QueueFull
from nli.serve.guard import MAX_REQUEST_BYTES, Guard
from nli.serve.verify import CLAIMS_HINT, add_verify_route

MAX_PAIRS_TO_PREDICT, MAX_PAIRS_TO_EXPLAIN = 1000, 10  # The largest number of pairs in one request.
QUEUED_REQUESTS = 4  # Each queue has room for this many requests of the largest size.
BODY_HINT = 'Send a list such as [{"premise": "...", "hypothesis": "..."}], as application/json.'


class RequestPair(BaseModel):
    """One pair in a request. It may also be sent as a list of its two passages.

    Attributes:
        premise: The passage that is taken to be true.
        hypothesis: The passage that is judged against it.
        language: The pair's language. If given, it must match the server's `--language`, or be
            English without that option. A Hugging Face classifier served without it accepts any.
    """

    premise: str
    hypothesis: str
    language: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_list(cls, value: Any) -> Any:
        is_list = isinstance(value, list) and len(value) == 2
        return dict(zip(PASSAGE_FIELDS, value, strict=True)) if is_list else value


EXAMPLE = [{"premise": "A dog runs in the park.", "hypothesis": "An animal is outside."}]
Pairs = Annotated[list[RequestPair], Body(examples=[EXAMPLE])]


def create_app(runner: Runner, local: bool = True) -> FastAPI:
    """Build the web application.

    Args:
        runner: The loaded model.
        local: Whether the server listens on a loopback address. If so, it refuses requests for any
            other host name, and requests from the pages of other sites.
    """
    app = FastAPIOffline(
        title="rhd-nli",
        version=__version__,
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
    )
    app.add_middleware(Guard, local=local)
    for kind in InputError, QueueFull, RequestValidationError:
        app.add_exception_handler(kind, _refusal)

    def predictions(pairs: list[InputPair]) -> Iterator[Prediction]:
        return (prediction for _, prediction in runner.predictions(pairs))

    thread = ThreadPoolExecutor(1)  # The parsers are not thread-safe.
    predicting = Batcher(
        predictions,
        thread,
        QUEUED_REQUESTS * MAX_PAIRS_TO_PREDICT,
        QUEUED_REQUESTS * MAX_REQUEST_BYTES,
    )
    explaining = Batcher(
        runner.explanations,
        thread,
        QUEUED_REQUESTS * MAX_PAIRS_TO_EXPLAIN,
        QUEUED_REQUESTS * MAX_REQUEST_BYTES,
    )

    @app.post("/predict")
    async def predict(pairs: Pairs) -> list[Prediction]:
        """Return a label and probabilities for each pair, in order."""
        return await predicting.answer(_checked(pairs, MAX_PAIRS_TO_PREDICT, runner))

    @app.post("/explain", response_model=list[Explanation])
    async def explain(pairs: Pairs, format: Literal["json", "html"] = "json") -> Response:
        """Return each pair's trees, alignment and word scores, or a page that draws them."""
        explanations = await explaining.answer(_checked(pairs, MAX_PAIRS_TO_EXPLAIN, runner))
        if format == "html":
            return HTMLResponse(await run_in_threadpool(render_page, Selection("", explanations)))
        return await run_in_threadpool(lambda: _json(list(map(asdict, explanations))))

    add_verify_route(app, runner, thread, QUEUED_REQUESTS)

    @app.get("/health")
    async def health() -> dict[str, Any]:
        """Return the name and the labels of the model that answers."""
        return {"status": "ok", "model": runner.model.name, "labels": runner.model.labels}

    @app.get("/", include_in_schema=False)
    async def page() -> HTMLResponse:
        return HTMLResponse(Path(__file__).with_name("page.html").read_text("utf-8"))

    return app


def _checked(given: list[RequestPair], max_pairs: int, runner: Runner) -> list[InputPair]:
    """Clean and check a request's pairs, of which there may be at most `max_pairs`."""
    if len(given) > max_pairs:
        raise HTTPException(
            413, f"{len(given):,} pairs are more than {max_pairs:,}. Send fewer at once."
        )
    languages = LanguageCheck(runner.language)
    pairs = []
    for number, sent in enumerate(given, 1):
        pair = input_pair(sent.premise, sent.hypothesis, f"Pair {number}", runner.model)
        record = Record(pair.place, Row(number, (), ()), vars(sent))
        languages.add(record, pair.premise, pair.hypothesis)
        pairs.append(pair)
    languages.check_readable_by(runner.model)
    for index in languages.not_english:
        pairs[index] = pairs[index]._replace(not_english=True)
    return pairs


async def _refusal(request: Request, error: Exception) -> Response:
    """Turn an error into a JSON response whose `detail` is one plain message."""
    if isinstance(error, QueueFull):
        return _json({"detail": "The queue is full. Try again."}, 503, {"Retry-After": "1"})
    if not isinstance(error, RequestValidationError):
        return _json({"detail": str(error)}, 422)
    first = error.errors()[0]
    item, hint = ("Claim", CLAIMS_HINT) if request.url.path == "/verify" else ("Pair", BODY_HINT)
    match first["loc"]:
        case ("body", "one", field, *_):
            place = f"The claim, {field}"
        case ("body", "list", int(number), *field) | ("body", int(number), *field) if (
            first["type"] != "json_invalid"
        ):
            place = ", ".join([f"{item} {number + 1}", *field[:1]])
        case ("query", name):
            return _json({"detail": f"{name}: {first['msg']}."}, 422)
        case _:
            place = "The request"
    return _json({"detail": f"{place}: {first['msg']}. {hint}"}, 422)


def _json(value: Any, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    return Response(json.dumps(value), status, headers, "application/json")
