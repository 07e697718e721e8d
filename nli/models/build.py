"""From `model.name` to a model. Each takes a `Batch` and gives an `Output`."""

from pathlib import Path

from torch import nn

from nli.layers.encoder import Encoder, load_encoder
from nli.models.baselines.cross_encoder import CrossEncoder
from nli.models.baselines.decomposable import Decomposable
from nli.models.baselines.esim import ESIM
from nli.models.baselines.hypothesis_only import HypothesisOnly
from nli.models.cbimpm.bimpm import BiMPM
from nli.models.cbimpm.convrnn import ConvRNN
from nli.models.rhd.committee import Committee
from nli.models.rhd.model import RHD
from nli.models.settings import ModelSettings
from nli.ops.recurrent import BiLSTM

WITHOUT_SYNTAX = {
    "convrnn-naive": ConvRNN,
    "convrnn-skip": ConvRNN,
    "bimpm": BiMPM,
    "cbimpm": BiMPM,
    "decomposable": Decomposable,
    "esim": ESIM,
    "hypothesis-only": HypothesisOnly,
}


def build_model(
    settings: ModelSettings,
    vector_width: int,
    relations: int,
    labels: int,
    encoder_layout: Path | None = None,
) -> nn.Module:
    """An encoder comes pretrained, unless `encoder_layout` gives the shape of a stored one."""
    if settings.name in WITHOUT_SYNTAX:
        return WITHOUT_SYNTAX[settings.name](settings, vector_width, labels)
    members = []
    if settings.encoder:
        encoder = load_encoder(settings.encoder, settings.encoder_frozen, encoder_layout)
        if settings.name == "cross-encoder":
            return CrossEncoder(settings, encoder, labels)
        members.append(RHD(settings, encoder.width, relations, labels, encoder))
    while len(members) < settings.members:
        members.append(RHD(settings, vector_width, relations, labels))
    return Committee(members) if len(members) > 1 else members[0]


def has_fixed_shapes(model: nn.Module) -> bool:
    """Whether a batch's `Sizes` settle every shape. LSTMs and encoders need each length too."""
    return not any(isinstance(layer, BiLSTM | Encoder) for layer in model.modules())
