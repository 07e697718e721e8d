"""What the commands that use a model share: their options, their pairs and their model."""

import inspect
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from nli.errors import InputError

if TYPE_CHECKING:
    from nli.inference.runner import Stream
    from nli.inference.source import Gold, Reading, Source
    from nli.store.folder_model import Model

FILE = Argument(help="JSON Lines, JSON, CSV, TSV, Parquet or xlsx. Leave out for a pipe.")
MODELS = "A folder, ready, or OWNER/NAME on the Hugging Face hub."
MODEL = Option(help=MODELS, show_default="data/model in a workspace, and otherwise ready")
COLUMN = Option(help="A column's name or number, such as premise=text. Can be repeated.")
LABELS = Option(help="The labels of 0, 1 and so on, such as entailment,neutral; or huggingface.")
LABEL_MAP = Option(
    help="What a file's or a model's own label means, such as LABEL_0=entailment. Can be repeated.",
    metavar="THEIRS=OURS",
)
LANGUAGE = Option(help="The pairs' language, such as de, to have them translated into English.")
DEVICE = Option(help="Where the model runs, such as cpu or cuda:1.", show_default="a GPU, if any")
TRANSLATOR = Option(help="A Hugging Face model or folder.", show_default="facebook/m2m100_418M")
DOWNLOADS = Option(help="A folder of downloaded archives, used instead of the network.")
WORKERS = Option(min=1, help="Processes that share a long file.", show_default="the cores, up to 8")
MOST_WORKERS = 8  # which one process can keep fed


@dataclass
class Job:
    file: Annotated[Path | None, FILE] = None
    model: Annotated[str | None, MODEL] = None
    premise: Annotated[str | None, Option("--premise", "-p", help="In place of a file.")] = None
    hypothesis: Annotated[str | None, Option("--hypothesis", "-h", help="The same.")] = None
    column: Annotated[list[str] | None, COLUMN] = None
    labels: Annotated[str | None, LABELS] = None
    label_map: Annotated[list[str] | None, LABEL_MAP] = None
    encoding: Annotated[str, Option(help="Of a text file, such as cp1252.")] = "utf-8"
    language: Annotated[str | None, LANGUAGE] = None
    translator: Annotated[str | None, TRANSLATOR] = None
    downloads: Annotated[Path | None, DOWNLOADS] = None
    vectors: Annotated[Path | None, Option(help="For a model with its own file of them.")] = None
    workers: Annotated[int | None, WORKERS] = None
    device: Annotated[str | None, DEVICE] = None

    def open(self, name: str | None = None) -> "Model":
        from nli.core.progress import say
        from nli.store.folder_model import open_model

        model = open_model(
            name or self.model,
            self.downloads,
            self.vectors,
            self.device,
            _parse_label_map(self.label_map or ()),
            self.workers or 1,
        )
        say(f"Model: {model.name} ({model.kind})")
        return model

    def inputs(self, *models: "Model") -> list[Path | None]:
        weights = (file for model in models for file in model.located.files)
        return [self.file, self.vectors, Path("/dev/stdin"), *weights]

    @property
    def reading(self) -> "Reading":
        from nli.inference.source import Reading

        if not all("=" in name for name in self.column or ()):
            raise InputError("Write --column as field=name, such as --column premise=text.")
        named = dict(name.split("=", 1) for name in self.column or ())
        return Reading(named, self.labels, self.encoding, self.language)

    @contextmanager
    def source(self, model: "Model", gold: "Gold" = "unread") -> Iterator["Source"]:
        from nli.inference.source import open_content

        with open_content(self.file, self.premise, self.hypothesis) as content:
            yield self.reading.source(content, model, gold)

    def load(self, model: "Model") -> "Stream":
        import torch

        from nli.inference.runner import Stream

        cores = min(torch.get_num_threads(), MOST_WORKERS)
        return Stream(model, self.language, self.translator, self.workers, cores)


def _parse_label_map(options: Iterable[str]) -> dict[str, str]:
    """An option may list several entries, with commas between them."""
    label_map = {}
    for option in options:
        for entry in option.split(",") if option.count("=") > 1 else [option]:
            theirs, _, ours = entry.partition("=")
            if not (theirs.strip() and ours.strip()):
                raise InputError(
                    f"--label-map has {entry!r}. Write THEIRS=OURS, such as LABEL_0=entailment."
                )
            label_map[theirs] = ours
    return label_map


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
