"""Running a model over a split."""

import numpy as np
import torch
from torch import Tensor, nn

from nli.core.progress import progress_bar
from nli.nn.batch import Dataset

BUDGET = 8000  # triplet pairs at once: larger pieces are no faster on a CPU
MANY = 50  # pieces, which get a progress bar


def predict_logits(model: nn.Module, data: Dataset, pairs: np.ndarray | None = None) -> Tensor:
    """[pairs, labels] on the CPU, for the pairs with these indices or else for all."""
    if model.training:
        model.eval()
    budget = BUDGET if data.device.type == "cpu" else 8 * BUDGET
    pieces = list(data.pieces(np.arange(len(data)) if pairs is None else pairs, budget))
    bar = progress_bar("Scoring", iterable=pieces, leave=False) if len(pieces) > MANY else pieces
    with torch.inference_mode():
        logits = [model(data.gather(*data.rounded(piece))).logits[:-1] for piece in bar]
    return torch.cat(logits).cpu()
