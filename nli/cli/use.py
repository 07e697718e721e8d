"""The commands that put a model to work."""

import json
from dataclasses import asdict
from typing import Annotated, Literal

from typer import Option

from nli.cli.job import Job, with_job
from nli.cli.output import Output, check_output, output_format, writing
from nli.errors import InputError

MOST_EXPLAINED = 200


@with_job("labels")
def predict(
    job: Job,
    output: Output = None,
    kind: Annotated[Literal["jsonl", "csv", "parquet"] | None, Option("--format")] = None,
) -> None:
    """Label pairs, and keep their order and their other columns."""
    chosen = output_format(output, kind, {f".{x}": x for x in ("jsonl", "csv", "parquet")})
    if chosen == "parquet" and output is None:
        raise InputError("Parquet is not text. Name a file for it with --output.")
    check_output(output, job.inputs)

    from nli.predict.jobs import write_predictions

    with job.opened() as (predictor, source), writing(output) as stream:
        write_predictions(predictor, source, stream, chosen)


@with_job("premise", "hypothesis")
def evaluate(job: Job) -> None:
    """Score a model on a labelled file."""
    from nli.predict.jobs import score

    with job.opened("required") as (predictor, source):
        print(json.dumps(score(predictor, source), indent=2))


@with_job()
def explain(
    job: Job,
    output: Output = None,
    kind: Annotated[Literal["text", "json", "html"] | None, Option("--format")] = None,
    top: Annotated[int, Option(min=1, max=MOST_EXPLAINED, help="Pairs to show.")] = 10,
) -> None:
    """Show trees, alignments and pushes: of one pair, or of a file's most confident errors."""
    chosen = output_format(output, kind, {".txt": "text", ".json": "json", ".html": "html"})
    check_output(output, job.inputs)

    from nli.explain.page import render_page
    from nli.explain.terminal import render_text
    from nli.predict.selection import select

    with job.opened("optional") as (predictor, source):
        selection = select(predictor, source, top)
    if chosen == "json":
        text = json.dumps([asdict(x) for x in selection.explanations], ensure_ascii=False) + "\n"
    else:
        text = render_page(selection) if chosen == "html" else render_text(selection, not output)
    with writing(output) as stream:
        stream.write(text.encode())


@with_job("premise", "hypothesis", "labels", "language", "translator")
def faithfulness(
    job: Job,
    pairs: Annotated[int, Option(min=1, help="The size of the sample.")] = 1000,
    seed: Annotated[int, Option(min=0, help="Of the sample and the random ranking.")] = 0,
) -> None:
    """Measure how far deleting the words that explanations rank highest moves the model."""
    from nli.predict.selection import measure_faithfulness

    with job.opened() as (predictor, source):
        print(json.dumps(measure_faithfulness(predictor, source, pairs, seed), indent=2))
