"""Older model folders, in today's terms. Settings that they lack have their defaults."""

import re

from torch import Tensor

from nli.models.base import ModelSettings
from nli.models.rhd.settings import RHDSettings


def current_weights(
    weights: dict[str, Tensor], version: int, settings: ModelSettings
) -> dict[str, Tensor]:
    """Until version 3, RHD's layers were not parts."""
    if version >= 3 or not isinstance(settings, RHDSettings):
        return weights
    layers = ["context"] * (settings.context == "convolution")
    layers += [f"rounds.{k}" for k in range(settings.rounds)]
    names = {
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
    old = re.compile(rf"^((?:members\.\d+\.)?)({'|'.join(names)})(?=\.|$)")
    return {old.sub(lambda x: x[1] + names[x[2]], key): value for key, value in weights.items()}
