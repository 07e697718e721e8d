"""Lists every architecture and every variant of RHD, and builds small models of them for tests.

A variant is a dictionary of `model` settings. In a variant, the encoder "tiny" stands for a very
small transformer with random weights.
"""

import torch

from nli.models.settings import FAMILIES, model_settings
from nli.store.description import Description
from nli.store.network import build_module, dataset_for
from tests.support.data import random_features
from tests.support.tiny_encoder import tiny_encoder

# RHD with this project's additions to the paper turned on together.
EXTENDED_RHD = {
    "context": "convolution",
    "ablation": "C",
    "likeness": True,
    "rounds": 2,
    "composition": True,
    "pooling": "mean",
}
# The variants that `tests.support.literal` has a reference implementation for.
RHD_VARIANTS = [
    {"context": "tree"},
    {"context": "bilstm"},
    {"second_pass": True},
    {"ablation": "A"},
    {"ablation": "B"},
    {"ablation": "C"},
    {"ablation": "C", "second_pass": True},
    {"rounds": 1},
    EXTENDED_RHD,
]
VARIANTS = [
    *({"name": name} for name in FAMILIES if name != "cross-encoder"),
    {"name": "cross-encoder", "encoder": "tiny"},
    {"encoder": "tiny", "window": 0, "likeness": True, "members": 2},
    {"encoder": "tiny", "encoder_reads": "apart", "encoder_frozen": True},
    *RHD_VARIANTS,
    EXTENDED_RHD | {"rounds": 1, "members": 2},
    {"window": 0},
    {"heads": "previous"},
    {"name": "arcs", "heads": "previous", "blocks": 1},
]


def small_settings(variant, **changes):
    """Return the model settings for `variant`, with very small widths and any other `changes`."""
    widths = {"hidden": 9, "word_dim": 5, "context_hidden": 7, "relation_dim": 3, "perspectives": 2}
    if "encoder" in variant:
        variant = variant | {"encoder": tiny_encoder()}
    return model_settings(widths | {"filters": 8} | variant | changes)


def random_variant(variant, arrays=None):
    """Return a small float64 model of `variant`, and a `Dataset` of `arrays` or of random pairs.

    Every weight is drawn at random, because an initial value such as zero could hide a bug.
    """
    torch.manual_seed(0)
    features = random_features()
    description = Description.of(features, small_settings(variant))
    model = build_module(description).double()
    for weight in model.parameters():
        torch.nn.init.normal_(weight, std=0.3)
    data = dataset_for(description, arrays or features.splits["dev"])
    data.vectors = data.vectors.double()
    return model, data
