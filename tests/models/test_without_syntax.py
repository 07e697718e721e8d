"""Tests that the models which use no parse equal their slow reference implementations."""

import numpy as np
import pytest
import torch

from nli.models.cbimpm.convrnn import gesd
from nli.models.cbimpm.perspectives import STRATEGIES
from nli.models.settings import FAMILIES
from nli.nn.recurrent import States
from tests.support import slow_models
from tests.support.data import random_arrays
from tests.support.variants import random_variant


@pytest.mark.parametrize(
    "name", [name for name in FAMILIES if name not in ("rhd", "arcs", "cross-encoder")]
)
def test_logits_and_gradients_equal_the_definition(name):
    arrays = random_arrays(4, pairs=5)
    model, data = random_variant({"name": name}, arrays)
    weights = dict(model.named_parameters())
    texts = [list(text) for text in data.vectors[arrays.word].split(arrays.length.tolist())]
    fast = model(data.batch(np.arange(5))).logits
    slow = torch.stack(
        [slow_models.slow_logits(name, weights, *texts[k : k + 2]) for k in range(0, 10, 2)]
    )
    torch.testing.assert_close(fast, slow, rtol=0, atol=1e-9)
    fast_gradients, slow_gradients = (
        torch.autograd.grad(logits.square().sum(), [*weights.values()]) for logits in (fast, slow)
    )
    torch.testing.assert_close(fast_gradients, slow_gradients, rtol=0, atol=1e-9)


@pytest.mark.parametrize("opposite_signs", [False, True], ids=["random", "all cosines negative"])
@pytest.mark.parametrize("strategy", STRATEGIES)
def test_each_matching_strategy_equals_its_reference(strategy, opposite_signs):
    model, data = random_variant({"name": "bimpm"}, random_arrays(0, lengths=[1, 5, 6, 1, 3, 4]))
    batch, matching = data.batch(np.arange(3)), model.matching
    states, passages = [], []
    for sign, runs in zip((1, -1), batch.words, strict=True):
        words = torch.randn(len(runs.pair), 18, dtype=torch.float64)
        words = sign * words.abs() if opposite_signs else words
        passages.append(words.split(runs.length.tolist()))
        final = torch.stack([torch.cat([text[-1, :9], text[0, 9:]]) for text in passages[-1]])
        states.append(States(words, final))

    for actual, sides in zip(matching(*states, batch), (passages, passages[::-1]), strict=True):
        pairs = zip(*sides, strict=True)
        slow = torch.stack(
            [row for pair in pairs for row in slow_models.matching(*pair, matching.weight)]
        )
        shape = -1, 2, 4, 2  # words, LSTM directions, strategies, perspectives
        actual, slow = (
            rows.view(shape)[:, :, STRATEGIES.index(strategy)] for rows in (actual, slow)
        )
        torch.testing.assert_close(actual, slow, rtol=0, atol=1e-12)
        if opposite_signs and strategy != "attentive":
            assert (actual < 0).all()


def test_gesd_equals_its_definition_and_has_a_gradient_at_distance_0():
    torch.manual_seed(0)
    x, y = torch.randn(2, 5, 4, dtype=torch.float64)
    y[0] = x[0]
    actual = gesd(x.requires_grad_(), y)
    torch.testing.assert_close(actual[:, 0], torch.stack(list(map(slow_models.gesd, x, y))))
    assert torch.autograd.grad(actual.sum(), x)[0].isfinite().all()
