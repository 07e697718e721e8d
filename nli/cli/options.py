"""What the commands that use a model share."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, BinaryIO

import typer

from nli.core.files import replacing
from nli.errors import InputError

if TYPE_CHECKING:
    from nli.corpus.labelling import Labelling
    from nli.predict.predictor import Predictor
    from nli.predict.source import Source

MODEL = Path("data/model")
Model = Annotated[Path, typer.Option(help="A model folder.")]
File = Annotated[
    Path | None,
    typer.Argument(help="JSON Lines, JSON, CSV, TSV, Parquet or xlsx. Leave out for a pipe."),
]
Premise = Annotated[str | None, typer.Option("--premise", "-p", help="In place of a file.")]
Hypothesis = Annotated[str | None, typer.Option("--hypothesis", "-h", help="In place of a file.")]
Output = Annotated[
    Path | None, typer.Option("--output", "-o", help="Write here. Its suffix gives the format.")
]
Column = Annotated[
    list[str] | None, typer.Option(help="A column's name, such as premise=text. Can be repeated.")
]
Labels = Annotated[
    str | None, typer.Option(help="The labels of 0, 1 and so on, such as entailment,neutral.")
]
Language = Annotated[str, typer.Option(help="The pairs' language, such as de.")]
Translator = Annotated[
    str | None,
    typer.Option(
        help="A Hugging Face model's name or folder.", show_default="facebook/m2m100_418M"
    ),
]
Downloads = Annotated[
    Path | None, typer.Option(help="A folder of downloaded archives, used instead of the network.")
]
Vectors = Annotated[Path | None, typer.Option(help="The file, for a model with its own vectors.")]


def load(
    model: Path, language: str, translator: str | None, downloads: Path | None, vectors: Path | None
) -> "Predictor":
    from nli.predict.predictor import Predictor

    return Predictor.load(
        model, language=language, translator=translator, downloads=downloads, vectors=vectors
    )


@contextmanager
def opened(
    file: Path | None,
    premise: str | None,
    hypothesis: str | None,
    model: Path,
    names: list[str] | None,
    labels: str | None = None,
    *required: str,
) -> Iterator[tuple["Source", "Labelling"]]:
    """The pairs, read as the options say, and otherwise as the model's own corpus was."""
    from nli.bundle.folder import Description
    from nli.corpus.columns import SIDES, Columns
    from nli.corpus.labelling import Labelling
    from nli.corpus.settings import DataSettings
    from nli.predict.source import open_source

    if not all("=" in name for name in names or ()):
        raise InputError("Write --column as field=name, such as --column premise=text.")
    given = {
        "columns": dict(name.split("=", 1) for name in names or ()),
        "labels": [x.strip().lower().replace("_", "-") for x in labels.split(",")]
        if labels
        else None,
    }
    settings, trained = DataSettings.checked(given, "The options"), Description.read(model)
    columns = Columns((*SIDES, *required), trained.columns | dict(settings.columns.items()))
    with open_source(file, premise, hypothesis, columns) as source:
        yield source, Labelling(settings.labels or trained.numbered_labels)


def output_format(output: Path | None, chosen: str | None, known: dict[str, str]) -> str:
    """`known` gives each suffix's format. The first is the default."""
    if chosen or output is None:
        return chosen or next(iter(known.values()))
    if output.suffix.lower() not in known:
        raise InputError(f"End the output's name with {' or '.join(known)}, or give --format.")
    return known[output.suffix.lower()]


def check_output(output: Path | None, model: Path, *inputs: Path | None) -> None:
    if output is None or not output.exists():
        return
    if not output.is_file():
        raise InputError(f"{output} is not a plain file. Name another output.")
    read = (*inputs, Path("/dev/stdin"), *model.rglob("*"))
    if any(path and path.exists() and output.samefile(path) for path in read):
        raise InputError(f"{output} is an input, and would be lost. Name another output.")


@contextmanager
def writing(output: Path | None) -> Iterator[BinaryIO]:
    """A file appears whole or not at all."""
    if output is None:
        yield sys.stdout.buffer
        return
    try:
        with replacing(output.resolve()) as draft, draft.open("wb") as stream:
            yield stream
    except OSError as error:
        raise InputError(f"{output} cannot be written ({error}). Name another output.") from None
