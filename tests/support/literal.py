"""Equations 1 to 11 as the paper writes them: one pair at a time, loop by loop.

It shares nothing with the model but the weights.
"""

import torch
from torch import cat, exp, relu, stack, tanh


def literal_logits(
    weights, arrays, pair, window, relations, ablation=None, second_pass=False, context="window"
):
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

    def triplets(text):
        start = int(arrays.length[:text].sum())
        span = range(start, start + arrays.length[text])
        vectors = [torch.tensor(arrays.vectors[arrays.word[k]]).double() for k in span]
        words = [dense("adapt_word", vector) for vector in vectors]  # 1
        if context == "bilstm":
            words = bilstm(weights, "bilstm", words)
        elif window:
            words = [enhance(words, arrays.head[span], i) for i in range(len(words))]
        for dependent, k in zip(words, span, strict=True):
            name = arrays.relations[arrays.relation[k]]
            row = relations.index(name) + 1 if name in relations else 0
            relation = dense("adapt_relation", weights["relation_vectors"][row])  # 1
            head = weights["root"][0] if arrays.head[k] < 0 else words[arrays.head[k]]
            yield relation, head, dependent

    def comp(name, a, b):
        return relu(dense(name, cat([a, b, a - b, a * b])))  # 5

    def compare(p, h):
        (p_rel, p_head, p_dep), (h_rel, h_head, h_dep) = p, h
        arguments = {  # 6
            "rel": (p_rel, h_rel),
            "head": (p_head, h_head),
            "head_x": (p_head, h_dep),
            "dep": (p_dep, h_dep),
            "dep_x": (p_dep, h_head),
        }
        if ablation == "C":
            del arguments["head_x"], arguments["dep_x"]
        return t("match", cat([comp(f"match.g.{k}", *both) for k, both in arguments.items()]))

    def t(name, x):
        return relu(dense(f"{name}.t2", relu(dense(f"{name}.t1", x))))  # 7

    def whole(triplet):
        return dense("merge_elements", cat(triplet))

    def merged(own, others, compare):
        if ablation in ("A", "B"):
            scores = [whole(own) @ whole(other) / len(whole(own)) ** 0.5 for other in others]
        if ablation == "A":
            seen = softmax_sum(scores, [whole(other) for other in others])
            return t("whole_match", comp("whole_match.g", whole(own), seen))
        row = [compare(own, other) for other in others]
        if ablation != "B":
            scores = [dense("score.2", tanh(dense("score.0", v))) for v in row]  # 8
        return softmax_sum(scores, row)  # 9

    def overall(side, others, compare):
        vectors = stack([merged(own, others, compare) for own in side])
        return cat([vectors.sum(0), vectors.amax(0)])  # 10

    premise = list(triplets(arrays.premise[pair]))
    hypothesis = list(triplets(arrays.hypothesis[pair]))
    back = compare if second_pass else lambda h, p: compare(p, h)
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
