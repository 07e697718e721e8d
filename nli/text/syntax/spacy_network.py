"""The network that spaCy's tagger and parser listen to, run on torch from spaCy's own weights.

spaCy's products go through a generic BLIS build, it embeds every occurrence of a word anew, and it
loads its whole table of vectors. A test holds these trees equal to its own.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from spacy.tokens import Doc
from thinc.api import Model, NumpyOps
from torch import Tensor
from torch.nn.functional import layer_norm

from nli.text.vectors.lookup import FolderVectors

FEATURES: list[int | str] = ["NORM", "PREFIX", "SUFFIX", "SHAPE", "SPACY", "IS_SPACE", "ORTH"]
GAP = 4  # rows of zeros around each text, one for each layer, as in spaCy's training
ROWS_AT_ONCE = 512  # which stay in the cache through all layers


class TorchOps(NumpyOps):
    def gemm(self, x: Any, y: Any, out: Any = None, trans1: Any = 0, trans2: Any = 0) -> Any:
        x, y = torch.from_numpy(x), torch.from_numpy(y)
        into = None if out is None else torch.from_numpy(out)
        return torch.mm(x.T if trans1 else x, y.T if trans2 else y, out=into).numpy()


class Maxout:
    """The largest of three linear maps, normalised."""

    def __init__(self, maxout: Model, norm: Model) -> None:
        self.weight = _weights(maxout, "W").transpose(0, 1).flatten(0, 1).T.contiguous()
        self.bias = _weights(maxout, "b").T.flatten()
        self.norm = _weights(norm, "G"), _weights(norm, "b")

    def __call__(self, x: Tensor) -> Tensor:
        first, second, third = torch.addmm(self.bias, x, self.weight).chunk(3, 1)
        return layer_norm(first.maximum(second).maximum(third), first.shape[1:], *self.norm, 1e-8)


class Network:
    def __init__(self, model: Model, vectors: FolderVectors) -> None:
        layers = list(model.walk(order="dfs_pre"))
        maxouts, norms, self.hashed, [static] = (
            [layer for layer in layers if layer.name == name]
            for name in ("maxout", "layernorm", "hashembed", "static_vectors")
        )
        self.embedding, *self.windows = map(Maxout, maxouts, norms)
        self.vectors, self.static = vectors, _weights(static, "W").T

    def read(self, docs: Sequence[Doc]) -> None:
        """Set each one's `tensor`."""
        lengths = np.array([len(doc) for doc in docs])
        rows = np.arange(lengths.sum()) + GAP * np.repeat(np.arange(len(docs)) + 1, lengths)
        embedded = self._embed(docs)
        words = embedded.new_zeros(len(rows) + GAP * (len(docs) + 1), embedded.shape[1])
        words[rows] = embedded
        starts = range(0, len(words) - 2 * GAP, ROWS_AT_ONCE)
        encoded = torch.cat([self._encode(words[k : k + ROWS_AT_ONCE + 2 * GAP]) for k in starts])
        parts = np.split(encoded.numpy()[rows - GAP], lengths.cumsum()[:-1])
        for doc, part in zip(docs, parts, strict=True):
            doc.tensor = part

    def _embed(self, docs: Sequence[Doc]) -> Tensor:
        """[words, width]. Each distinct word is worked out once."""
        features = np.concatenate([doc.to_array(FEATURES) for doc in docs])
        whole_rows = features.view(f"V{features.itemsize * len(FEATURES)}")[:, 0]
        _, first, word = np.unique(whole_rows, return_index=True, return_inverse=True)
        *keys, spelling = features[first].T.copy()
        parts = [torch.from_numpy(x.predict(y)) for x, y in zip(self.hashed, keys, strict=True)]
        written = [docs[0].vocab.strings[key] for key in spelling.tolist()]
        parts.append(torch.from_numpy(self.vectors.files.read(written)[0]) @ self.static)
        return self.embedding(torch.cat(parts, 1))[word]

    def _encode(self, words: Tensor) -> Tensor:
        """Each layer gives up a row at either end."""
        for layer in self.windows:
            words = layer(torch.cat([words[:-2], words[1:-1], words[2:]], 1)).add_(words[1:-1])
        return words


def _weights(layer: Model, name: str) -> Tensor:
    return torch.tensor(layer.get_param(name), dtype=torch.float32)
