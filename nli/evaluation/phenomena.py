"""Tag pairs with the linguistic phenomena that they show, such as negation or a modal verb.

MultiNLI's authors tagged a sample of its dev pairs with 13 phenomena, and the RHD paper (Du, Zong
and Su) reports accuracy on each. Nine of them can be approximated by rules over the words and the
dependency parse, so this module gives those nine tags to the pairs of any corpus.
"""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

# A pair gets a tag if its premise or its hypothesis has one of the tag's words. The words are
# tokens as the parser splits them, so "can't" is "ca" and "n't", and "won't" is "wo" and "n't".
WORD_LISTS = {
    "CONDITIONAL": "if unless",
    "NEGATION": "not n't no never none nobody nothing nowhere neither nor cannot",
    "QUANTIFIER": """
        much enough more most less least no none some any many few several almost nearly""",
    "MODAL": "can ca cannot could may might must will wo 'll would should",
    "BELIEF": """
        know knows knew known knowing believe believes believed believing
        understand understands understood understanding doubt doubts doubted doubting
        think thinks thought thinking suppose supposes supposed supposing
        recognize recognizes recognized recognizing forget forgets forgot forgotten forgetting
        remember remembers remembered remembering imagine imagines imagined imagining
        mean means meant meaning agree agrees agreed agreeing
        disagree disagrees disagreed disagreeing deny denies denied denying
        promise promises promised promising""",
}
TRIGGER_WORDS = {tag: frozenset(words.split()) for tag, words in WORD_LISTS.items()}
FUTURE_AUXILIARIES = frozenset(["will", "wo", "'ll", "shall"])
# WORD_OVERLAP needs more than this fraction of each text's tokens to occur in the other text.
OVERLAP_THRESHOLD = 0.7
# LONG_SENTENCE needs a premise or a hypothesis with more tokens than these.
LONG_PREMISE_TOKENS = 30
LONG_HYPOTHESIS_TOKENS = 16


class TextFacts(NamedTuple):
    """What the tagging rules need to know about one premise or hypothesis.

    Attributes:
        words: Its tokens, in lower case.
        tenses: The tenses of its finite verbs, from among "Past", "Pres" and "Fut".
        objects: The words that are the direct object of a verb.
        passive_subjects: The words that are the subject of a passive verb.
    """

    words: list[str]
    tenses: set[str]
    objects: set[str]
    passive_subjects: set[str]


def tag_pairs(pairs: pa.Table, triplets: pa.Table) -> list[str]:
    """Return each pair's tags as one string, such as "MODAL TENSE_DIFFERENCE".

    Args:
        pairs: The pairs, whose columns `premise_id` and `hypothesis_id` identify their texts.
        triplets: The dependency parses of those texts, with one row for each word. It must be
            sorted by `text_id`. (A triplet is a word, its head and the relation between them.)
    """
    premise_ids = pairs["premise_id"].to_pylist()
    hypothesis_ids = pairs["hypothesis_id"].to_pylist()
    is_needed = pc.is_in(triplets["text_id"], pa.array(premise_ids + hypothesis_ids))
    triplets = triplets.filter(is_needed)
    text_ids = triplets["text_id"].to_numpy()
    words, relations, features = (
        triplets[column].to_pylist() for column in ("word", "relation", "features")
    )

    @cache  # many pairs share a premise
    def facts_of(text_id: int) -> TextFacts:
        start = np.searchsorted(text_ids, text_id)
        end = np.searchsorted(text_ids, text_id, "right")
        return _read_facts(words[start:end], relations[start:end], features[start:end])

    return [
        " ".join(_tags(facts_of(premise_id), facts_of(hypothesis_id)))
        for premise_id, hypothesis_id in zip(premise_ids, hypothesis_ids, strict=True)
    ]


def _read_facts(words: list[str], relations: list[str], features: list[str]) -> TextFacts:
    """Collect the facts of one text from its words' relations and morphological features."""
    words = [word.lower().replace("\u2019", "'") for word in words]  # a curly apostrophe
    facts = TextFacts(words, tenses=set(), objects=set(), passive_subjects=set())
    for word, relation, morphology in zip(words, relations, features, strict=True):
        if word in FUTURE_AUXILIARIES and relation == "aux":
            facts.tenses.add("Fut")
        elif "VerbForm=Fin" in morphology:
            for tense in ("Past", "Pres"):
                if f"Tense={tense}" in morphology:
                    facts.tenses.add(tense)
        if relation == "obj":
            facts.objects.add(word)
        elif relation == "nsubj:pass":
            facts.passive_subjects.add(word)
    return facts


def _tags(premise: TextFacts, hypothesis: TextFacts) -> Iterator[str]:
    """Yield the tags of one pair."""
    all_words = premise.words + hypothesis.words
    for tag, triggers in TRIGGER_WORDS.items():
        if not triggers.isdisjoint(all_words):
            yield tag
    if _is_mostly_within(premise, hypothesis) and _is_mostly_within(hypothesis, premise):
        yield "WORD_OVERLAP"
    if len(premise.words) > LONG_PREMISE_TOKENS or len(hypothesis.words) > LONG_HYPOTHESIS_TOKENS:
        yield "LONG_SENTENCE"
    if premise.tenses and hypothesis.tenses and premise.tenses.isdisjoint(hypothesis.tenses):
        yield "TENSE_DIFFERENCE"
    # An object in one text is a passive subject in the other: "chased a cat", "a cat was chased".
    becomes_passive = premise.objects & hypothesis.passive_subjects
    becomes_active = premise.passive_subjects & hypothesis.objects
    if becomes_passive or becomes_active:
        yield "ACTIVE/PASSIVE"


def _is_mostly_within(text: TextFacts, other: TextFacts) -> bool:
    """Return whether more than `OVERLAP_THRESHOLD` of the tokens of `text` occur in `other`."""
    other_words = set(other.words)
    shared_count = sum(word in other_words for word in text.words)
    return shared_count > OVERLAP_THRESHOLD * len(text.words)
