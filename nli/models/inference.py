"""Running a model over a split."""

import numpy as np
import torch
from torch import Tensor, nn

from nli.core.progress import progress_bar
from nli.features.batch import Dataset

BUDGET = 8000  # triplet pairs at once: larger pieces are no faster on a CPU


@torch.no_grad()
def predict_logits(model: nn.Module, data: Dataset, pairs: np.ndarray | None = None) -> Tensor:
    """[pairs, labels] on the CPU, for the pairs with these indices or else for all."""
    model.eval()
    budget = BUDGET if data.device.type == "cpu" else 8 * BUDGET
    pieces = list(data.pieces(np.arange(len(data)) if pairs is None else pairs, budget))
    bar = progress_bar("Scoring", iterable=pieces, leave=False)
    return torch.cat([model(data.gather(*data.rounded(piece))).logits[:-1] for piece in bar]).cpu()
