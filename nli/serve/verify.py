"""The route `POST /verify`, which checks claims against their sources."""

from collections.abc import Iterator
from concurrent.futures import Executor
from itertools import groupby
from typing import Annotated, Any, Literal

from fastapi import Body, FastAPI, HTTPException, Query
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, Discriminator, Tag, model_validator

from nli.corpus.columns import DOCUMENT_FIELDS
from nli.inference.runner import Runner
from nli.inference.verify.claims import checked_claims
from nli.inference.verify.page import Verified, render_page
from nli.inference.verify.result import Claim, Verification
from nli.inference.verify.settings import THRESHOLD
from nli.inference.verify.verifier import Verifier
from nli.serve.batcher import Batcher
from nli.serve.guard import MAX_VERIFY_BYTES

MAX_CLAIMS = 100  # The largest number of claims in one request.
CLAIMS_HINT = 'Send {"document": "...", "claim": "..."} or a list of such, as application/json.'
EXAMPLE = [{"document": "The mill closed in 1970. It is a museum.", "claim": "The mill closed."}]


class RequestClaim(BaseModel):
    """One claim in a request. In a list, it may also be sent as a list of these two values.

    Attributes:
        document: The text of one source, a list of such texts, or an object of them by name.
        claim: The summary, answer or other text to check.
    """

    document: str | list[str] | dict[str, str]
    claim: str

    @model_validator(mode="before")
    @classmethod
    def _from_list(cls, value: Any) -> Any:
        is_list = isinstance(value, list) and len(value) == 2
        return dict(zip(DOCUMENT_FIELDS, value, strict=True)) if is_list else value


# Only the shape that was sent is validated, so that an error names what is wrong with that one.
Claims = Annotated[
    Annotated[list[RequestClaim], Tag("list")] | Annotated[RequestClaim, Tag("one")],
    Discriminator(lambda body: "list" if isinstance(body, list) else "one"),
]


def add_verify_route(app: FastAPI, runner: Runner, thread: Executor, queued_requests: int) -> None:
    """Add the route to `app`.

    Args:
        app: The web application.
        runner: The loaded model.
        thread: The one thread in which the model runs.
        queued_requests: The number of requests of the largest size that may be waiting.
    """

    def results(jobs: list[tuple[Claim, float]]) -> Iterator[Verified]:
        for threshold, group in groupby(jobs, key=lambda job: job[1]):
            yield from Verifier(runner, threshold).verify(claim for claim, _ in group)

    verifying = Batcher(
        results,
        thread,
        queued_requests * MAX_CLAIMS,
        queued_requests * MAX_VERIFY_BYTES,
        lambda job: len(job[0].text) + sum(map(len, job[0].sources.values())),
    )

    @app.post("/verify", response_model=list[Verification] | Verification)
    async def verify(
        body: Annotated[Claims, Body(examples=[EXAMPLE])],
        threshold: Annotated[float, Query(gt=0, le=1)] = THRESHOLD,
        format: Literal["json", "html"] = "json",
    ) -> Any:
        """Return the verdicts on one claim or a list of them, or a page that shows them."""
        sent = body if isinstance(body, list) else [body]
        if len(sent) > MAX_CLAIMS:
            raise HTTPException(
                413, f"{len(sent):,} claims are more than {MAX_CLAIMS}. Send fewer at once."
            )
        given = [(each.document, each.claim, f"Claim {k}") for k, each in enumerate(sent, 1)]
        claims = await run_in_threadpool(checked_claims, given, runner.model, runner.language)
        verified = await verifying.answer([(claim, threshold) for claim in claims])
        if format == "html":
            page = await run_in_threadpool(render_page, verified, runner.model.name, threshold)
            return HTMLResponse(page)
        verifications = [verification for _, verification in verified]
        return verifications if isinstance(body, list) else verifications[0]
