"""Runs a model over a dataset for prediction, in batches of bounded memory."""

from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor, nn

from nli.core.progress import progress_bar
from nli.nn.batch import Dataset

# These two limit the size of a batch for prediction: the costs of its pairs may add up to at most
# this much. A pair's cost (`Dataset.cost`) measures the memory that it needs, and is roughly its
# premise's length times its hypothesis's length. On a CPU, larger batches are no faster.
CPU_BUDGET = 8000
GPU_BUDGET = 8 * CPU_BUDGET
MAX_BATCHES_WITHOUT_PROGRESS_BAR = 50


def predict_logits(model: nn.Module, data: Dataset, pairs: np.ndarray | None = None) -> Tensor:
    """Return a model's logits, as a [pairs, labels] tensor on the CPU.

    Args:
        model: The model, on the same device as `data`. It is left in evaluation mode.
        data: The dataset.
        pairs: The indices of the pairs to score, or None for all of them.
    """
    if model.training:
        model.eval()
    if pairs is None:
        pairs = np.arange(len(data))
    batches = list(
        data.micro_batches(pairs, CPU_BUDGET if data.device.type == "cpu" else GPU_BUDGET)
    )
    remaining: Iterable[np.ndarray] = batches
    if len(batches) > MAX_BATCHES_WITHOUT_PROGRESS_BAR:
        remaining = progress_bar("Scoring", iterable=batches, leave=False)
    logits = []
    with torch.inference_mode():
        for indices in remaining:
            padded_batch = data.gather(*data.with_padding(indices))
            logits.append(model(padded_batch).logits[:-1])  # the last pair is only padding
    return torch.cat(logits).cpu()
