"""What the commands that use a model share: their options, their pairs and their predictor."""

import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from nli.errors import InputError

if TYPE_CHECKING:
    from nli.predict.predictor import Predictor
    from nli.predict.source import Source

FILE = Argument(help="JSON Lines, JSON, CSV, TSV, Parquet or xlsx. Leave out for a pipe.")
COLUMN = Option(help="A column's name or number, such as premise=text. Can be repeated.")
LABELS = Option(help="The labels of 0, 1 and so on, such as entailment,neutral; or huggingface.")
TRANSLATOR = Option(help="A Hugging Face model or folder.", show_default="facebook/m2m100_418M")
DOWNLOADS = Option(help="A folder of downloaded archives, used instead of the network.")


@dataclass
class Job:
    file: Annotated[Path | None, FILE] = None
    model: Annotated[Path, Option(help="A model folder.")] = Path("data/model")
    premise: Annotated[str | None, Option("--premise", "-p", help="In place of a file.")] = None
    hypothesis: Annotated[str | None, Option("--hypothesis", "-h", help="The same.")] = None
    column: Annotated[list[str] | None, COLUMN] = None
    labels: Annotated[str | None, LABELS] = None
    encoding: Annotated[str, Option(help="Of a text file, such as cp1252.")] = "utf-8"
    language: Annotated[str, Option(help="The pairs' language, such as de.")] = "en"
    translator: Annotated[str | None, TRANSLATOR] = None
    downloads: Annotated[Path | None, DOWNLOADS] = None
    vectors: Annotated[Path | None, Option(help="For a model with its own file of them.")] = None

    @property
    def inputs(self) -> list[Path | None]:
        return [self.file, self.vectors, Path("/dev/stdin"), *self.model.rglob("*")]

    @contextmanager
    def opened(
        self, gold: Literal["unread", "optional", "required"] = "unread"
    ) -> Iterator[tuple["Predictor", "Source"]]:
        """Pairs are read as the options say, and otherwise as the model's own corpus was."""
        from nli.bundle.folder import Description
        from nli.corpus.columns import LABELLED, SIDES, Columns
        from nli.corpus.labelling import Labelling
        from nli.corpus.settings import DataSettings
        from nli.predict.predictor import Predictor
        from nli.predict.source import Source, open_content

        if not all("=" in name for name in self.column or ()):
            raise InputError("Write --column as field=name, such as --column premise=text.")
        named = dict(name.split("=", 1) for name in self.column or ())
        options = {"columns": named, "labels": self.labels, "encoding": self.encoding}
        given, trained = DataSettings.checked(options, "The options"), Description.read(self.model)
        required = LABELLED if gold == "required" else SIDES
        columns = Columns(required, named, trained.columns, self.encoding)
        labelling = None if gold == "unread" else Labelling(given.labels or trained.numbered_labels)
        with open_content(self.file, self.premise, self.hypothesis) as content:
            source = Source(content, columns, self.language, labelling, trained.labels)
            if labelling and labelling.used_order and not self.labels:
                order = ",".join(labelling.order or ())
                print(f"Numbers are read as in training: --labels {order}", file=sys.stderr)
            if gold == "required" and not source.labelled_size:
                raise InputError(f"{content} holds no labelled pairs. Add some.")
            passed = {
                x: getattr(self, x) for x in ("language", "translator", "downloads", "vectors")
            }
            yield Predictor.load(self.model, **passed), source


def with_job(*without: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Gives a command the options of a `Job` but for these, and the job as its first argument."""
    shared = [x for x in inspect.signature(Job).parameters.values() if x.name not in without]

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command, assigned=("__name__", "__doc__"))
        def run(**options: Any) -> None:
            command(Job(**{x.name: options.pop(x.name) for x in shared}), **options)

        _, *own = inspect.signature(command).parameters.values()
        run.__signature__ = inspect.Signature([*shared, *own])  # type: ignore[attr-defined]
        run.__annotations__ = {x.name: x.annotation for x in (*shared, *own)}
        return run

    return decorate
