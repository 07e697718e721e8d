"""A loaded model over HTTP, and a page to try it on."""

import json
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import Body, FastAPI, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from fastapi_offline import FastAPIOffline
from pydantic import BaseModel, model_validator

from nli.corpus.columns import SIDES
from nli.corpus.pairs import passages
from nli.corpus.records import Record
from nli.errors import InputError
from nli.formats.rows import Row
from nli.inference.explain.explanation import Explanation, Selection
from nli.inference.explain.page import render_page
from nli.inference.languages import LanguageCheck
from nli.inference.runner import Prediction, Stream
from nli.inference.source import Pair
from nli.serve.batcher import Batcher, Full
from nli.serve.guard import MOST_BYTES, Guard

MOST_PREDICTED, MOST_EXPLAINED = 1000, 10  # pairs in a request
QUEUE = 4  # of the largest requests
WANTED = 'Send a list such as [{"premise": "...", "hypothesis": "..."}], as application/json.'


class Given(BaseModel):
    premise: str
    hypothesis: str
    language: str | None = None  # it must be the server's, unless the model is a hub classifier

    @model_validator(mode="before")
    @classmethod
    def _from_list(cls, value: Any) -> Any:
        is_list = isinstance(value, list) and len(value) == 2
        return dict(zip(SIDES, value, strict=True)) if is_list else value


EXAMPLE = [{"premise": "A dog runs in the park.", "hypothesis": "An animal is outside."}]
Pairs = Annotated[list[Given], Body(examples=[EXAMPLE])]


def create_app(stream: Stream, local: bool = True) -> FastAPI:
    """`local` says that it listens on loopback, where it answers to no other name or site."""
    app = FastAPIOffline(
        title="rhd-nli",
        version=version("rhd-nli"),
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
    )
    app.add_middleware(Guard, local=local)
    for kind in InputError, Full, RequestValidationError:
        app.add_exception_handler(kind, _refusal)

    def predictions(pairs: list[Pair]) -> Iterator[Prediction]:
        return (found for _, found in stream.predictions(pairs))

    thread = ThreadPoolExecutor(1)  # the parser is not safe in two
    predicting = Batcher(predictions, thread, QUEUE * MOST_PREDICTED, QUEUE * MOST_BYTES)
    explaining = Batcher(stream.explanations, thread, QUEUE * MOST_EXPLAINED, QUEUE * MOST_BYTES)

    @app.post("/predict")
    async def predict(pairs: Pairs) -> list[Prediction]:
        """A label and probabilities for each pair, in order."""
        return await predicting.answer(_checked(pairs, MOST_PREDICTED, stream))

    @app.post("/explain", response_model=list[Explanation])
    async def explain(pairs: Pairs, format: Literal["json", "html"] = "json") -> Response:
        """Trees, alignments and pushes for each pair, or a page that draws them."""
        found = await explaining.answer(_checked(pairs, MOST_EXPLAINED, stream))
        if format == "html":
            return HTMLResponse(await run_in_threadpool(render_page, Selection("", found)))
        return await run_in_threadpool(lambda: _json(list(map(asdict, found))))

    @app.get("/health")
    async def health() -> dict[str, Any]:
        return {"status": "ok", "model": stream.model.name, "labels": stream.model.labels}

    @app.get("/", include_in_schema=False)
    async def page() -> HTMLResponse:
        return HTMLResponse(Path(__file__).with_name("page.html").read_text("utf-8"))

    return app


def _checked(given: list[Given], most: int, stream: Stream) -> list[Pair]:
    if len(given) > most:
        raise HTTPException(
            413, f"{len(given):,} pairs are more than {most:,}. Send fewer at once."
        )
    languages = LanguageCheck(stream.language)
    for record in (Record(f"Pair {k}", Row(k, (), ()), vars(x)) for k, x in enumerate(given, 1)):
        languages.add(record, passages(record.fields, record.place))
    languages.judge(stream.model)
    return [
        Pair(x.premise, x.hypothesis, f"Pair {k + 1}", not_english=k in languages.flagged)
        for k, x in enumerate(given)
    ]


async def _refusal(_: Request, error: Exception) -> Response:
    if isinstance(error, Full):
        return _json({"detail": "The queue is full. Try again."}, 503, {"Retry-After": "1"})
    if not isinstance(error, RequestValidationError):
        return _json({"detail": str(error)}, 422)
    first = error.errors()[0]
    match first["loc"]:
        case ("body", int(number), *field) if first["type"] != "json_invalid":
            place = ", ".join([f"Pair {number + 1}", *field])
        case ("query", name):
            return _json({"detail": f"{name}: {first['msg']}."}, 422)
        case _:
            place = "The request"
    return _json({"detail": f"{place}: {first['msg']}. {WANTED}"}, 422)


def _json(value: Any, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    return Response(json.dumps(value), status, headers, "application/json")
