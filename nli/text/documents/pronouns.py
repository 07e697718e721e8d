"""Pronouns: whether a sentence refers back, and whether it refers to a statement's subject."""

import re
from collections.abc import Iterable

from nli.text.documents.terms import FUNCTION_WORDS, TERM

# A pronoun that is, or owns, the subject: it comes first, or after a few words and a comma.
PRONOUN = re.compile(
    r"(?:(?:\S+ ){0,5}?\S+, |(?:then|later|but|and|so) |\S+ \d{4} )??"
    r"(?P<pronoun>(?P<person>he|she|his|her)|it|its|they|their|this|these)\b(?!')",
    re.IGNORECASE,
)
POSSESSIVES, DEMONSTRATIVES = ("his", "her", "its", "their"), ("this", "these")
NAME = re.compile(r"(?:[A-Z][\w-]*\.? ){0,4}[A-Z][\w-]+(?= [a-z]|'s )")
TWO_CAPITALS = re.compile(r" [A-Z][a-z]+\.? [A-Z][a-z]")  # They may name another person.
FURTHEST_ANTECEDENT = 10  # sentences


def refers_back(text: str) -> bool:
    """Return whether a pronoun near the start of `text` may stand for something said earlier."""
    return bool(PRONOUN.match(text))


def with_subject(sentence: str, earlier: Iterable[str], statement: str) -> str:
    """Put the name that `statement` starts with for a source's pronoun, if that is what it means.

    A model cannot tell that "He was given aspirin" is about the Mr. Ruiz of an earlier sentence.

    Args:
        sentence: A sentence of a source.
        earlier: The sentences before it, the nearest first.
        statement: The statement that it is evidence for.
    """
    match, name = PRONOUN.match(sentence), NAME.match(statement)
    if not (match and name) or match["pronoun"].lower() in DEMONSTRATIVES:
        return sentence
    name_words = set(TERM.findall(name[0]))
    last_name = TERM.findall(name[0])[-1]
    if last_name.lower() in FUNCTION_WORDS or last_name in sentence:
        return sentence
    for text in earlier:
        if refers_back(text):
            continue
        words = TERM.findall(text)
        has_other_subject = words[0].lower() not in FUNCTION_WORDS and not name_words & {*words[:3]}
        if last_name in words and not has_other_subject:
            ending = "'s" if match["pronoun"].lower() in POSSESSIVES else ""
            return f"{sentence[: match.start('pronoun')]}{name[0]}{ending}{sentence[match.end() :]}"
        # A person is still meant after a sentence about some thing, but a thing is not.
        if has_other_subject or not match["person"] or TWO_CAPITALS.search(text, 1):
            break
    return sentence
