"""Generate labelled NLI pairs by editing real sentences with rules.

An edit is one such pair: a premise, a hypothesis, and a label that follows from the rule that made
them. For example, swapping the nouns of "The dog chased the cat" gives a sentence that it does not
entail. Edits cover constructions that NLI corpora seldom test, such as passives, negation and
quantifiers. They serve as extra training data, and `nli check` tests a model on them.

Start at `make.py`, which lists the 15 kinds of edit and runs their rules. The rules are in
`in_place.py`, `word_order.py`, `roles.py`, `assertion.py` and `amounts.py`, each with an example.
A rule takes its material from `sampler.py`, either as a dependency tree (`sentence.py`) or as a
simplified clause (`clause.py`), and returns a `Contrast` (`contrast.py`).

The same seed must always give the same edits, so take care not to add, remove or reorder the
random draws in a rule unless you mean to change its output.
"""
