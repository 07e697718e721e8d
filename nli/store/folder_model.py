"""Our models and the hub's classifiers behind one interface.

Opening one reads only what it says of itself, so that pairs can be checked before any long wait.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import torch

from nli.core.device import best_device
from nli.core.download import DownloadSettings
from nli.core.hub.download import download_model
from nli.corpus.columns import SIDES
from nli.corpus.labels import LabelMap, combined, mapped, mapped_outputs
from nli.corpus.settings import DataSettings
from nli.errors import InputError
from nli.inference.explain.explanation import Explanation, check_explainable, explain
from nli.store.classifier import Classifier
from nli.store.locate import Located, default_model, locate
from nli.store.network import Bundle, Description
from nli.store.resources import named_parser, named_vectors
from nli.text.arrays import Arrays
from nli.text.encode import encode
from nli.text.syntax.store import triplet_table
from nli.text.syntax.tree import Parser
from nli.text.vectors.lookup import Vectors

Rows = Sequence[dict[str, Any]]  # each pair's clean passages, their ids, and its place


class TreeModel:
    """One of our folders. It does what the pipeline's stages do, by the same functions."""

    def __init__(
        self,
        located: Located,
        device: torch.device,
        download: DownloadSettings,
        file: Path | None,
        label_map: LabelMap,
    ) -> None:
        self.located, self.device, self.download, self.vector_file = located, device, download, file
        self.description = about = Description.read(located.folder)
        self.name, self.kind, self.labels = located.name, about.model.name, about.labels
        if any(mapped(label, label_map) != label for label in about.labels):
            self.labels = mapped_outputs(about.labels, label_map)
        if len(set(self.labels)) < len(self.labels):
            raise InputError(
                f"--label-map gives two labels of {self.name} the same meaning "
                f"({', '.join(self.labels)}). Give each its own."
            )
        self.label_map, self.english_only = combined(label_map, about.label_map), True
        self.columns, self.numbered_labels = about.columns, about.numbered_labels
        self.training = about.training
        self.can_fork = device.type == "cpu" and not about.model.pretrained

    def load(self) -> None:
        _ = self.bundle, self.vectors, self.parser

    @cached_property
    def bundle(self) -> Bundle:
        bundle = Bundle.load(self.located.folder)
        bundle.model.to(self.device).requires_grad_(False)
        return Bundle(bundle.description.model_copy(update={"labels": self.labels}), bundle.model)

    @cached_property
    def vectors(self) -> Vectors:
        named, folder = self.description.vectors, self.located.folder
        if "@" in self.name and not Path(self.name).exists():  # its own file may be on the hub too
            folder = download_model(self.name, "model", Path(named.get("name", "")).name)
        return named_vectors(named, self.download, folder, self.vector_file)

    @cached_property
    def parser(self) -> Parser:
        found = named_parser(self.description.parser, self.download)
        on_gpu = self.device.type == "cuda" and found.usable_gpus()
        return found.load((self.device.index or 0) if on_gpu else None)

    @property
    def parameters(self) -> int:
        return self.bundle.parameters

    def probabilities(self, rows: Rows) -> np.ndarray:
        return self.bundle.probabilities(self.arrays(rows), self.device)

    def check_explainable(self) -> None:
        check_explainable(self.description)

    def explain(self, rows: Rows, translations: Rows) -> Iterator[Explanation]:
        return explain(self.bundle, self.arrays(rows), translations, self.device)

    def arrays(self, rows: Rows) -> Arrays:
        texts = dict(sorted((row[f"{x}_id"], row[x]) for row in rows for x in SIDES))
        triplets = triplet_table(list(texts), self.parser.parse(list(texts.values())))
        table = pa.Table.from_pylist([row | {"label": ""} for row in rows])
        return encode(table, triplets, self.vectors)[0]


class HubModel:
    """An NLI classifier in transformers' layout."""

    def __init__(self, located: Located, device: torch.device, label_map: LabelMap) -> None:
        self.located, self.device, self.name = located, device, located.name
        self.classifier = Classifier(located.name, "model", device, label_map)
        self.label_map, self.english_only = label_map, False  # it may be multilingual
        self.kind, self.labels = self.classifier.config.model_type, list(self.classifier.labels)
        self.columns, self.numbered_labels = dict[str, str](), None
        self.training, self.can_fork = dict[str, Any](), False

    def load(self) -> None:
        _ = self.classifier.model, self.classifier.tokenizer

    @property
    def parameters(self) -> int:
        return int(self.classifier.model.num_parameters())

    def probabilities(self, rows: Rows) -> np.ndarray:
        columns = ([row[name] for row in rows] for name in (*SIDES, "place"))
        return self.classifier.probabilities(*columns)

    def check_explainable(self) -> None:
        raise self._inscrutable()

    def explain(self, rows: Rows, translations: Rows) -> Iterator[Explanation]:
        raise self._inscrutable()

    def _inscrutable(self) -> InputError:
        return InputError(
            f"{self.name} is a {self.kind} classifier, which compares no triplets. "
            "Use `nli predict`, or explain with `--model ready`."
        )


Model = TreeModel | HubModel


def open_model(
    name: str | Path | None,
    downloads: str | Path | None = None,
    vectors: str | Path | None = None,
    device: str | torch.device | None = None,
    label_map: Mapping[Any, Any] | None = None,
    workers: int = 1,
) -> Model:
    """Workers run on the CPU, so asking for several chooses it unless a device is named."""
    meanings = DataSettings.checked({"label_map": dict(label_map or {})}, "The options").label_map
    chosen = best_device(device or ("cpu" if workers > 1 else None))
    if workers > 1 and chosen.type != "cpu":
        raise InputError(f"Workers run on the CPU. Leave out --workers, or --device {device}.")
    located = locate(default_model() if name is None else name)
    if located.is_classifier:
        return HubModel(located, chosen, meanings)
    download = DownloadSettings(folder=str(downloads) if downloads else None)
    return TreeModel(located, chosen, download, Path(vectors) if vectors else None, meanings)
