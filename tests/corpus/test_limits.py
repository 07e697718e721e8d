import dataclasses

import numpy as np
import pytest

from nli.corpus.pairs import build_split, records_of
from nli.errors import InputError
from nli.models.rhd.build import build_rhd
from nli.models.rhd.settings import RHDSettings
from nli.nn import fused
from nli.nn.batch import Dataset
from nli.nn.meter import Meter
from nli.nn.output import ModelShape
from nli.nn.scoring import predict_logits
from tests.support.data import RELATIONS, random_arrays


def prepare(premise, hypothesis="a"):
    fields = {"premise": premise, "hypothesis": hypothesis, "label": "neutral"}
    return build_split(records_of([fields], "train.csv"), "train.csv").pairs


def test_input_at_the_limits_is_kept_whole():
    [row] = prepare("word " * 1000, "word " * 100).to_pylist()
    assert (len(row["premise"].split()), len(row["hypothesis"].split())) == (1000, 100)


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["a " * 1001], "the premise has 1,001 words, and the limit is 1,000"),
        (["a", "a," * 1001], "the hypothesis has 2,002 words and marks"),
        (["a" * 20_001], "the premise has 20,001 characters"),
        (["a " * 1000, "a " * 101], "1,000 by 101 words make 101,000 triplet pairs"),
    ],
    ids=range(4),
)
def test_larger_input_is_refused_with_its_file_and_row(texts, message):
    with pytest.raises(InputError, match=f"train.csv, row 1: {message}"):
        prepare(*texts)


def test_inference_at_the_limits_fits_in_4_gb_at_the_papers_width(monkeypatch):
    """The worst trees, in which nearly every word is a head, at an eighth of every width."""
    arrays = random_arrays(0, lengths=[1000, 100] * 2)
    chains = np.concatenate([np.arange(n, dtype=np.int16) - 1 for n in arrays.length])
    data = Dataset(dataclasses.replace(arrays, head=chains), RELATIONS)
    model = build_rhd(RHDSettings(hidden=128, word_dim=38, context_hidden=128), ModelShape(6, 6, 3))
    monkeypatch.setattr(fused, "LARGEST_COPY", fused.LARGEST_COPY // 8)
    with Meter() as meter:
        assert predict_logits(model, data).isfinite().all()
    assert 8 * meter.peak_bytes < 2.5e9  # which leaves room for the weights, PyTorch and the heap
