"""The parts that the settings ask for. They draw their starting weights in the order made here."""

import torch
from torch import nn

from nli.models.rhd.ablations import InnerProducts, SecondPass, Whole, WholeMatch
from nli.models.rhd.committee import Committee
from nli.models.rhd.compare import Compare, Match
from nli.models.rhd.context import RecurrentContext, TreeContext, WindowContext
from nli.models.rhd.model import RHD
from nli.models.rhd.parts import Adapt, Merge, Pool, Score, Unchanged
from nli.models.rhd.refine import Convolution, Round, Rounds, with_likeness
from nli.models.rhd.settings import RHDSettings
from nli.nn.encoder import Encoder, load_encoder
from nli.nn.output import OutputLayer, Shape
from nli.nn.packed import Dropout


def build_rhd(settings: RHDSettings, shape: Shape) -> nn.Module:
    encoder = None
    if settings.encoder:
        encoder = load_encoder(settings.encoder, settings.encoder_frozen, shape.encoder_layout)
    members = [_member(settings, shape, None if k else encoder) for k in range(settings.members)]
    model = Committee(members, bool(encoder)) if len(members) > 1 else members[0]
    if settings.likeness:  # once for all members
        model.register_forward_pre_hook(lambda _, inputs: (with_likeness(*inputs),))
    return model


def _member(settings: RHDSettings, shape: Shape, encoder: Encoder | None) -> RHD:
    hidden, inner = settings.hidden, settings.inner_dropout
    width = settings.word_dim + (settings.word_dim % 2 if settings.context == "bilstm" else 0)
    adapt = Adapt(settings, encoder.width if encoder else shape.vector_width, shape.relations)
    model = RHD(
        adapt=adapt,
        context=_context(settings),
        root=nn.Parameter(0.1 * torch.randn(1, width)),
        **_matching(settings, width),
        pool=Pool(mean=settings.pooling == "mean"),
        dropout=Dropout(settings.dropout),
        q=nn.Sequential(
            nn.Linear(4 * hidden, hidden), nn.ReLU(), OutputLayer(hidden, shape.labels)
        ),
    )
    _initialise(model)

    # Beyond the paper. These keep the starting weights that they come with.
    adapt.encoder = encoder
    if settings.context == "convolution":
        model.context = Convolution(width, inner)
    model.rounds = Rounds(Round(width, inner, settings.likeness) for _ in range(settings.rounds))
    model.compose = Convolution(hidden, inner) if settings.composition else Unchanged()
    if settings.likeness:
        model.match.likeness = nn.Parameter(0.5 * torch.randn(2, hidden))
        model.score.likeness = nn.Parameter(torch.tensor([1.0, 2.0]))
    return model


def _context(settings: RHDSettings) -> nn.Module:
    if settings.context == "bilstm":
        return RecurrentContext(settings.word_dim, (settings.word_dim + 1) // 2)
    if settings.context == "tree":
        return TreeContext(settings.word_dim, settings.context_hidden)
    if settings.context == "window" and settings.window:
        return WindowContext(settings.word_dim, settings.context_hidden, settings.window)
    return Unchanged()


def _matching(settings: RHDSettings, width: int) -> dict[str, nn.Module]:
    hidden, elements = settings.hidden, settings.relation_dim + 2 * width
    if settings.ablation == "A":
        merge = WholeMatch(width, hidden)
        return {"merge": merge, "match": Whole(elements, width), "score": InnerProducts()}
    match = Match(width, settings.relation_dim, hidden, cross=settings.ablation != "C")
    score = InnerProducts(Whole(elements, width)) if settings.ablation == "B" else Score(hidden)
    both_ways = SecondPass(match, score) if settings.second_pass else Merge()
    return {"match": match, "score": score, "merge": both_ways}


@torch.no_grad()
def _initialise(model: RHD) -> None:
    """He's scale below Q. G starts from a-b and a*b alone, and F from the word alone.

    So equal words stand out from the first step. From PyTorch's default weights the signal fades
    through the layers, and the model learns to ignore which words match.
    """
    for name, layer in model.named_modules():
        if isinstance(layer, nn.Linear) and not name.startswith("q."):
            used = slice(layer.in_features // 2 if isinstance(layer, Compare) else 0, None)
            used = slice(layer.out_features) if name == "context.f" else used
            for weight in layer.parameters():
                weight.zero_()
            nn.init.kaiming_normal_(layer.weight[:, used], nonlinearity="relu")
