"""spaCy's English parser, with its trees converted to Universal Dependencies."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
import spacy
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc

from nli.text.syntax.spacy_model import check_spacy_vectors, read_spacy_vectors
from nli.text.syntax.spacy_network import Network, TorchOps
from nli.text.syntax.tree import ROOT, Parse, Trees, flatten_parses
from nli.text.syntax.universal import to_universal
from nli.text.vectors.lookup import CachedVectors

UNUSED = ["lemmatizer", "ner", "senter", "vectors", "strings"]
TEXTS_AT_ONCE, TREES_AT_ONCE = 2048, 256
MOST_WORDS = 10_000  # spaCy remembers each that it has seen; any further ones are forgotten
# The model's folder has all of its tokenizer's rules, so building the default ones first is waste.
CONFIG = {"nlp": {"tokenizer": {"@tokenizers": "rhd-nli.empty"}}}
spacy.registry.tokenizers.register("rhd-nli.empty", func=lambda: lambda nlp: Tokenizer(nlp.vocab))


class SpacyParser:
    def __init__(self, folder: Path, checksum: str) -> None:
        vectors = CachedVectors(checksum, lambda: read_spacy_vectors(check_spacy_vectors(folder)))
        self.nlp = spacy.load(folder, exclude=UNUSED, config=CONFIG)
        parts: dict[str, Any] = dict(self.nlp.pipeline)
        self.network = Network(parts["tok2vec"].model, vectors)
        self.tagger, self.parser = parts["tagger"], parts["parser"]
        self.rules = Rules(parts["attribute_ruler"])
        for layer in self.parser.model.walk():
            layer.ops = TorchOps()

    def parse(self, texts: Sequence[str]) -> list[Parse]:
        parses: list[Parse] = []
        for start in range(0, len(texts), TEXTS_AT_ONCE):
            with self.nlp.memory_zone() if len(self.nlp.vocab) > MOST_WORDS else nullcontext():
                docs = list(map(self.nlp.tokenizer, texts[start : start + TEXTS_AT_ONCE]))
                parses += map(to_universal, self.native_parses(docs))
        return parses

    def trees(self, texts: Sequence[str]) -> Trees:
        """Return the words, heads and relations of `texts` as flat arrays."""
        return flatten_parses(self.parse(texts))

    def native_parses(self, docs: list[Doc]) -> Iterator[Parse]:
        """The trees as spaCy draws them."""
        self.network.read(docs)
        self.tagger.set_annotations(docs, self.tagger.predict(docs))
        for start in range(0, len(docs), TREES_AT_ONCE):
            part = docs[start : start + TREES_AT_ONCE]
            self.parser.set_annotations(part, self.parser.predict(part))
        for doc in docs:
            offsets, starts = doc.to_array(["HEAD", "SENT_START"]).view(np.int64).T.tolist()
            sentence = list(accumulate((start == 1 for start in starts[1:]), initial=0))
            head = [i + offset if offset else ROOT for i, offset in enumerate(offsets)]
            word = [self.nlp.vocab.strings[key] for key in doc.to_array("ORTH").tolist()]
            yield Parse(sentence, word, head, *self.rules.apply(doc))


class Rules:
    """spaCy's rules from tags to parts of speech and features, asked once about each case."""

    def __init__(self, ruler: Any) -> None:
        needed = [rule for rule in ruler.patterns if rule["attrs"].keys() != {"LEMMA"}]
        ruler.clear()
        ruler.add_patterns(needed)
        self.ruler, self.strings = ruler, ruler.vocab.strings
        tests = [x.get("LOWER", "") for rule in needed for each in rule["patterns"] for x in each]
        named = (word for x in tests for word in ([x] if isinstance(x, str) else x["IN"]))
        self.named, self.expletive = set(map(self.strings.add, named)), self.strings.add("expl")
        self.known: dict[tuple[int, ...], tuple[str, ...]] = {}

    def apply(self, doc: Doc) -> Iterator[list[str]]:
        """The words' relations, parts of speech and features."""
        cases, before = [], 0
        for tag, relation, word, space in doc.to_array(
            ["TAG", "DEP", "LOWER", "IS_SPACE"]
        ).tolist():
            # Of the word before, the rules ask only whether it is the "there" of "there is".
            cases.append((tag, relation, word in self.named and word, space, before))
            before = relation == self.expletive
        if not all(map(self.known.__contains__, cases)):
            for case, word in zip(cases, self.ruler(doc), strict=True):
                self.known[case] = word.dep_, word.pos_, str(word.morph)
        return map(list, zip(*map(self.known.__getitem__, cases), strict=True))
