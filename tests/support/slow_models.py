"""Slow reference implementations of the models that use no parse, for tests to compare against.

Each follows its model's definition for one pair at a time, with a loop over the words. A passage
is a list of vectors, one for each word.
"""

import torch
from torch import cat, exp, relu, stack, tanh

from tests.support.literal import bilstm


def cosine(a, b):
    """Return the cosine of the vectors `a` and `b`."""
    return a @ b / (a.norm() * b.norm())


def gesd(x, y):
    """Return ConvRNN's similarity of `x` and `y`: "Geometric mean of Euclidean and Sigmoid Dot"."""
    distance = sum((a - b) ** 2 for a, b in zip(x, y, strict=True)).sqrt()
    return 1 / (1 + distance) * 1 / (1 + exp(-(x @ y + 1)))


def match_word(word, others, final, weights):
    """Return BiMPM's four matching strategies for one word, in one direction of the LSTM.

    Args:
        word: The word's LSTM state.
        others: The states of the other passage's words.
        final: The other passage's final state.
        weights: [4 strategies, perspectives, width] The perspectives' weights.
    """

    def perspectives(other, strategy_weights):
        return stack([cosine(weight * word, weight * other) for weight in strategy_weights])

    cosines = [cosine(word, other) for other in others]
    mean = sum(weight * other for weight, other in zip(cosines, others, strict=True)) / sum(cosines)
    return [
        perspectives(final, weights[0]),
        stack([perspectives(other, weights[1]) for other in others]).amax(0),
        perspectives(mean, weights[2]),
        perspectives(others[cosines.index(max(cosines))], weights[3]),
    ]


def matching(words, others, weights):
    """Yield BiMPM's matches of each of `words` against `others`, given the layer's `weights`."""
    for word in words:
        features = []
        # The forward LSTM ends at the last word, and the backward LSTM at the first.
        for direction, end in enumerate([-1, 0]):
            states = [other.chunk(2)[direction] for other in others]
            state = word.chunk(2)[direction]
            features += match_word(state, states, states[end], weights[direction])
        yield cat(features)


def attend(words, others, score):
    """Yield each of `words` with the average of `others`, weighted by the softmax of `score`."""
    for word in words:
        weights = stack([score(word, other) for other in others]).softmax(0)
        yield word, sum(weight * other for weight, other in zip(weights, others, strict=True))


def slow_logits(name, weights, premise, hypothesis):
    """Return a model's logits for one pair.

    Args:
        name: The model's name, as in `model.name`.
        weights: The model's parameters, by name.
        premise: The static vectors of the premise's words.
        hypothesis: The static vectors of the hypothesis's words.
    """

    def dense(layer, vector):
        return weights[f"{layer}.weight"] @ vector + weights.get(f"{layer}.bias", 0)

    def classify(*features):
        return dense("classifier.4", tanh(dense("classifier.1", cat(features))))

    def final_states(states):
        return cat([states[-1].chunk(2)[0], states[0].chunk(2)[1]])

    def convolve_and_pool(states):
        filters, zero = weights["convolution.taps.weight"].chunk(3), torch.zeros_like(states[0])
        padded = [zero, *states, zero]
        windows = [sum(filters[k] @ padded[i + k] for k in range(3)) for i in range(len(states))]
        return relu(stack(windows) + weights["convolution.bias"]).amax(0)

    def two_layers(network, vector):
        return relu(dense(f"{network}.1.0", relu(dense(f"{network}.0.0", vector))))

    if name == "decomposable":
        premise, hypothesis = (
            [weights["null"][0], *(dense("project", word) for word in passage)]
            for passage in (premise, hypothesis)
        )

        def score(a, b):
            return two_layers("f", a) @ two_layers("f", b) / len(a) ** 0.5

        sums = [
            sum(two_layers("g", cat([word, attended])) for word, attended in attend(*sides, score))
            for sides in ((premise, hypothesis), (hypothesis, premise))
        ]
        return dense("classifier", two_layers("h", cat(sums)))

    premise = bilstm(weights, "encoder", premise)
    hypothesis = bilstm(weights, "encoder", hypothesis)
    both_orders = (premise, hypothesis), (hypothesis, premise)
    if name == "hypothesis-only":
        return classify(stack(hypothesis).amax(0))
    if name == "esim":
        pooled = []
        for sides in both_orders:
            features = [cat([a, b, a - b, a * b]) for a, b in attend(*sides, torch.dot)]
            projected = [relu(dense("project.0", vector)) for vector in features]
            composed = stack(bilstm(weights, "composition", projected))
            pooled += [composed.mean(0), composed.amax(0)]
        return classify(*pooled)

    if name != "bimpm":
        premise_pooled, hypothesis_pooled = map(convolve_and_pool, (premise, hypothesis))
    if name == "convrnn-naive":
        similarity = gesd(premise_pooled, hypothesis_pooled)[None]
        return classify(premise_pooled, similarity, hypothesis_pooled)
    if name == "convrnn-skip":
        premise_final, hypothesis_final = final_states(premise), final_states(hypothesis)
        products = premise_pooled * hypothesis_pooled, premise_final * hypothesis_final
        return classify(
            premise_final, premise_pooled, *products, hypothesis_pooled, hypothesis_final
        )

    matches = (list(matching(*sides, weights["matching.weight"])) for sides in both_orders)
    premise_summary, hypothesis_summary = (
        final_states(bilstm(weights, "aggregation", side)) for side in matches
    )
    if name == "bimpm":
        return classify(premise_summary, hypothesis_summary)
    convolved = premise_pooled, premise_pooled * hypothesis_pooled, hypothesis_pooled
    return classify(premise_summary, *convolved, hypothesis_summary)
