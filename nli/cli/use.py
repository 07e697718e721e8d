"""The commands that put a model to work."""

import json
from dataclasses import asdict, replace
from typing import Annotated, Literal

from typer import Option

from nli.cli.job import Job, with_job
from nli.cli.output import TABLES, Output, check_output, output_format, writing
from nli.errors import InputError

MOST_EXPLAINED = 200


@with_job("labels")
def predict(
    job: Job,
    output: Output = None,
    kind: Annotated[Literal["jsonl", "csv", "parquet"] | None, Option("--format")] = None,
) -> None:
    """Label pairs, and keep their order and their other columns."""
    chosen = output_format(output, kind, TABLES)
    if chosen == "parquet" and output is None:
        raise InputError("Parquet is not text. Name a file for it with --output.")
    check_output(output, job.inputs(model := job.open()))

    from nli.inference.labelled_file import write_predictions

    with job.source(model) as source, writing(output) as target:
        write_predictions(job.load(model), source, target, chosen)


@with_job()
def explain(
    job: Job,
    output: Output = None,
    kind: Annotated[Literal["text", "json", "html"] | None, Option("--format")] = None,
    top: Annotated[int, Option(min=1, max=MOST_EXPLAINED, help="Pairs to show.")] = 10,
    gold: Annotated[str | None, Option(help="Only pairs with this gold label.")] = None,
    predicted: Annotated[str | None, Option(help="Only pairs given this label.")] = None,
) -> None:
    """Show trees, alignments and pushes: of one pair, or of a file's most confident errors."""
    chosen = output_format(output, kind, {".txt": "text", ".json": "json", ".html": "html"})
    check_output(output, job.inputs(model := job.open()))
    model.check_explainable()

    from nli.inference.explain.page import render_page
    from nli.inference.explain.terminal import render_text
    from nli.inference.selection import Wanted, select

    with job.source(model, "optional") as source:
        wanted = Wanted(gold, predicted).among(model.labels, source)
        selection = select(job.load(model), source, top, wanted)
    if chosen == "json":
        text = json.dumps([asdict(x) for x in selection.explanations], ensure_ascii=False) + "\n"
    else:
        text = render_page(selection) if chosen == "html" else render_text(selection, not output)
    with writing(output) as target:
        target.write(text.encode())


@with_job("file", "premise", "hypothesis", "column", "labels", "encoding", "workers")
def serve(
    job: Job,
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any that is free.")] = 8000,
) -> None:
    """Keep a model loaded for other programs, and give a page to try pairs on."""
    try:
        from nli.serve import listen
    except ModuleNotFoundError as error:
        raise InputError(f"The server needs {error.name}. Install rhd-nli[serve].") from None

    with listen.bind(host, port) as listener:
        listen.serve(replace(job, workers=1).load(job.open()), listener)
