"""Builds the model that `model.name` selects. Every model maps a `Batch` to an `Output`."""

from collections.abc import Callable

from torch import nn

from nli.models.arcs.model import Arcs
from nli.models.base import ModelSettings
from nli.models.baselines.cross_encoder import CrossEncoder
from nli.models.baselines.decomposable import Decomposable
from nli.models.baselines.esim import ESIM
from nli.models.baselines.hypothesis_only import HypothesisOnly
from nli.models.cbimpm.bimpm import BiMPM
from nli.models.cbimpm.convrnn import ConvRNN
from nli.models.rhd.build import build_rhd
from nli.nn.encoder import Encoder
from nli.nn.output import ModelShape
from nli.nn.recurrent import BiLSTM

BUILDERS: dict[str, Callable[..., nn.Module]] = {
    "rhd": build_rhd,
    "arcs": Arcs,
    "convrnn-naive": ConvRNN,
    "convrnn-skip": ConvRNN,
    "bimpm": BiMPM,
    "cbimpm": BiMPM,
    "decomposable": Decomposable,
    "esim": ESIM,
    "hypothesis-only": HypothesisOnly,
    "cross-encoder": CrossEncoder,
}


def build_model(settings: ModelSettings, shape: ModelShape) -> nn.Module:
    """Return an untrained model with these `settings`, for inputs and labels of this `shape`."""
    return BUILDERS[settings.name](settings, shape)


def has_fixed_shapes(model: nn.Module) -> bool:
    """Return whether a batch's `Sizes` determine the shape of every tensor in `model`.

    Only such a model is compiled. In an LSTM or a pretrained encoder, the shapes also depend on
    the length of each passage.
    """
    return not any(isinstance(layer, BiLSTM | Encoder) for layer in model.modules())
