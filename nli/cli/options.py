"""What the commands that use a model share."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, BinaryIO, Literal

import typer

from nli.core.files import replacing
from nli.errors import InputError

if TYPE_CHECKING:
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
    list[str] | None,
    typer.Option(help="A column's name or number, such as premise=text. Can be repeated."),
]
Labels = Annotated[
    str | None,
    typer.Option(help="The labels of 0, 1 and so on, such as entailment,neutral; or huggingface."),
]
Encoding = Annotated[str, typer.Option(help="Of a text file, such as cp1252.")]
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
    given: tuple[Path | None, str | None, str | None],
    model: Path,
    names: list[str] | None,
    encoding: str,
    language: str = "en",
    labels: str | None = None,
    gold: Literal["unread", "optional", "required"] = "unread",
) -> Iterator["Source"]:
    """A file, or a premise and hypothesis. It is read as the options say, and otherwise as the
    model's own corpus was."""
    from nli.bundle.folder import Description
    from nli.corpus.columns import LABELLED, SIDES, Columns
    from nli.corpus.labelling import Labelling
    from nli.corpus.records import language_code
    from nli.corpus.settings import DataSettings
    from nli.predict.source import Source, open_content

    if not all("=" in name for name in names or ()):
        raise InputError("Write --column as field=name, such as --column premise=text.")
    named = dict(name.split("=", 1) for name in names or ())
    options = {"columns": named, "labels": labels, "encoding": encoding}
    settings, trained = DataSettings.checked(options, "The options"), Description.read(model)
    columns = Columns(LABELLED if gold == "required" else SIDES, named, trained.columns, encoding)
    labelling = None if gold == "unread" else Labelling(settings.labels or trained.numbered_labels)
    with open_content(*given) as content:
        source = Source(content, columns, language_code(language), labelling, trained.labels)
        if labelling and labelling.used_order and not labels:
            order = ",".join(labelling.order or ())
            print(f"Numbers are read as in the model's corpus: --labels {order}", file=sys.stderr)
        if gold == "required" and not source.labelled_size:
            raise InputError(f"{content} holds no labelled pairs. Add some.")
        yield source


def output_format(output: Path | None, chosen: str | None, known: dict[str, str]) -> str:
    """`known` gives each suffix's format. The first is the default."""
    if chosen or output is None or (_is_stream(output) and not output.suffix):
        return chosen or next(iter(known.values()))
    if output.suffix.lower() not in known:
        raise InputError(f"End the output's name with {' or '.join(known)}, or give --format.")
    return known[output.suffix.lower()]


def check_output(output: Path | None, model: Path, *inputs: Path | None) -> None:
    if output and output.is_dir():
        raise InputError(f"{output} is a folder. Name another output.")
    if output and output.is_file():
        read = (*inputs, Path("/dev/stdin"), *model.rglob("*"))
        if any(path and path.exists() and output.samefile(path) for path in read):
            raise InputError(f"{output} is an input, and would be lost. Name another output.")


def _is_stream(output: Path) -> bool:
    """A pipe, a device, or a name for an open file, which must be written to and not replaced."""
    if re.fullmatch(r"/dev/std\w+|/(dev|proc/\w+)/fd/\d+", os.path.abspath(output)):  # noqa: PTH100
        return True
    if output.is_symlink() and output.exists():
        return _is_stream(output.parent / output.readlink())
    return output.exists() and not output.is_file()


@contextmanager
def writing(output: Path | None) -> Iterator[BinaryIO]:
    """A file appears whole or not at all."""
    try:
        if output is None or str(output) == "/dev/stdout":
            yield sys.stdout.buffer
        elif _is_stream(output):
            with output.open("ab") as stream:
                yield stream
        else:
            with replacing(output.resolve()) as draft, draft.open("wb") as stream:
                yield stream
    except BrokenPipeError:
        raise
    except OSError as error:
        name = output or "The output"
        raise InputError(f"{name} cannot be written ({error}). Name another output.") from None
