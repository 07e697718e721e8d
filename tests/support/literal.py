"""A slow reference implementation of RHD, for tests to compare the real model against.

It follows Eq. 1 to 11 of Du, Zong and Su as they are written: one pair at a time, with a loop over
the words. It also covers this project's additions to the paper. It shares nothing with the real
model but the weights and the settings.
"""

from typing import NamedTuple

import torch
from torch import cat, exp, relu, stack, tanh
from torch.nn.functional import cosine_similarity, gelu

from nli.models.rhd.settings import RHDSettings


class ReferenceTriplet(NamedTuple):
    """The vectors of one word's relation, its head and itself, and the word's index in `Arrays`."""

    relation: torch.Tensor
    head: torch.Tensor
    dependent: torch.Tensor
    word_index: int


def literal_logits(weights, arrays, pair, window, relations, **variant):
    """Return RHD's logits for one pair.

    Args:
        weights: The model's parameters, by name.
        arrays: The split that holds the pair.
        pair: The index of the pair.
        window: The number of context words on each side of a word.
        relations: The names of the dependency relations that the model knows.
        variant: The model's other settings, where they differ from the defaults.
    """
    settings = RHDSettings(**variant)
    ablation, context = settings.ablation, settings.context

    def dense(name, vector):
        """Apply the linear layer called `name`."""
        return weights[f"{name}.weight"] @ vector + weights.get(f"{name}.bias", 0)

    def softmax_average(scores, values):
        total = sum(exp(score) for score in scores)
        return sum(exp(score) / total * value for score, value in zip(scores, values, strict=True))

    def add_context(words, heads, i):
        """Eq. 2 to 4 for word `i` of a passage."""
        positions = range(len(words))
        distances = {j: abs(i - j) for j in positions if abs(i - j) <= window}
        if context == "tree":
            distances = {j: 1 for j in positions if heads[i] == j or heads[j] == i} | {i: 0}
        scores = []
        for j, distance in distances.items():
            hidden = relu(dense("context.r.0", cat([words[i], words[j], words[i] * words[j]])))
            score = dense("context.r.4", tanh(dense("context.r.2", hidden)))  # Eq. 2
            scores.append(score + weights["context.distance_weight"] * distance)
        attended = softmax_average(scores, [words[j] for j in distances])  # Eq. 3
        return relu(dense("context.f", cat([words[i], attended])))  # Eq. 4

    def layer_norm(name, vector):
        standardised = (vector - vector.mean()) / (vector.var(correction=0) + 1e-5).sqrt()
        return standardised * weights[f"{name}.norm.weight"] + weights[f"{name}.norm.bias"]

    def convolve(name, words):
        """Apply the `Convolution` layer called `name` to a passage."""
        zero = torch.zeros_like(words[0])
        padded = [zero, *(layer_norm(name, word) for word in words), zero]
        return [
            word + gelu(dense(f"{name}.taps", cat([padded[i + 1], padded[i], padded[i + 2]])))
            for i, word in enumerate(words)
        ]

    def static_vector(word_index):
        return torch.tensor(arrays.vectors[arrays.word[word_index]]).double()

    def likeness(name, i, j):
        """Return the similarity features of words `i` and `j` times the weights called `name`."""
        if not settings.likeness:
            return 0
        is_same = torch.tensor(arrays.word[i] == arrays.word[j]).double()
        cosine = cosine_similarity(static_vector(i), static_vector(j), 0)
        return stack([is_same, cosine]) @ weights[name]

    def cross_attend(name, words, span, others, other_span):
        """Apply the `Round` layer called `name` to `words`, which attend to `others`."""
        others, updated = [layer_norm(name, other) for other in others], []
        for word, i in zip(words, span, strict=True):
            normed, key = layer_norm(name, word), f"{name}.key"
            scores = [
                weights[f"{name}.sharpness"] * (dense(key, normed) @ dense(key, other))
                + likeness(f"{name}.likeness", i, j)
                for other, j in zip(others, other_span, strict=True)
            ]
            attended = softmax_average(scores, others)
            features = cat([normed, attended, normed - attended, normed * attended])
            updated.append(word + gelu(dense(f"{name}.fuse", features)))
        return convolve(f"{name}.convolution", updated)

    def span_of(text):
        """Return the indices in `arrays` of the words of the text with the index `text`."""
        start = int(arrays.length[:text].sum())
        return range(start, start + arrays.length[text])

    def encode(span):
        """Eq. 1 to 4 for the words of one passage."""
        words = [dense("adapt.word", static_vector(k)) for k in span]  # Eq. 1
        if context == "bilstm":
            return bilstm(weights, "context", words)
        if context == "convolution":
            return convolve("context", words)
        if not window:
            return words
        return [add_context(words, arrays.head[span], i) for i in range(len(words))]

    def triplets(words, span):
        for dependent, k in zip(words, span, strict=True):
            name = arrays.relations[arrays.relation[k]]
            row = relations.index(name) + 1 if name in relations else 0
            relation = dense("adapt.relation", weights["adapt.relation_vectors"][row])  # Eq. 1
            head = weights["root"][0] if arrays.head[k] < 0 else words[arrays.head[k]]
            yield ReferenceTriplet(relation, head, dependent, k)

    def compare_vectors(name, a, b):
        """Eq. 5, the paper's G."""
        return relu(dense(name, cat([a, b, a - b, a * b])))

    def combine(name, comparisons, extra_term=0):
        """Eq. 7, the paper's T."""
        return relu(dense(f"{name}.t2", relu(dense(f"{name}.t1", comparisons) + extra_term)))

    def compare_triplets(first, second):
        """Eq. 6 and 7."""
        arguments = {
            "rel": (first.relation, second.relation),
            "head": (first.head, second.head),
            "head_x": (first.head, second.dependent),
            "dep": (first.dependent, second.dependent),
            "dep_x": (first.dependent, second.head),
        }
        if ablation == "C":
            del arguments["head_x"], arguments["dep_x"]
        compared = [compare_vectors(f"match.g.{name}", a, b) for name, (a, b) in arguments.items()]
        similarity = likeness("match.likeness", first.word_index, second.word_index)
        return combine("match", cat(compared), similarity)

    def embed(triplet):
        """Return a triplet as one vector, as ablations A and B need it."""
        elements = cat([triplet.relation, triplet.head, triplet.dependent])
        return dense("match" if ablation == "A" else "score.whole", elements)

    def merge(triplet, others, compare):
        """Eq. 8 and 9 for one `triplet`, against the other passage's triplets."""
        if ablation in ("A", "B"):
            embedding = embed(triplet)
            scores = [embedding @ embed(other) / len(embedding) ** 0.5 for other in others]
        if ablation == "A":
            attended = softmax_average(scores, [embed(other) for other in others])
            return combine("merge", compare_vectors("merge.g", embedding, attended))
        comparisons = [compare(triplet, other) for other in others]
        if ablation != "B":
            scores = [
                dense("score.2", tanh(dense("score.0", comparison)))  # Eq. 8
                + likeness("score.likeness", triplet.word_index, other.word_index)
                for comparison, other in zip(comparisons, others, strict=True)
            ]
        return softmax_average(scores, comparisons)  # Eq. 9

    def pool(passage, others, compare):
        """Eq. 10 for the triplets of one `passage`."""
        vectors = [merge(triplet, others, compare) for triplet in passage]
        vectors = stack(convolve("compose", vectors) if settings.composition else vectors)
        total = vectors.mean(0) if settings.pooling == "mean" else vectors.sum(0)
        return cat([total, vectors.amax(0)])

    def compare_from_hypothesis(hypothesis_triplet, premise_triplet):
        """Only in a second pass is the hypothesis's triplet the comparison's first argument."""
        if settings.second_pass:
            return compare_triplets(hypothesis_triplet, premise_triplet)
        return compare_triplets(premise_triplet, hypothesis_triplet)

    premise_span, hypothesis_span = span_of(arrays.premise[pair]), span_of(arrays.hypothesis[pair])
    premise, hypothesis = encode(premise_span), encode(hypothesis_span)
    for k in range(settings.rounds):
        premise, hypothesis = (
            cross_attend(f"rounds.{k}", premise, premise_span, hypothesis, hypothesis_span),
            cross_attend(f"rounds.{k}", hypothesis, hypothesis_span, premise, premise_span),
        )
    premise = list(triplets(premise, premise_span))
    hypothesis = list(triplets(hypothesis, hypothesis_span))
    pooled = [
        pool(premise, hypothesis, compare_triplets),
        pool(hypothesis, premise, compare_from_hypothesis),
    ]
    return dense("q.2", relu(dense("q.0", cat(pooled))))  # Eq. 11


def bilstm(weights, name, words):
    """Run the bidirectional LSTM called `name` in `weights` over `words`, one step at a time.

    Returns:
        For each word, its forward state followed by its backward state.
    """

    def run(words, suffix):
        input_weight, state_weight, input_bias, state_bias = (
            weights[f"{name}.lstm.{kind}_l0{suffix}"]
            for kind in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
        )
        state = cell = state_weight.new_zeros(state_weight.shape[1])
        for word in words:
            gates = input_weight @ word + state_weight @ state + input_bias + state_bias
            input_gate, forget_gate, candidate, output_gate = gates.chunk(4)
            cell = forget_gate.sigmoid() * cell + input_gate.sigmoid() * tanh(candidate)
            state = output_gate.sigmoid() * tanh(cell)
            yield state

    forward, backward = run(words, ""), list(run(words[::-1], "_reverse"))[::-1]
    return [cat(states) for states in zip(forward, backward, strict=True)]
