"""spaCy's English parser, with its trees converted to Universal Dependencies."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from threading import Lock

import spacy
from spacy.tokens import Doc

from nli.text.syntax.spacy_model import check_spacy_vectors
from nli.text.syntax.tree import ROOT, Parse, Trees, flatten_parses
from nli.text.syntax.universal import to_universal

UNUSED_COMPONENTS = ["lemmatizer", "ner", "senter"]
# spaCy's memory grows with the words in a batch, so a batch has about this many characters at most.
BATCH_CHARACTERS = 20_000


class SpacyParser:
    """The spaCy model in a `folder` that `fetch_spacy_model` returned.

    Attributes:
        nlp: spaCy's pipeline.
    """

    def __init__(self, folder: Path) -> None:
        self.nlp = spacy.load(check_spacy_vectors(folder), exclude=UNUSED_COMPONENTS)
        self._lock = Lock()  # Leaving a memory zone would free another thread's words too.

    def parse(self, texts: Sequence[str]) -> list[Parse]:
        """Return one parse for each of the `texts`, in order."""
        parses: list[Parse] = []
        for batch in _batches(texts):
            # Outside a memory zone, spaCy would remember every new word that it has ever seen.
            with self._lock, self.nlp.memory_zone():
                parses += [to_universal(native_parse(doc)) for doc in self.nlp.pipe(batch)]
        return parses

    def trees(self, texts: Sequence[str]) -> Trees:
        """Return the words, heads and relations of `texts` as flat arrays."""
        return flatten_parses(self.parse(texts))


def native_parse(doc: Doc) -> Parse:
    """Return the trees of a parsed `doc` with spaCy's own heads and relations."""
    starts = [bool(token.is_sent_start) and token.i > 0 for token in doc]
    return Parse(
        sentence=list(accumulate(map(int, starts))),
        word=[token.text for token in doc],
        head=[ROOT if token.head.i == token.i else token.head.i for token in doc],
        relation=[token.dep_ for token in doc],
        pos=[token.pos_ for token in doc],
        features=[str(token.morph) for token in doc],
    )


def _batches(texts: Sequence[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    characters = 0
    for text in texts:
        batch.append(text)
        characters += len(text)
        if characters >= BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
