import re
from collections import Counter, defaultdict
from itertools import combinations

import pytest

from nli.corpus import lexicon
from nli.corpus.sample import generate

FUNCTION_WORDS = set("a an by did in near no not the was".split())
BASE = {form: forms[0] for forms in lexicon.VERBS for form in forms}
KIND = {member: kind[0] for kind in lexicon.CATEGORIES for member in kind[1:]}


def words(text):
    return text.lower().rstrip(".").split()


def meaning(text):
    """A sentence's claims, read back from its words: each a fact, with whether it is affirmed."""
    tokens = words(text)
    affirmed = not {"not", "no"} & set(tokens)
    content = [word for word in tokens if word not in FUNCTION_WORDS]
    adjectives = {*lexicon.PERSON_ADJECTIVES, *lexicon.THING_ADJECTIVES}
    if re.fullmatch(r"The \w+ was (not )?\w+\.", text):
        return {tuple(content): affirmed}
    facts = {(content[i + 1], word): True for i, word in enumerate(content) if word in adjectives}
    first, verb, second = [word for word in content if word not in adjectives][:3]
    if verb in BASE:
        agent, patient = (second, first) if "by" in tokens else (first, second)
        facts[KIND.get(agent, agent), BASE[verb], KIND.get(patient, patient)] = affirmed
    return facts


@pytest.fixture(scope="module", params=[0, 1])
def splits(request):
    return generate(request.param)


def test_labels_follow_from_the_sentences(splits):
    for row in (row for rows in splits.values() for row in rows):
        [(fact, affirmed)] = meaning(row["hypothesis"]).items()
        known = meaning(row["premise"]).get(fact)
        label = (
            "neutral" if known is None else "entailment" if known == affirmed else "contradiction"
        )
        assert row["label"] == label, row


def test_no_bag_of_words_can_pass_sixty_percent(splits):
    labels = defaultdict(Counter)
    for row in splits["test"]:
        bags = (tuple(sorted(words(row[side]))) for side in ("premise", "hypothesis"))
        labels[tuple(bags)][row["label"]] += 1
    assert sum(max(counts.values()) for counts in labels.values()) <= 0.6 * len(splits["test"])


def test_splits_share_no_content_word(splits):
    vocabularies = [
        {BASE.get(w, w) for row in rows for w in words(row["premise"]) + words(row["hypothesis"])}
        for rows in splits.values()
    ]
    for one, other in combinations(vocabularies, 2):
        assert one & other <= FUNCTION_WORDS


def test_the_seed_decides_the_corpus():
    assert generate(0) == generate(0) != generate(1)
