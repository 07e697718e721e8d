"""Measure the peak memory of scoring the largest pairs allowed, with RHD at its paper's width.

Usage: python -m benchmarks.limits
"""

import numpy as np

from benchmarks.scratch import own_peak
from nli.core import program
from nli.core.device import best_device
from nli.corpus.limits import MAX_TRIPLET_PAIRS, MAX_WORDS
from nli.nn.scoring import predict_logits
from nli.pipeline.params import preset_params
from nli.store.description import Description
from nli.store.network import build_module, dataset_for
from nli.text.arrays import Arrays, Features


def main() -> None:
    """Score three pairs at the size limit with an untrained model, and print the peak memory.

    The pairs are a long passage with a short one, the reverse, and two passages of equal length.
    Each word's head is the word before it. Such chains need the most memory, because nearly every
    word in them is a head.
    """
    equal = int(MAX_TRIPLET_PAIRS**0.5)
    lengths = np.array([MAX_WORDS, MAX_TRIPLET_PAIRS // MAX_WORDS, equal, equal], np.int16)
    zeros = np.zeros(lengths.sum(), np.int32)
    arrays = Arrays(
        vectors=np.ones((1, 300), np.float32),
        length=lengths,
        word=zeros,
        head=zeros,
        relation=zeros,
        premise=np.array([0, 2, 1]),
        hypothesis=np.array([1, 3, 0]),
        label=np.zeros(3, np.int8),
        relations=[],
    ).without_syntax()
    features = Features({"train": arrays}, {"parser": {}, "vectors": {}, "labels": ["a", "b", "c"]})
    description = Description.of(features, preset_params("snli").model)
    device = best_device()
    predict_logits(build_module(description).to(device), dataset_for(description, arrays, device))
    print(f"Peak: {own_peak():.2f} GB")


if __name__ == "__main__":
    program.start()
    main()
