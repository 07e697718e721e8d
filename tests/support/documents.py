"""A small source with an answer about it, and any amount of text that bears on neither."""

import random

NOTES = """# Discharge note

Mr. Ruiz was admitted on 4 May with chest
pain. He has no history of heart failure.
An X-ray showed two broken ribs.

- He was given aspirin.
- He went home after three days.
"""
ANSWER = """## Summary

Mr. Ruiz was admitted with chest pain [1]. He has a history of heart failure.
His daughter teaches violin in Lisbon. I hope this helps!"""
NOUNS = "river barn engine lantern orchard ferry quarry meadow kettle bridge tower market".split()
VERBS = "faces follows hides shades borders overlooks".split()


def filler(words, seed=0):
    """Return sentences of about this many words in all."""
    rng = random.Random(seed)
    return " ".join(
        "The {} near the {} {verb} the old {}.".format(
            *rng.sample(NOUNS, 3), verb=rng.choice(VERBS)
        )
        for _ in range(words // 9)
    )
