"""The torch network of a model folder: building it, running it, saving it and loading it."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Self

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import nn

from nli.core.files import write_json, write_text
from nli.errors import InputError
from nli.models.build import build_model
from nli.nn.batch import Dataset
from nli.nn.encoder import encoder_of
from nli.nn.output import ModelShape
from nli.nn.pushes import find_pushes
from nli.nn.scoring import CPU_BUDGET, predict_logits
from nli.store.card import model_card
from nli.store.description import Description
from nli.store.graph import GraphFile
from nli.store.locate import damaged_folder_error
from nli.store.migrations import current_weights
from nli.store.model import Attribution
from nli.store.target import DESCRIPTION, ENCODER, GRAPH, WEIGHTS, check_target, model_draft
from nli.text.arrays import Arrays


def build_module(description: Description, encoder_layout: Path | None = None) -> nn.Module:
    """Build a torch module with the weights that training starts from.

    Args:
        description: The architecture, relations and labels.
        encoder_layout: A folder with a transformer's configuration and tokenizer. If it is given,
            the pretrained transformer that the description names is not downloaded.
    """
    # The one extra relation stands for all those that the model does not know.
    sizes = description.vector_width, len(description.relations) + 1, len(description.labels)
    return build_model(description.model, ModelShape(*sizes, encoder_layout))


def dataset_for(
    description: Description, arrays: Arrays, device: torch.device | str = "cpu"
) -> Dataset:
    """Put the pairs in `arrays` on `device`, in the form that the described model reads."""
    with_texts = bool(description.model.encoder_name)
    return Dataset(
        description.drop_unused_syntax(arrays), description.relations, device, with_texts
    )


@dataclass(frozen=True)
class Network:
    """A torch module with its description, which together make a model folder.

    Attributes:
        description: The content of `model.json`.
        module: The module whose weights go in `weights.safetensors`.
    """

    description: Description
    module: nn.Module

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Read the model folder `folder`, of any released format, onto the CPU."""
        description = Description.read(folder)
        try:
            with torch.random.fork_rng([]):  # Loading must not use up the caller's random numbers.
                module = build_module(description, folder / ENCODER)
            weights = load_file(folder / WEIGHTS)
            module.load_state_dict(current_weights(weights, description.format, description.model))
        except (OSError, InputError, TypeError, ValueError, RuntimeError, SafetensorError) as error:
            raise damaged_folder_error(folder, error) from None
        return cls(description, module.eval())

    def save(self, folder: Path, graph: GraphFile | None = None) -> None:
        """Write a model folder.

        Args:
            folder: A new or empty folder, or a model's, in which any other files are kept.
            graph: The export of these very weights. Without one, the model runs on torch.
        """
        folder = Path(folder).resolve()
        check_target(folder)
        with model_draft(folder) as draft:
            stored = self.description.stored() | {"graph": graph and graph.precision}
            if graph:
                (draft / GRAPH).write_bytes(graph.content)
            write_json(draft / DESCRIPTION, stored)
            if encoder := encoder_of(self.module):
                encoder.save_layout(draft / ENCODER)
            save_file(self.module.state_dict(), draft / WEIGHTS)
            # safetensors makes a file that only its owner can read.
            shutil.copymode(draft / DESCRIPTION, draft / WEIGHTS)
            _write_card(draft, folder, model_card(stored, self.parameters))

    @property
    def parameters(self) -> int:
        """The number of trained weights."""
        return sum(weight.numel() for weight in self.module.parameters())

    def logits(self, arrays: Arrays) -> np.ndarray:
        """Return [pairs, labels] logits for `arrays`, computed on the module's device."""
        return predict_logits(self.module, self._dataset(arrays)).numpy()

    def attributions(self, arrays: Arrays) -> Iterator[Attribution]:
        """Yield each word's pushes and attention weights, for each pair of `arrays` in order."""
        data = self._dataset(arrays)
        # The budget bounds the memory of one batch, in pairs of words. It suits a GPU too.
        for pairs in data.micro_batches(np.arange(len(data)), CPU_BUDGET):
            result = find_pushes(self.module, data.batch(pairs))
            alignment = result.output.alignment
            assert alignment is not None
            lengths = data.pair_sizes[pairs, :2]  # [pairs, 2] words in the premise and hypothesis
            # The batch lists the words of all premises, and then those of all hypotheses.
            pushes = np.split(result.pushes.cpu().numpy(), lengths.T.ravel().cumsum()[:-1])
            grid_ends = lengths.prod(1).cumsum()[:-1]
            premise_weights, hypothesis_weights = (
                np.split(weights.detach().cpu().numpy(), grid_ends)
                for weights in (alignment.premise, alignment.hypothesis)
            )
            for k, scores in enumerate(result.scores.cpu().numpy()):
                grid = lengths[k]
                yield Attribution(
                    scores,
                    (pushes[k], pushes[len(pairs) + k]),
                    (premise_weights[k].reshape(grid), hypothesis_weights[k].reshape(grid).T),
                )

    def _dataset(self, arrays: Arrays) -> Dataset:
        return dataset_for(self.description, arrays, next(self.module.parameters()).device)


def _write_card(draft: Path, folder: Path, text: str) -> None:
    """Write the card. An earlier one may have been edited by hand, so it gets a new name."""
    earlier = folder / "README.md"
    if earlier.exists() and earlier.read_bytes() != text.encode():
        names = (f"README.{number}.md" for number in count(1))
        shutil.copy(earlier, draft / next(name for name in names if not (folder / name).exists()))
    write_text(draft / "README.md", text)
