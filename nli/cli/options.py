"""The command-line options that several commands share, and opening a model with them."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from nli.errors import InputError

if TYPE_CHECKING:
    from nli.inference.runner import Runner
    from nli.inference.source import ReadOptions
    from nli.store.model import Model

MAX_WORKERS = 8  # One process that reads and writes the pairs cannot keep more than these busy.
FILE_HELP = (
    "A file of pairs in JSON Lines, JSON, CSV, TSV, Parquet or xlsx. "
    "Leave it out to read standard input."
)
MODEL_HELP = (
    "A model folder, `ready` for the model in the package, or OWNER/NAME on the Hugging Face hub."
)

File = Annotated[Path | None, Argument(help=FILE_HELP)]
ModelName = Annotated[
    str | None,
    Option(
        "--model", help=MODEL_HELP, show_default="data/model in a workspace, and otherwise ready"
    ),
]
Premise = Annotated[
    str | None,
    Option("--premise", "-p", help="The premise of a single pair, to use in place of a file."),
]
Hypothesis = Annotated[
    str | None, Option("--hypothesis", "-h", help="The hypothesis of that single pair.")
]
Column = Annotated[
    list[str] | None,
    Option(
        help="Which column holds a field, by name or number, such as premise=text. Can be repeated."
    ),
]
Labels = Annotated[
    str | None,
    Option(
        help="The labels that 0, 1 and so on stand for, such as entailment,neutral. "
        "Write huggingface for entailment,neutral,contradiction."
    ),
]
LabelMap = Annotated[
    list[str] | None,
    Option(
        help="What a file's or a model's own label means, such as LABEL_0=entailment. "
        "Can be repeated.",
        metavar="THEIRS=OURS",
    ),
]
Encoding = Annotated[str, Option(help="The encoding of a text file, such as cp1252.")]
Language = Annotated[
    str | None,
    Option(help="The language of the pairs, such as de, to have them translated into English."),
]
Translator = Annotated[
    str | None,
    Option(
        help="The Hugging Face model or folder that translates for --language.",
        show_default="facebook/m2m100_418M",
    ),
]
Downloads = Annotated[
    Path | None, Option(help="A folder of downloaded archives, to use instead of the network.")
]
Vectors = Annotated[
    Path | None, Option(help="Your own file of word vectors, if the model was trained with one.")
]
Workers = Annotated[
    int | None,
    Option(
        min=1,
        help="The number of processes that share a long file.",
        show_default=f"one for each core, up to {MAX_WORKERS}",
    ),
]
Device = Annotated[
    str | None,
    Option(
        help="Where the model runs, such as cpu or cuda:1.",
        show_default="the CPU for a model with an ONNX graph, and otherwise a GPU, if any",
    ),
]
LongPremises = Annotated[
    Literal["evidence", "whole"] | None,
    Option(
        help="Whether a long premise is judged through its most relevant sentences, or read whole.",
        show_default="as the model was trained; evidence for ready",
    ),
]
Threshold = Annotated[
    float, Option(help="The lowest probability at which a claim's sentence counts as supported.")
]
By = Annotated[
    list[str] | None,
    Option(help="A column whose values each get their own scores. Can be repeated."),
]
AsJson = Annotated[bool, Option("--json", help="Print JSON, even on a terminal.")]


@dataclass(frozen=True)
class ModelOptions:
    """The values of the options that say how to open and run a model.

    Each attribute holds the option of the same name, whose help text is above.
    """

    label_map: list[str] | None
    downloads: Path | None
    vectors: Path | None
    device: str | None
    workers: int | None
    language: str | None = None
    translator: str | None = None
    long_premises: str | None = None

    def open(self, name: str | None) -> "Model":
        """Open the model called `name`, or the default one, and tell the user which it is."""
        from nli.core.progress import say
        from nli.store.opening import open_model

        model = open_model(
            name,
            label_map=_parse_label_map(self.label_map or ()),
            device=self.device,
            workers=self.workers or 1,
            downloads=self.downloads,
            vectors=self.vectors,
            long_premises=self.long_premises,
        )
        say(f"Model: {model.name} ({model.kind})")
        return model

    def load(self, model: "Model") -> "Runner":
        """Load the weights of `model`, and any translator."""
        from nli.core.processes import usable_cores
        from nli.inference.runner import Runner

        cores = min(usable_cores(), MAX_WORKERS)
        return Runner(model, self.language, self.translator, self.workers, cores)

    def input_files(self, file: Path | None, *models: "Model") -> list[Path | None]:
        """Return what a command reads, and so must not overwrite, given its `file` and `models`."""
        model_files = (path for model in models for path in model.located.files)
        return [file, self.vectors, Path("/dev/stdin"), *model_files]


def read_options(
    column: list[str] | None, encoding: str, language: str | None = None, labels: str | None = None
) -> "ReadOptions":
    """Return how to read a file of pairs. Each argument is the option of the same name."""
    from nli.inference.source import ReadOptions

    if not all("=" in entry for entry in column or ()):
        raise InputError("Write --column as field=name, such as --column premise=text.")
    columns = dict(entry.split("=", 1) for entry in column or ())
    return ReadOptions(columns, labels, encoding, language)


def _parse_label_map(options: Iterable[str]) -> dict[str, str]:
    """One option may list several entries, with commas between them."""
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
