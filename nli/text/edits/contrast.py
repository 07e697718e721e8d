"""The result of applying one editing rule: a hypothesis with two contrasting premises."""

from typing import NamedTuple

from nli.corpus.labels import NON_ENTAILMENT


class Contrast(NamedTuple):
    """One hypothesis, a premise that entails it, and a similar premise that does not.

    Since each hypothesis occurs with both outcomes, a model cannot guess the label from the
    hypothesis alone. Each of the three texts is a string, or any object such as a `Clause` whose
    `str()` is a sentence. Capitals and punctuation are added later, by `english.tidy_text`.

    Attributes:
        hypothesis: The hypothesis of both pairs.
        entailing: The premise that entails the hypothesis.
        non_entailing: The premise that does not entail it.
        label: The label of the pair with the `non_entailing` premise. The default is for rules
            that cannot tell whether that pair is neutral or a contradiction.
    """

    hypothesis: object
    entailing: object
    non_entailing: object
    label: str = NON_ENTAILMENT
