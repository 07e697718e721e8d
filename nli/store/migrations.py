"""Reading the weights in model folders of older formats.

An older `model.json` needs no migration, because the settings that it lacks have defaults.
"""

import re

from torch import Tensor

from nli.models.base import ModelSettings
from nli.models.rhd.settings import RHDSettings


def current_weights(
    weights: dict[str, Tensor], version: int, settings: ModelSettings
) -> dict[str, Tensor]:
    """Return stored weights under the names that today's modules use.

    Only RHD's names differ: before format 3, its layers were not grouped into submodules.

    Args:
        weights: The weights as they are stored.
        version: The format of the folder that they come from.
        settings: The model's architecture, which decides what some old names stand for.
    """
    if version >= 3 or not isinstance(settings, RHDSettings):
        return weights
    layers = ["context"] if settings.context == "convolution" else []
    layers += [f"rounds.{k}" for k in range(settings.rounds)]
    new_names = {
        **{f"refinements.{k}": layer for k, layer in enumerate(layers)},
        **{name: f"adapt.{name}" for name in ("relation_vectors", "encoder")},
        "adapt_relation": "adapt.relation",
        "adapt_word": "adapt.word",
        "bilstm": "context",
        "whole_match": "merge",
        "merge_elements": "match" if settings.ablation == "A" else "score.whole",
        "likeness_in_t": "match.likeness",
        "likeness_in_score": "score.likeness",
        "composition": "compose",
    }
    # In a committee of models, each name has a prefix such as "members.0.", which stays.
    old_name = re.compile(rf"^((?:members\.\d+\.)?)({'|'.join(new_names)})(?=\.|$)")
    return {
        old_name.sub(lambda match: match[1] + new_names[match[2]], key): weight
        for key, weight in weights.items()
    }
