"""Generate edits: labelled NLI pairs that rules make by changing real sentences.

Each kind of edit tests one construction that NLI corpora seldom test, and has one rule. A rule is a
function in one of these modules:
- `in_place` deletes or swaps a few words of a real sentence, and leaves the rest as it is.
- `word_order` keeps all the words of a real sentence, and changes their order.
- `roles`, `assertion` and `amounts` build new sentences from the clauses of real ones. They test
  who did what to whom, whether a clause is asserted, and numbers, dates and quantifiers.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from nli.corpus.labels import ENTAILMENT
from nli.text.edits import amounts, assertion, in_place, roles, word_order
from nli.text.edits.contrast import Contrast
from nli.text.edits.english import tidy_text
from nli.text.edits.sampler import NothingToSample, SentenceSampler
from nli.text.syntax.tree import Parse


class Edit(NamedTuple):
    """One generated NLI pair.

    Attributes:
        kind: The name of the rule that made it, such as "passive".
        premise: The premise, as finished text.
        hypothesis: The hypothesis, as finished text.
        label: "entailment", "neutral" or "contradiction", or "non-entailment" if the rule cannot
            tell which of the last two applies.
    """

    kind: str
    premise: str
    hypothesis: str
    label: str


# The rule for each kind of edit. A rule returns None if the sentence that it drew does not suit
# it. Each comment gives a sentence and a changed form of it; the rule's docstring has more.
KINDS: dict[str, Callable[[SentenceSampler], Contrast | None]] = {
    # "An old man paints a red fence" -> "A man paints a red fence"
    "cut": in_place.cut_modifiers,
    # "A man follows a dog" -> "A dog follows a man"
    "swap": in_place.swap_subject,
    # "An old man holds a small brush" -> "A small man holds an old brush"
    "adjective": in_place.swap_adjectives,
    # "The cook films the cyclists" -> "The cyclists are filmed by the cook"
    "passive": roles.passive,
    # "She shoved the man and the dogs" -> "She shoved the dogs and the man"
    "reorder": roles.reorder_nouns,
    # One clause is lifted out of a complex sentence:
    # "The poet who robs two dogs runs" -> "The poet runs"
    "lift": roles.lift_clause,
    # Two subjects are swapped in a passage of several sentences:
    # "The dogs ran. The girl opened a box" -> "The girl ran. The dogs opened a box"
    "passage": roles.swap_across_sentences,
    # "The tenant was washing a pan" -> "The tenant wasn't washing a pan"
    "negation": assertion.negation,
    # A clause is embedded under a word such as "knew", "hoped" or "possibly":
    # "The dogs run" -> "Possibly, the dogs run"
    "embedding": assertion.embedding,
    # "The dogs ran because the cook left" -> "The dogs ran unless the cook left"
    "conjunction": assertion.conjunction,
    # "Six cooks wash a pan" -> "More than four cooks wash a pan"
    "number": amounts.number,
    # "The girl opened a box in 1902" -> "The girl opened a box after 1889"
    "date": amounts.date,
    # "No tailors wash a pan" -> "No tall tailors wash a pan"
    "quantifier": amounts.quantifier,
    # "Anna sent Peter to Rome" -> "Peter sent Anna to Rome"
    "names": word_order.swap_names,
    # "Cats do not chase mice" -> "Mice do not chase cats"
    "words": word_order.swap_words,
}


def make_edits(parses: Sequence[Parse], per_kind: int, seed: int) -> list[Edit]:
    """Generate distinct pairs of every kind from some parsed texts.

    Args:
        parses: The dependency parses of the texts to edit. Each rule is tried at most as many
            times as there are parses, so repeat the list to get more pairs from a few texts.
        per_kind: The largest number of pairs to return for each kind.
        seed: The random seed. The same arguments always give the same pairs.

    Returns:
        The pairs, grouped by kind. Within a kind they come two at a time with the same hypothesis:
        first a pair that is labelled entailment, and then one that is not.
    """
    sampler = SentenceSampler(parses, seed)
    edits = []
    for kind in KINDS:
        edits += _edits_of_kind(kind, sampler, per_kind, attempts=len(parses))
    return edits


def _edits_of_kind(kind: str, sampler: SentenceSampler, count: int, attempts: int) -> list[Edit]:
    """Apply one rule until it has made `count` distinct pairs, or `attempts` times at most."""
    labels: dict[tuple[str, str], str] = {}  # by premise and hypothesis
    for _ in range(attempts):
        if len(labels) >= count:
            break
        try:
            contrast = KINDS[kind](sampler)
        except NothingToSample:
            continue
        if contrast is None:
            continue
        hypothesis = tidy_text(str(contrast.hypothesis))
        entailing = tidy_text(str(contrast.entailing))
        non_entailing = tidy_text(str(contrast.non_entailing))
        new_labels = {
            (entailing, hypothesis): ENTAILMENT,
            (non_entailing, hypothesis): contrast.label,
        }
        texts_differ = len({hypothesis, entailing, non_entailing}) == 3
        if texts_differ and labels.keys().isdisjoint(new_labels):
            labels |= new_labels
    return [Edit(kind, *pair, label) for pair, label in labels.items()][:count]
