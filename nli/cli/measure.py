"""The commands that measure a model: `evaluate`, `compare`, `check` and `faithfulness`.

Each function's docstring is its help text, and each of its parameters is a command-line option.
"""

import json
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from nli.cli import options
from nli.cli.options import FILE_HELP, MODEL_HELP, ModelOptions, read_options
from nli.cli.output import TABLE_FORMATS, check_output, output_format, writing
from nli.inference.verify.settings import THRESHOLD


def evaluate(
    files: Annotated[list[Path] | None, Argument(help=FILE_HELP)] = None,
    model_name: options.ModelName = None,
    by: options.By = None,
    threshold: options.Threshold = THRESHOLD,
    long_premises: options.LongPremises = None,
    as_json: options.AsJson = False,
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
    """Score a model on one or more files of labelled pairs, or of documents and claims."""
    from nli.cli import tables
    from nli.evaluation.scoring import score
    from nli.inference.content import open_content
    from nli.inference.source import PairSource

    setup = ModelOptions(
        label_map, downloads, vectors, device, workers, language, translator, long_premises
    )
    model, reading = setup.open(model_name), read_options(column, encoding, language, labels)
    inputs: dict[str, Path | None] = {str(file): file for file in files or ()} or {"-": None}
    with ExitStack() as stack:
        sources = {
            name: PairSource(
                stack.enter_context(open_content(file)), model, reading, "required", documents=None
            )
            for name, file in inputs.items()
        }
        groups = {name: source.find_columns(by or ()) for name, source in sources.items()}
        runner = setup.load(model)
        results = {
            name: score(runner, source, groups[name], threshold) for name, source in sources.items()
        }
    as_data = results if len(files or ()) > 1 else next(iter(results.values()))
    tables.show(as_data, tables.scores(results), as_json)


def compare(
    file: options.File = None,
    model_names: Annotated[
        list[str] | None, Option("--model", help=f"{MODEL_HELP} Give this option twice or more.")
    ] = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="A file that gets every pair on which the models differ."),
    ] = None,
    top: Annotated[int, Option(min=0, help="The number of such pairs to print.")] = 5,
    by: options.By = None,
    threshold: options.Threshold = THRESHOLD,
    long_premises: options.LongPremises = None,
    as_json: options.AsJson = False,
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
    """Compare models on the same rows: scores, significance, speed, and where they differ."""
    from nli.cli import tables
    from nli.evaluation.comparison import Comparison, check_comparable
    from nli.formats.write import WRITERS
    from nli.inference.content import open_content
    from nli.inference.source import PairSource

    chosen_format = output_format(output, None, TABLE_FORMATS)
    setup = ModelOptions(
        label_map, downloads, vectors, device, workers, language, translator, long_premises
    )
    models = [setup.open(name) for name in model_names or ()]
    check_comparable(models)
    check_output(output, setup.input_files(file, *models))
    with open_content(file) as content:
        reading = read_options(column, encoding, language, labels)
        source = PairSource(content, models[0], reading, "optional", documents=None)
        for model in models[1:]:
            source.check_readable_by(model)
        comparison = Comparison(source, source.find_columns(by or ()), threshold)
        while models:  # Each model is dropped after its turn, so only one is in memory at a time.
            comparison.add(setup.load(models.pop(0)))
        if output:
            with writing(output) as target:
                write = WRITERS[chosen_format]
                write(target, comparison.differences(), comparison.difference_columns)
        result = comparison.result(top)
    tables.show(result, tables.comparison(result), as_json)


def check(
    file: Annotated[
        Path | None,
        Argument(
            help="The sentences to edit: a file of pairs, or a .txt with one on each line.",
            show_default="built-in sentences",
        ),
    ] = None,
    model_name: options.ModelName = None,
    pairs: Annotated[
        int, Option(min=2, max=5000, help="The largest number of pairs for each kind of edit.")
    ] = 100,
    top: Annotated[int, Option(min=0, help="The number of failures to show for each kind.")] = 2,
    seed: Annotated[int, Option(min=0, help="The seed of the random edits.")] = 0,
    as_json: options.AsJson = False,
    column: options.Column = None,
    label_map: options.LabelMap = None,
    encoding: options.Encoding = "utf-8",
    downloads: options.Downloads = None,
    vectors: options.Vectors = None,
    workers: options.Workers = None,
    device: options.Device = None,
) -> None:
    """Test a model on sentences edited by rule: swapped roles, passives, negation and so on."""
    from nli.cli import tables
    from nli.evaluation import behaviour
    from nli.inference.content import open_content

    setup = ModelOptions(label_map, downloads, vectors, device, workers)
    model = setup.open(model_name)
    behaviour.check_checkable(model)
    with open_content(file or behaviour.BUILT_IN) as content:
        assert isinstance(content, Path)
        sentences = behaviour.read_sentences(content, read_options(column, encoding), model)
    edits = behaviour.edits_of(sentences, pairs, seed)
    result = behaviour.check(setup.load(model), edits, top)
    tables.show(result, tables.behaviour(result), as_json)


def faithfulness(
    file: options.File = None,
    model_name: options.ModelName = None,
    pairs: Annotated[int, Option(min=1, help="The number of pairs to sample.")] = 1000,
    seed: Annotated[
        int, Option(min=0, help="The seed of the sample, and of the random baseline.")
    ] = 0,
    column: options.Column = None,
    label_map: options.LabelMap = None,
    encoding: options.Encoding = "utf-8",
    downloads: options.Downloads = None,
    vectors: options.Vectors = None,
    workers: options.Workers = None,
    device: options.Device = None,
) -> None:
    """Test explanations: delete the words that they rank highest, and see the answers change."""
    from nli.evaluation.explanation_sample import measure_faithfulness
    from nli.inference.content import open_content
    from nli.inference.source import PairSource

    setup = ModelOptions(label_map, downloads, vectors, device, workers)
    model = setup.open(model_name)
    model.check_explainable()
    with open_content(file) as content:
        source = PairSource(content, model, read_options(column, encoding))
        print(json.dumps(measure_faithfulness(setup.load(model), source, pairs, seed), indent=2))
