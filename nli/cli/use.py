"""The commands that put a model to work."""

import json
from dataclasses import asdict
from typing import Annotated, Literal

import typer

from nli.cli import options as opt
from nli.errors import InputError

MOST_EXPLAINED = 200


def predict(
    file: opt.File = None,
    model: opt.Model = opt.MODEL,
    premise: opt.Premise = None,
    hypothesis: opt.Hypothesis = None,
    output: opt.Output = None,
    kind: Annotated[Literal["jsonl", "csv", "parquet"] | None, typer.Option("--format")] = None,
    column: opt.Column = None,
    encoding: opt.Encoding = "utf-8",
    language: opt.Language = "en",
    translator: opt.Translator = None,
    downloads: opt.Downloads = None,
    vectors: opt.Vectors = None,
) -> None:
    """Label pairs, and keep their order and their other columns."""
    chosen = opt.output_format(output, kind, {f".{x}": x for x in ("jsonl", "csv", "parquet")})
    if chosen == "parquet" and output is None:
        raise InputError("Parquet is not text. Name a file for it with --output.")
    opt.check_output(output, model, file, vectors)

    from nli.predict.jobs import write_predictions

    with opt.opened((file, premise, hypothesis), model, column, encoding, language) as source:
        predictor = opt.load(model, language, translator, downloads, vectors)
        with opt.writing(output) as stream:
            write_predictions(predictor, source, stream, chosen)


def evaluate(
    file: opt.File = None,
    model: opt.Model = opt.MODEL,
    column: opt.Column = None,
    encoding: opt.Encoding = "utf-8",
    labels: opt.Labels = None,
    language: opt.Language = "en",
    translator: opt.Translator = None,
    downloads: opt.Downloads = None,
    vectors: opt.Vectors = None,
) -> None:
    """Score a model on a labelled file."""
    from nli.predict.jobs import score

    given = file, None, None
    with opt.opened(given, model, column, encoding, language, labels, "required") as source:
        predictor = opt.load(model, language, translator, downloads, vectors)
        print(json.dumps(score(predictor, source), indent=2))


def explain(
    file: opt.File = None,
    model: opt.Model = opt.MODEL,
    premise: opt.Premise = None,
    hypothesis: opt.Hypothesis = None,
    output: opt.Output = None,
    kind: Annotated[Literal["text", "json", "html"] | None, typer.Option("--format")] = None,
    top: Annotated[int, typer.Option(min=1, max=MOST_EXPLAINED, help="Pairs to show.")] = 10,
    column: opt.Column = None,
    encoding: opt.Encoding = "utf-8",
    labels: opt.Labels = None,
    language: opt.Language = "en",
    translator: opt.Translator = None,
    downloads: opt.Downloads = None,
    vectors: opt.Vectors = None,
) -> None:
    """Show trees, alignments and pushes: of one pair, or of a file's most confident errors."""
    chosen = opt.output_format(output, kind, {".txt": "text", ".json": "json", ".html": "html"})
    opt.check_output(output, model, file, vectors)

    from nli.explain.page import render_page
    from nli.explain.selection import select
    from nli.explain.terminal import render_text

    given = file, premise, hypothesis
    with opt.opened(given, model, column, encoding, language, labels, "optional") as source:
        predictor = opt.load(model, language, translator, downloads, vectors)
        selection = select(predictor, source, top)
    if chosen == "json":
        text = json.dumps([asdict(x) for x in selection.explanations], ensure_ascii=False) + "\n"
    else:
        text = render_page(selection) if chosen == "html" else render_text(selection, not output)
    with opt.writing(output) as stream:
        stream.write(text.encode())


def faithfulness(
    file: opt.File = None,
    model: opt.Model = opt.MODEL,
    pairs: Annotated[int, typer.Option(min=1, help="The size of the sample.")] = 1000,
    seed: Annotated[int, typer.Option(min=0, help="Of the sample and the random masks.")] = 0,
    column: opt.Column = None,
    encoding: opt.Encoding = "utf-8",
    downloads: opt.Downloads = None,
    vectors: opt.Vectors = None,
) -> None:
    """Measure how far masking the triplets that explanations rank highest moves the model."""
    import numpy as np

    from nli.explain.faithfulness import faithfulness

    with opt.opened((file, None, None), model, column, encoding) as source:
        chosen = set(np.random.default_rng(seed).permutation(source.size)[:pairs])
        sample = (pair for k, pair in enumerate(source.pairs()) if k in chosen)
        predictor = opt.load(model, "en", None, downloads, vectors)
        print(json.dumps(faithfulness(predictor, sample, seed), indent=2))
