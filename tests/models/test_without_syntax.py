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


@pytest.mark.parametrize("name", [x for x in FAMILIES if x not in ("rhd", "arcs", "cross-encoder")])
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
    ours, theirs = (
        torch.autograd.grad(x.square().sum(), [*weights.values()]) for x in (fast, slow)
    )
    torch.testing.assert_close(ours, theirs, rtol=0, atol=1e-9)


@pytest.mark.parametrize("opposed", [False, True], ids=["random", "all cosines negative"])
@pytest.mark.parametrize("strategy", STRATEGIES)
def test_each_strategy_equals_its_loop(strategy, opposed):
    model, data = random_variant({"name": "bimpm"}, random_arrays(0, lengths=[1, 5, 6, 1, 3, 4]))
    batch, matching = data.batch(np.arange(3)), model.matching
    states, passages = [], []
    for sign, runs in zip((1, -1), batch.words, strict=True):
        words = torch.randn(len(runs.pair), 18, dtype=torch.float64)
        words = sign * words.abs() if opposed else words
        passages.append(words.split(runs.length.tolist()))
        final = torch.stack([torch.cat([x[-1, :9], x[0, 9:]]) for x in passages[-1]])
        states.append(States(words, final))

    for found, sides in zip(matching(*states, batch), (passages, passages[::-1]), strict=True):
        pairs = zip(*sides, strict=True)
        slow = torch.stack(
            [x for pair in pairs for x in slow_models.matching(*pair, matching.weight)]
        )
        found, slow = (x.view(-1, 2, 4, 2)[:, :, STRATEGIES.index(strategy)] for x in (found, slow))
        torch.testing.assert_close(found, slow, rtol=0, atol=1e-12)
        assert not opposed or strategy == "attentive" or (found < 0).all()


def test_gesd_equals_its_definition_and_has_a_gradient_at_distance_0():
    torch.manual_seed(0)
    x, y = torch.randn(2, 5, 4, dtype=torch.float64)
    y[0] = x[0]
    found = gesd(x.requires_grad_(), y)
    torch.testing.assert_close(found[:, 0], torch.stack(list(map(slow_models.gesd, x, y))))
    assert torch.autograd.grad(found.sum(), x)[0].isfinite().all()
