"""Small random corpora, and files in the official layouts."""

import io
import json
import zipfile

import numpy as np

from nli.corpus.labels import LABELS
from nli.text.arrays import Arrays, Features

RELATIONS = ["amod", "det", "nsubj", "obj", "root"]
VOCABULARY = [*"abcdefghijkl", "ab", "cd", "abc", "fed", "ghi", "lk", "aa", "jig"]
ORIGIN = {"parser": {"name": "random"}, "vectors": {"name": "random"}, "labels": list(LABELS)}


def random_heads(rng, length):
    """A random forest: a passage of one or more sentences, each a tree."""
    heads = np.empty(length, np.int16)
    cuts = np.flatnonzero(rng.random(length - 1) < 0.2) + 1
    for sentence in np.split(np.arange(length), cuts):
        order = rng.permutation(sentence)
        heads[order] = [-1, *(rng.choice(order[:k]) for k in range(1, len(order)))]
    return heads


def random_arrays(seed, pairs=12, longest=7, width=6, lengths=None):
    """Pair k is texts 2k and 2k+1. Unless `lengths` is given, some have one word."""
    rng = np.random.default_rng(seed)
    if lengths is None:
        lengths = rng.integers(1, longest + 1, 2 * pairs)
        lengths[[0, 3, 4, 5]] = 1
    length = np.array(lengths, np.int16)
    texts = np.arange(len(length), dtype=np.int32)
    vectors = rng.normal(size=(20, width)).astype(np.float32)
    word = rng.integers(0, 20, length.sum(), np.int32)
    return Arrays(
        vectors=vectors,
        length=length,
        word=word,
        head=np.concatenate([random_heads(rng, n) for n in length]),
        relation=rng.integers(0, len(RELATIONS), length.sum(), np.int16),
        premise=texts[::2].copy(),
        hypothesis=texts[1::2].copy(),
        label=rng.integers(0, 3, len(length) // 2, np.int8),
        relations=RELATIONS,
        vocabulary=VOCABULARY,
        texts=[" ".join(VOCABULARY[k] for k in x) for x in np.split(word, length.cumsum()[:-1])],
    )


def random_features(pairs=50):
    return Features({"train": random_arrays(1, pairs), "dev": random_arrays(2, 30)}, ORIGIN)


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return content.getvalue()


def json_objects(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def json_lines(rows):
    """Rows of premise, hypothesis and label, under the official keys."""
    return "".join(
        json.dumps({"gold_label": row[2], "sentence1": row[0], "sentence2": row[1]}) + "\n"
        for row in rows
    )


def toy_rows(nouns):
    return [
        row
        for noun in nouns.split()
        for row in [
            (f"The {noun} sees a ball. It runs.", f"The {noun} runs.", "entailment"),
            (f"The {noun} sees a ball.", f"A small {noun} sleeps.", "neutral"),
            (f"The {noun} runs.", f"The {noun} doesn't run.", "contradiction"),
        ]
    ]


def snli_zip():
    splits = {
        "train": [*toy_rows("dog cat man woman"), ("A cat runs.", "N/A", "neutral")],
        "dev": [*toy_rows("bird"), ("A dog runs.", "A dog sleeps.", "-")],
        "test": toy_rows("horse zebra"),
    }
    members = {f"snli_1.0/snli_1.0_{name}.jsonl": json_lines(r) for name, r in splits.items()}
    return zipped({"snli_1.0/Icon\r": "", "__MACOSX/snli_1.0/._Icon\r": "", **members})


def glove_text(words, width=8, seed=0):
    rng = np.random.default_rng(seed)
    return "".join(f"{w} {' '.join(f'{x:.4f}' for x in rng.normal(size=width))}\n" for w in words)


def challenge_downloads():
    """Each challenge set under its official name, in its official layout."""
    hans = ["gold_label\tsentence1\tsentence2\tpairID\theuristic\tsubcase"] + [
        f"{label}\tThe dog sees the cat .\t{hypothesis}\tex{k}\t{heuristic}\tcase"
        for k, (label, hypothesis, heuristic) in enumerate(
            [
                ("entailment", "The cat is seen by the dog .", "lexical_overlap"),
                ("non-entailment", "The cat sees the dog .", "lexical_overlap"),
                ("entailment", "The dog sees .", "subsequence"),
                ("non-entailment", "sees the cat .", "subsequence"),
            ]
        )
    ]
    return {
        "snli_1.0_test_hard.jsonl": json_lines(toy_rows("horse") * 1087).encode(),
        "breaking_nli_dataset.zip": zipped({"data/dataset.jsonl": json_lines(toy_rows("fox"))}),
        "heuristics_evaluation_set.txt": "\n".join(hans).encode(),
    }
