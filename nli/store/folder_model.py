"""A model folder that our training wrote, behind the `Model` protocol."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from safetensors.numpy import load_file

from nli.core.download import DownloadSettings
from nli.core.hub.download import download_model, public_name
from nli.corpus.labels import LabelMap, apply_label_map, mapped_outputs, merge_label_maps
from nli.errors import InputError
from nli.store.description import Description
from nli.store.graph import Graph
from nli.store.locate import ModelLocation, damaged_folder_error
from nli.store.model import Attributions, Model, StartingPoint, softmax
from nli.store.resources import named_parser, named_vectors
from nli.store.target import ENCODER, GRAPH, WEIGHTS
from nli.text.arrays import Arrays
from nli.text.encode_pairs import TextPair, encode_pairs
from nli.text.syntax.parsers import ParserModel
from nli.text.syntax.tree import Parser
from nli.text.vectors.lookup import Vectors

if TYPE_CHECKING:
    from nli.store.network import Network


class FolderModel(Model):
    """One of our own models. It parses each passage, looks up its words, and runs the network.

    If the folder has an ONNX graph, that is run on the CPU and torch is never imported, unless the
    user names a GPU. Other folders run on torch.

    Args:
        located: The model's name and folder.
        device: The device that the user asked for, or None for the best one.
        download: Where to find the parser and the vectors, if they must be fetched.
        vector_file: The user's own file of word vectors, if the model was trained on one.
        label_map: What the model's or the user's own label words mean.
    """

    english_only = True

    def __init__(
        self,
        located: ModelLocation,
        device: str | None,
        download: DownloadSettings,
        vector_file: Path | None,
        label_map: LabelMap,
    ) -> None:
        self.located, self.name = located, located.name
        self.asked_device, self.download, self.vector_file = device, download, vector_file
        self.description = description = Description.read(located.folder)
        self.kind, self.labels = description.model.name, description.labels
        if any(apply_label_map(label, label_map) != label for label in description.labels):
            self.labels = mapped_outputs(description.labels, label_map)
        if len(set(self.labels)) < len(self.labels):
            raise InputError(
                f"--label-map gives two labels of {self.name} the same meaning "
                f"({', '.join(self.labels)}). Give each label a meaning of its own."
            )
        self.output_order = list(range(len(self.labels)))
        self.label_map = merge_label_maps(label_map, description.label_map)
        self.columns, self.numbered_labels = description.columns, description.numbered_labels
        self.training = description.training
        self.whole_premise_words = description.whole_premise_words

    @property
    def can_fork(self) -> bool:
        on_cpu = self._uses_graph or self._torch_device == "cpu"
        return on_cpu and self._parser_gpu is None and not self.description.model.encoder_name

    @property
    def is_explainable(self) -> bool:
        return bool(self.description.model.shown_alignment)

    @property
    def parameters(self) -> int:
        if not self._uses_graph:
            return self.network.parameters
        return sum(weight.size for weight in load_file(self.located.folder / WEIGHTS).values())

    def load(self) -> None:
        _ = self.engine, self.vectors, self.parser

    @cached_property
    def engine(self) -> "Graph | Network":
        """What computes the answers: the ONNX graph if it can be used, or the torch network."""
        if not self._uses_graph:
            return self.network
        try:
            return Graph(self.description, (self.located.folder / GRAPH).read_bytes())
        except ImportError:
            raise
        except Exception as error:  # ONNX Runtime's own errors share no base class.
            raise damaged_folder_error(self.located.folder, error) from None

    @cached_property
    def network(self) -> "Network":
        """The torch network, on the model's device."""
        from nli.store.network import Network

        network = Network.load(self.located.folder)
        network.module.to(self._torch_device).requires_grad_(False)
        return network

    @cached_property
    def vectors(self) -> Vectors:
        """The word vectors that the model was trained with."""
        identity, folder = self.description.vectors, self.located.folder
        if self.located.is_on_hub:  # A file of the model's own vectors may be on the hub too.
            folder = download_model(self.name, "model", Path(identity.get("name", "")).name)
        return named_vectors(identity, self.download, folder, self.vector_file)

    @cached_property
    def parser(self) -> Parser:
        """The parser that the model was trained with."""
        return self._parser_model.load(self._parser_gpu)

    def logits(self, pairs: Sequence[TextPair], skip_too_long: bool = False) -> np.ndarray:
        """Our models read every pair that is within the project's limits, so none is skipped."""
        return self.engine.logits(encode_pairs(pairs, self.parser, self.vectors))

    def split_probabilities(self, arrays: Arrays) -> np.ndarray:
        return softmax(self.engine.logits(arrays))

    def check_explainable(self) -> None:
        if not self.is_explainable:
            raise InputError(
                f"This is a {self.kind} model, which compares no triplets and so cannot be "
                "explained. Use `nli predict`, or train a model with model.name rhd or arcs."
            )

    def attributions(self, pairs: Sequence[TextPair]) -> Attributions:
        self.check_explainable()
        arrays = encode_pairs(pairs, self.parser, self.vectors)
        return Attributions(
            self.description.drop_unused_syntax(arrays),
            str(self.description.model.shown_alignment),
            self.engine.attributions(arrays),
        )

    def starting_point(self) -> StartingPoint:
        return StartingPoint(
            settings=self.description.model,
            relations=self.description.relations,
            vector_width=self.description.vector_width,
            record={"name": public_name(self.name)} | self.training,
            encoder_layout=self.located.folder / ENCODER,
            weights_for=lambda _: self.network.module.state_dict(),
        )

    @property
    def _uses_graph(self) -> bool:
        return self.description.graph is not None and self.asked_device in (None, "cpu")

    @cached_property
    def _torch_device(self) -> str:
        from nli.core.device import best_device

        return str(best_device(self.asked_device))

    @cached_property
    def _parser_model(self) -> ParserModel:
        return named_parser(self.description.parser, self.download)

    @cached_property
    def _parser_gpu(self) -> int | None:
        """The number of the GPU that the parser runs on, or None for the CPU."""
        if not self._parser_model.usable_gpus():
            return None
        kind, _, number = self._torch_device.partition(":")
        return int(number or 0) if kind == "cuda" else None
