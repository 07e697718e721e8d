"""The commands that measure a model."""

import json
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from nli.cli.job import FILE, MODELS, Job, with_job
from nli.cli.output import TABLES, check_output, output_format, writing

AsJson = Annotated[bool, Option("--json", help="JSON, even on a terminal.")]
ONE_PAIR = "premise", "hypothesis"


@with_job("file", *ONE_PAIR)
def evaluate(
    job: Job,
    files: Annotated[list[Path] | None, FILE] = None,
    by: Annotated[list[str] | None, Option(help="A column to score by. Can be repeated.")] = None,
    as_json: AsJson = False,
) -> None:
    """Score a model on labelled files."""
    from nli.cli import tables
    from nli.evaluation.scoring import score

    model, jobs = job.open(), {str(x): replace(job, file=x) for x in files or ()} or {"-": job}
    with ExitStack() as stack:
        sources = {x: stack.enter_context(jobs[x].source(model, "required")) for x in jobs}
        columns = {name: source.find(by or ()) for name, source in sources.items()}
        stream = job.load(model)
        results = {name: score(stream, sources[name], columns[name]) for name in sources}
    whole = results if len(files or ()) > 1 else next(iter(results.values()))
    tables.show(whole, tables.scores(results), as_json)


@with_job("model", *ONE_PAIR)
def compare(
    job: Job,
    names: Annotated[
        list[str] | None, Option("--model", help=f"{MODELS} Give two or more.")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="A file for all pairs on which they differ.")
    ] = None,
    top: Annotated[int, Option(min=0, help="Of those pairs, how many to show.")] = 5,
    as_json: AsJson = False,
) -> None:
    """Set models side by side: accuracy, the paired test, speed, and where they differ."""
    from nli.cli import tables
    from nli.evaluation.comparison import Comparison, check_comparable
    from nli.formats.write import WRITERS

    kind, models = output_format(output, None, TABLES), [job.open(name) for name in names or ()]
    check_comparable(models)
    check_output(output, job.inputs(*models))
    with job.source(models[0], "optional") as source:
        for model in models[1:]:
            source.languages.judge(model)
        comparison = Comparison(source)
        while models:  # so that one is in memory at a time
            comparison.add(job.load(models.pop(0)))
        if output:
            with writing(output) as target:
                WRITERS[kind](target, comparison.differences(), comparison.schema)
        result = comparison.result(top)
    tables.show(result, tables.comparison(result), as_json)


@with_job("file", *ONE_PAIR, "labels", "language", "translator")
def check(
    job: Job,
    file: Annotated[
        Path | None,
        Argument(help="Pairs, or a .txt with a sentence a line.", show_default="built-in ones"),
    ] = None,
    pairs: Annotated[int, Option(min=2, max=5000, help="The most of each kind.")] = 100,
    top: Annotated[int, Option(min=0, help="Failures to show of each kind.")] = 2,
    seed: Annotated[int, Option(min=0, help="Of the edits.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Score a model on edits of sentences: roles, passives, negation, numbers and so on."""
    from nli.cli import tables
    from nli.evaluation import behaviour
    from nli.inference.source import open_content

    behaviour.check_checkable(model := job.open())
    with open_content(file or behaviour.BUILT_IN, None, None) as content:
        assert isinstance(content, Path)
        sentences = behaviour.read_sentences(content, job.reading, model)
    edits = behaviour.edits_of(sentences, pairs, seed, job.downloads)
    result = behaviour.check(job.load(model), edits, top)
    tables.show(result, tables.behaviour(result), as_json)


@with_job(*ONE_PAIR, "labels", "language", "translator")
def faithfulness(
    job: Job,
    pairs: Annotated[int, Option(min=1, help="The size of the sample.")] = 1000,
    seed: Annotated[int, Option(min=0, help="Of the sample and the random ranking.")] = 0,
) -> None:
    """Measure how far deleting the words that explanations rank highest moves the model."""
    from nli.inference.selection import measure_faithfulness

    (model := job.open()).check_explainable()
    with job.source(model) as source:
        print(json.dumps(measure_faithfulness(job.load(model), source, pairs, seed), indent=2))
