import numpy as np
import torch

from nli.pipeline.bench.dead_units import dead_units
from tests.support.variants import random_variant


def test_units_that_are_never_on_are_counted():
    model, data = random_variant({})
    with torch.no_grad():
        model.q[0].bias.copy_(torch.tensor([-1e6] * 3 + [1e2] * 6))
        model.q[2].weight.mul_(1e-3)  # so that the softmax is not saturated
    dead = dead_units(model, data, np.arange(len(data)))
    assert round(9 * dead["q.0"]) == 3 and dead["q.2"] == dead["adapt.word"] == 0
