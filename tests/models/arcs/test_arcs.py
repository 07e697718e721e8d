import numpy as np
import torch
from torch import cat, stack
from torch.nn.functional import cosine_similarity, gelu, layer_norm

from nli.nn.pushes import find_pushes
from tests.support.data import random_arrays
from tests.support.variants import random_variant


def slow_votes(model, arrays, pair):
    """Each word's vote, loop by loop."""
    sides = [
        range(len(arrays.word))[arrays.span(x[pair])] for x in (arrays.premise, arrays.hypothesis)
    ]
    every = [k for side in sides for k in side]
    vector = {k: torch.tensor(arrays.vectors[arrays.word[k]]).double() for k in every}
    role = {k: arrays.relation[k] + 1 for k in every}
    head = {k: side[arrays.head[k]] for side in sides for k in side if arrays.head[k] >= 0}
    before = {k: k - 1 for side in sides for k in side[1:]}
    after = {k: k + 1 for side in sides for k in side[:-1]}

    def norm(layer, words):
        return {k: layer_norm(x, x.shape, *layer.norm.parameters()) for k, x in words.items()}

    def messages(layer, words):
        own, (down, up) = norm(layer, words), layer.gates + 0.5
        zero = torch.zeros_like(own[every[0]])
        return {
            k: words[k] + gelu(layer.mix(cat([
                own[k],
                own[head[k]] * down[role[k]] if k in head else zero,
                sum((own[j] * up[role[j]] for j in head if head[j] == k), zero),
                own.get(before.get(k), zero),
                own.get(after.get(k), zero),
            ])))
            for k in every
        }  # fmt: skip

    def same(i, j):
        return float(None not in (i, j) and arrays.word[i] == arrays.word[j])

    def cosine(i, j):
        return 0.0 if None in (i, j) else float(cosine_similarity(vector[i], vector[j], 0))

    def likeness(i, j):
        heads, relation = (head.get(i), head.get(j)), float(role[i] == role[j])
        values = [same(i, j), cosine(i, j), relation, same(*heads), cosine(*heads)]
        values += [same(i, j) * relation * same(*heads)]
        values += [same(near.get(i), near.get(j)) for near in (before, after)]
        return torch.tensor(values, dtype=torch.float64)

    def meeting(layer, words):
        own, new = norm(layer, words), {}
        for side, other in sides, sides[::-1]:
            for i in side:
                alike = stack([likeness(i, j) for j in other])
                scores = stack([layer.key(own[i]) @ layer.key(own[j]) for j in other])
                weights = (scores / len(own[i]) ** 0.5 + alike @ layer.trust).softmax(0)
                met = weights @ stack([own[j] for j in other])
                compared = layer.compare(cat([own[i], met, own[i] * met]))
                new[i] = words[i] + gelu(compared + layer.likeness(weights @ alike))
        return new

    words = messages(
        model.context, {k: model.word(vector[k]) + model.roles[role[k]] for k in every}
    )
    words = {k: words[k] + model.sides[int(k in sides[1])] for k in every}
    for first, second in zip(model.meetings, model.messages, strict=True):
        words = messages(second, meeting(first, words))
    return stack([model.vote(words[k]) for k in every])


def test_logits_and_gradients_equal_the_definition():
    arrays = random_arrays(3, pairs=8)
    arrays.word[:] %= 4  # so that many words, heads and neighbours are the same
    model, data = random_variant({"name": "arcs"}, arrays)
    fast = model(data.batch(np.arange(8))).logits
    slow = stack([slow_votes(model, arrays, k).sum(0) for k in range(8)])
    torch.testing.assert_close(fast, slow, rtol=0, atol=1e-9)
    ours, theirs = (
        torch.autograd.grad(x.square().sum(), [*model.parameters()]) for x in (fast, slow)
    )
    torch.testing.assert_close(ours, theirs, rtol=0, atol=1e-8)


def test_a_push_is_a_words_vote_and_the_pushes_add_up_exactly():
    arrays = random_arrays(0, lengths=[6, 5])
    model, data = random_variant({"name": "arcs"}, arrays)
    found, votes = find_pushes(model, data.batch(np.array([0]))), slow_votes(model, arrays, 0)
    torch.testing.assert_close(found.pushes, votes - votes.mean(1, keepdim=True), rtol=0, atol=1e-9)
    torch.testing.assert_close(found.pushes.sum(0), found.scores[0], rtol=0, atol=1e-12)
