"""Builds an RHD model from its settings, by choosing a layer for each of its steps.

Layers draw their random initial weights in the order in which they are created here. Changing
that order changes the results of every seeded run.
"""

import torch
from torch import nn

from nli.models.rhd.ablations import AlignThenCompare, DotProductScore, SecondPass, TripletEmbedding
from nli.models.rhd.committee import Committee
from nli.models.rhd.compare import Compare, Match
from nli.models.rhd.context import RecurrentContext, TreeContext, WindowContext
from nli.models.rhd.model import RHD
from nli.models.rhd.parts import (
    AttentionScore,
    InputProjection,
    MergeComparisons,
    PassagePooling,
    Unchanged,
)
from nli.models.rhd.refine import Convolution, Round, Rounds, with_likeness
from nli.models.rhd.settings import RHDSettings
from nli.nn.encoder import Encoder, load_encoder
from nli.nn.output import ModelShape, OutputLayer
from nli.nn.packed import Dropout


def build_rhd(settings: RHDSettings, shape: ModelShape) -> nn.Module:
    """Return an untrained `RHD` model, or a `Committee` of them if there are several members.

    Args:
        settings: The model's settings.
        shape: The sizes of the model's input and output.
    """
    encoder = None
    if settings.encoder:
        encoder = load_encoder(settings.encoder, settings.encoder_frozen, shape.encoder_layout)
    # Only the first member of an ensemble has the encoder. The others use the static vectors.
    members = [_build_member(settings, shape, encoder)]
    members += [_build_member(settings, shape, None) for _ in range(settings.members - 1)]
    model = Committee(members, encoder is not None) if len(members) > 1 else members[0]
    if settings.likeness:  # a hook computes the word similarity features once for all members
        model.register_forward_pre_hook(lambda _, inputs: (with_likeness(*inputs),))
    return model


def _build_member(settings: RHDSettings, shape: ModelShape, encoder: Encoder | None) -> RHD:
    """Return one RHD model, which takes its word vectors from `encoder` if that is given."""
    hidden, inner_dropout = settings.hidden, settings.inner_dropout
    width = settings.word_dim  # of the word vectors after the context layer
    if settings.context == "bilstm":
        width += width % 2  # the two directions are equally wide, so their total is even
    input_width = encoder.width if encoder else shape.vector_width
    adapt = InputProjection(settings, input_width, shape.relations)
    model = RHD(
        adapt=adapt,
        context=_context_layer(settings),
        root=nn.Parameter(0.1 * torch.randn(1, width)),
        **_matching_layers(settings, width),
        pool=PassagePooling(mean=settings.pooling == "mean"),
        dropout=Dropout(settings.dropout),
        q=nn.Sequential(
            nn.Linear(4 * hidden, hidden), nn.ReLU(), OutputLayer(hidden, shape.labels)
        ),
    )
    _initialise(model)

    # The remaining layers are not in the paper. They are added after `_initialise`, so that they
    # keep their own initial weights.
    adapt.encoder = encoder
    if settings.context == "convolution":
        model.context = Convolution(width, inner_dropout)
    model.rounds = Rounds(
        Round(width, inner_dropout, settings.likeness) for _ in range(settings.rounds)
    )
    model.compose = Convolution(hidden, inner_dropout) if settings.composition else Unchanged()
    if settings.likeness:
        model.match.likeness = nn.Parameter(0.5 * torch.randn(2, hidden))
        model.score.likeness = nn.Parameter(torch.tensor([1.0, 2.0]))
    return model


def _context_layer(settings: RHDSettings) -> nn.Module:
    """Return the layer for Eq. 2 to 4. A convolution is left for `_build_member` to add."""
    if settings.context == "bilstm":
        return RecurrentContext(settings.word_dim, (settings.word_dim + 1) // 2)
    if settings.context == "tree":
        return TreeContext(settings.word_dim, settings.context_hidden)
    if settings.context == "window" and settings.window:
        return WindowContext(settings.word_dim, settings.context_hidden, settings.window)
    return Unchanged()


def _matching_layers(settings: RHDSettings, width: int) -> dict[str, nn.Module]:
    """Return the layers for Eq. 5 to 9 by their names in `RHD`, for words of this `width`."""
    hidden = settings.hidden
    triplet_width = settings.relation_dim + 2 * width
    if settings.ablation == "A":
        return {
            "merge": AlignThenCompare(width, hidden),
            "match": TripletEmbedding(triplet_width, width),
            "score": DotProductScore(),
        }
    match = Match(width, settings.relation_dim, hidden, cross=settings.ablation != "C")
    score: nn.Module
    if settings.ablation == "B":
        score = DotProductScore(TripletEmbedding(triplet_width, width))
    else:
        score = AttentionScore(hidden)
    merge = SecondPass(match, score) if settings.second_pass else MergeComparisons()
    return {"match": match, "score": score, "merge": merge}


@torch.no_grad()
def _initialise(model: RHD) -> None:
    """Give every linear layer before the classifier He (Kaiming) initialisation and a zero bias.

    With PyTorch's default weights the signal fades through the layers, and the model learns to
    ignore which words match. Two kinds of layer also start with zero weights on part of their
    input, so that equal words stand out from the first training step.
    """
    for name, layer in model.named_modules():
        if not isinstance(layer, nn.Linear) or name.startswith("q."):
            continue
        if isinstance(layer, Compare):  # of [a; b; a - b; a * b], use only a - b and a * b
            used_inputs = slice(layer.in_features // 2, None)
        elif name == "context.f":  # of [word; context], use only the word
            used_inputs = slice(layer.out_features)
        else:
            used_inputs = slice(None)
        for weight in layer.parameters():
            weight.zero_()
        nn.init.kaiming_normal_(layer.weight[:, used_inputs], nonlinearity="relu")
