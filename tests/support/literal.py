"""Equations 1 to 11 as the paper writes them: one pair at a time, loop by loop.

It shares nothing with the model but the weights and settings. Our own layers are here too.
"""

import torch
from torch import cat, exp, relu, stack, tanh
from torch.nn.functional import cosine_similarity, gelu

from nli.models.rhd.settings import RHDSettings


def literal_logits(weights, arrays, pair, window, relations, **variant):
    settings = RHDSettings(**variant)
    ablation, context = settings.ablation, settings.context

    def dense(name, x):
        return weights[f"{name}.weight"] @ x + weights.get(f"{name}.bias", 0)

    def softmax_sum(scores, values):
        total = sum(exp(score) for score in scores)
        return sum(exp(score) / total * value for score, value in zip(scores, values, strict=True))

    def enhance(words, heads, i):
        near = {j: abs(i - j) for j in range(len(words)) if abs(i - j) <= window}
        if context == "tree":
            near = {j: 1 for j in range(len(words)) if heads[i] == j or heads[j] == i} | {i: 0}
        scores = []
        for j in near:
            x = cat([words[i], words[j], words[i] * words[j]])
            f = dense("context.r.4", tanh(dense("context.r.2", relu(dense("context.r.0", x)))))  # 2
            scores.append(f + weights["context.distance_weight"] * near[j])
        seen = softmax_sum(scores, [words[j] for j in near])  # 3
        return relu(dense("context.f", cat([words[i], seen])))  # 4

    def norm(name, x):
        standard = (x - x.mean()) / (x.var(correction=0) + 1e-5).sqrt()
        return standard * weights[f"{name}.norm.weight"] + weights[f"{name}.norm.bias"]

    def convolve(name, words):
        zero = torch.zeros_like(words[0])
        padded = [zero, *(norm(name, word) for word in words), zero]
        taps = (cat([padded[i + 1], padded[i], padded[i + 2]]) for i in range(len(words)))
        return [word + gelu(dense(f"{name}.taps", x)) for word, x in zip(words, taps, strict=True)]

    def static(k):
        return torch.tensor(arrays.vectors[arrays.word[k]]).double()

    def like(name, i, j):
        if not settings.likeness:
            return 0
        same = torch.tensor(arrays.word[i] == arrays.word[j]).double()
        return stack([same, cosine_similarity(static(i), static(j), 0)]) @ weights[name]

    def one_round(name, words, span, others, other_span):
        others, fused = [norm(name, other) for other in others], []
        for word, i in zip(words, span, strict=True):
            own, key = norm(name, word), f"{name}.key"
            scores = [
                weights[f"{name}.sharpness"] * (dense(key, own) @ dense(key, other))
                + like(f"{name}.likeness", i, j)
                for other, j in zip(others, other_span, strict=True)
            ]
            seen = softmax_sum(scores, others)
            compared = cat([own, seen, own - seen, own * seen])
            fused.append(word + gelu(dense(f"{name}.fuse", compared)))
        return convolve(f"{name}.convolution", fused)

    def span_of(text):
        start = int(arrays.length[:text].sum())
        return range(start, start + arrays.length[text])

    def encode(span):
        words = [dense("adapt.word", static(k)) for k in span]  # 1
        if context == "bilstm":
            return bilstm(weights, "context", words)
        if context == "convolution":
            return convolve("context", words)
        return (
            [enhance(words, arrays.head[span], i) for i in range(len(words))] if window else words
        )

    def triplets(words, span):
        for dependent, k in zip(words, span, strict=True):
            name = arrays.relations[arrays.relation[k]]
            row = relations.index(name) + 1 if name in relations else 0
            relation = dense("adapt.relation", weights["adapt.relation_vectors"][row])  # 1
            head = weights["root"][0] if arrays.head[k] < 0 else words[arrays.head[k]]
            yield relation, head, dependent, k

    def comp(name, a, b):
        return relu(dense(name, cat([a, b, a - b, a * b])))  # 5

    def compare(p, h):
        (p_rel, p_head, p_dep, i), (h_rel, h_head, h_dep, j) = p, h
        arguments = {  # 6
            "rel": (p_rel, h_rel),
            "head": (p_head, h_head),
            "head_x": (p_head, h_dep),
            "dep": (p_dep, h_dep),
            "dep_x": (p_dep, h_head),
        }
        if ablation == "C":
            del arguments["head_x"], arguments["dep_x"]
        compared = cat([comp(f"match.g.{k}", *both) for k, both in arguments.items()])
        return t("match", compared, like("match.likeness", i, j))

    def t(name, x, extra=0):
        return relu(dense(f"{name}.t2", relu(dense(f"{name}.t1", x) + extra)))  # 7

    def whole(triplet):
        return dense("match" if ablation == "A" else "score.whole", cat(triplet[:3]))

    def merged(own, others, compare):
        if ablation in ("A", "B"):
            scores = [whole(own) @ whole(other) / len(whole(own)) ** 0.5 for other in others]
        if ablation == "A":
            seen = softmax_sum(scores, [whole(other) for other in others])
            return t("merge", comp("merge.g", whole(own), seen))
        row = [compare(own, other) for other in others]
        if ablation != "B":
            scores = [
                dense("score.2", tanh(dense("score.0", v)))  # 8
                + like("score.likeness", own[3], other[3])
                for v, other in zip(row, others, strict=True)
            ]
        return softmax_sum(scores, row)  # 9

    def overall(side, others, compare):
        vectors = [merged(own, others, compare) for own in side]
        vectors = stack(convolve("compose", vectors) if settings.composition else vectors)
        total = vectors.mean(0) if settings.pooling == "mean" else vectors.sum(0)
        return cat([total, vectors.amax(0)])  # 10

    spans = span_of(arrays.premise[pair]), span_of(arrays.hypothesis[pair])
    p, h = ((encode(span), span) for span in spans)
    for k in range(settings.rounds):
        name = f"rounds.{k}"
        p, h = (one_round(name, *p, *h), p[1]), (one_round(name, *h, *p), h[1])
    premise, hypothesis = list(triplets(*p)), list(triplets(*h))
    back = compare if settings.second_pass else lambda h, p: compare(p, h)
    both = cat([overall(premise, hypothesis, compare), overall(hypothesis, premise, back)])
    return dense("q.2", relu(dense("q.0", both)))  # 11


def bilstm(weights, name, words):
    """One passage, step by step. Each word gets its forward state, then its backward one."""

    def read(words, suffix):
        w, u, b, c = (
            weights[f"{name}.lstm.{kind}_l0{suffix}"]
            for kind in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
        )
        state = cell = u.new_zeros(u.shape[1])
        for word in words:
            i, f, g, o = (w @ word + u @ state + b + c).chunk(4)
            cell = f.sigmoid() * cell + i.sigmoid() * tanh(g)
            state = o.sigmoid() * tanh(cell)
            yield state

    ahead, back = read(words, ""), list(read(words[::-1], "_reverse"))[::-1]
    return [cat(both) for both in zip(ahead, back, strict=True)]
