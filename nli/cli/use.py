"""The commands that run a model: `predict`, `explain` and `serve`.

Each function's docstring is its help text, and each of its parameters is a command-line option.
"""

import json
from dataclasses import asdict
from typing import Annotated, Literal

from typer import Option

from nli.cli import options
from nli.cli.options import ModelOptions, read_options
from nli.cli.output import FORMAT, TABLE_FORMATS, Output, check_output, output_format, writing
from nli.errors import InputError

MAX_PAIRS_TO_EXPLAIN = 200
EXPLANATION_FORMATS = {".txt": "text", ".json": "json", ".html": "html"}


def predict(
    file: options.File = None,
    model_name: options.ModelName = None,
    premise: options.Premise = None,
    hypothesis: options.Hypothesis = None,
    output: Output = None,
    asked_format: Annotated[Literal["jsonl", "csv", "parquet"] | None, FORMAT] = None,
    long_premises: options.LongPremises = None,
    column: options.Column = None,
    label_map: options.LabelMap = None,
    encoding: options.Encoding = "utf-8",
    language: options.Language = None,
    translator: options.Translator = None,
    downloads: options.Downloads = None,
    vectors: options.Vectors = None,
    workers: options.Workers = None,
    device: options.Device = None,
) -> None:
    """Label each pair. The output keeps the rows' order and their other columns."""
    from nli.inference.content import open_content
    from nli.inference.labelled_file import write_predictions
    from nli.inference.source import PairSource

    chosen_format = output_format(output, asked_format, TABLE_FORMATS)
    setup = ModelOptions(
        label_map, downloads, vectors, device, workers, language, translator, long_premises
    )
    model = setup.open(model_name)
    check_output(output, setup.input_files(file, model))
    with open_content(file, premise, hypothesis) as content:
        source = PairSource(content, model, read_options(column, encoding, language))
        with writing(output) as target:
            write_predictions(setup.load(model), source, target, chosen_format)


def explain(
    file: options.File = None,
    model_name: options.ModelName = None,
    premise: options.Premise = None,
    hypothesis: options.Hypothesis = None,
    output: Output = None,
    asked_format: Annotated[Literal["text", "json", "html"] | None, FORMAT] = None,
    top: Annotated[
        int, Option(min=1, max=MAX_PAIRS_TO_EXPLAIN, help="The number of pairs to show.")
    ] = 10,
    gold: Annotated[str | None, Option(help="Show only pairs with this gold label.")] = None,
    predicted: Annotated[str | None, Option(help="Show only pairs given this label.")] = None,
    long_premises: options.LongPremises = None,
    column: options.Column = None,
    labels: options.Labels = None,
    label_map: options.LabelMap = None,
    encoding: options.Encoding = "utf-8",
    language: options.Language = None,
    translator: options.Translator = None,
    downloads: options.Downloads = None,
    vectors: options.Vectors = None,
    workers: options.Workers = None,
    device: options.Device = None,
) -> None:
    """Show how each word bore on the answer, for one pair or a file's most confident errors."""
    from nli.inference.content import open_content
    from nli.inference.explain.page import render_page
    from nli.inference.explain.terminal import render_text
    from nli.inference.selection import LabelFilter, select
    from nli.inference.source import PairSource

    chosen_format = output_format(output, asked_format, EXPLANATION_FORMATS)
    setup = ModelOptions(
        label_map, downloads, vectors, device, workers, language, translator, long_premises
    )
    model = setup.open(model_name)
    check_output(output, setup.input_files(file, model))
    model.check_explainable()
    with open_content(file, premise, hypothesis) as content:
        reading = read_options(column, encoding, language, labels)
        source = PairSource(content, model, reading, "optional")
        wanted = LabelFilter(gold, predicted).checked(model.labels, source)
        selection = select(setup.load(model), source, top, wanted)
    if chosen_format == "json":
        text = json.dumps(list(map(asdict, selection.explanations)), ensure_ascii=False) + "\n"
    elif chosen_format == "html":
        text = render_page(selection)
    else:
        text = render_text(selection, for_terminal=not output)
    with writing(output) as target:
        target.write(text.encode())


def serve(
    model_name: options.ModelName = None,
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[
        int, Option(min=0, max=65535, help="The port to listen on, or 0 for any free one.")
    ] = 8000,
    long_premises: options.LongPremises = None,
    label_map: options.LabelMap = None,
    language: options.Language = None,
    translator: options.Translator = None,
    downloads: options.Downloads = None,
    vectors: options.Vectors = None,
    device: options.Device = None,
) -> None:
    """Answer other programs over HTTP with a loaded model, and serve a page to try it on."""
    try:
        from nli.serve import listen
    except ModuleNotFoundError as error:
        raise InputError(
            f"The server needs {error.name}. Install rhd-nli[serve], or rhd-nli-lite[serve]."
        ) from None

    setup = ModelOptions(
        label_map, downloads, vectors, device, 1, language, translator, long_premises
    )
    with listen.bind(host, port) as listener:
        listen.serve(setup.load(setup.open(model_name)), listener)
