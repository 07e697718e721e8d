"""The forms of English words, and the spelling of a finished sentence."""

import re
from functools import cache

from lemminflect import getAllInflections, getAllLemmas, getInflection

from nli.text.edits import words

PRESENT, PAST, PROGRESSIVE, PAST_PROGRESSIVE = "present", "past", "progressive", "past progressive"
ARTICLE = re.compile(r"\b[Aa]n? (?=(\w+))")
VOWEL_SOUND = re.compile(r"(?!uni[^nm]|us[eu]|uk|uti|eu|one$)[aeiou]|hour|honest|8|1[18]$", re.I)
LOOSE_SPACE = re.compile(r" (?=[,.;]|n't\b|'(?:s|re|m|ve|ll|d)\b|' )|(?<=-) | (?=-)")


@cache
def lemma(verb: str) -> str | None:
    return next(iter(getAllLemmas(verb.lower(), "VERB").get("VERB", ())), None)


@cache
def inflect(verb: str, tag: str) -> str:
    """`verb` may go on past its first word, as "pick up" does. `tag` is the Penn Treebank's."""
    first, *rest = verb.split()
    forms = getAllInflections(first, "VERB").get(tag) or getInflection(first, tag) or [first]
    return " ".join([forms[0], *rest])


@cache
def plural(noun: str) -> str:
    return "people" if noun == "person" else getInflection(noun, "NNS")[0]


@cache
def beings() -> dict[str, str]:
    """The singular of each listed word for a person or an animal, by either of its forms."""
    nouns = words.PEOPLE + words.ANIMALS + words.ANYONE
    return {form: noun for noun in nouns for form in (noun, plural(noun))}


def alike(one: str, other: str) -> bool:
    """Whether one of these nouns might describe whoever the other does."""
    one, other = (beings().get(noun, noun) for noun in (one.lower(), other.lower()))
    if one in beings() and other in beings() and (one in words.ANYONE or other in words.ANYONE):
        return True
    return one == other or any(one in family and other in family for family in words.FAMILIES)


def conjugate(verb: str, tense: str, many: bool, passive: bool = False, negation: str = "") -> str:
    """A verb with its auxiliaries. `negation` is "not", "n't", "never" or empty."""
    past = tense in (PAST, PAST_PROGRESSIVE)
    be = ("were" if many else "was") if past else ("are" if many else "is")
    ongoing = tense in (PROGRESSIVE, PAST_PROGRESSIVE)
    if passive:
        parts = [be, negation, "being" if ongoing else "", inflect(verb, "VBN")]
    elif ongoing:
        parts = [be, negation, inflect(verb, "VBG")]
    elif negation in ("not", "n't"):
        parts = ["did" if past else "do" if many else "does", negation, verb]
    else:
        parts = [negation, inflect(verb, "VBD") if past else verb if many else inflect(verb, "VBZ")]
    return join(*parts)


def spell(number: int) -> str:
    """In words, up to 99."""
    if number <= 20:
        return words.NUMBERS[number]
    tens, units = divmod(number, 10)
    return ["twenty", *words.TENS][tens - 2] + (f"-{words.NUMBERS[units]}" if units else "")


def join(*parts: str) -> str:
    return " ".join(filter(None, parts))


def finish(text: str) -> str:
    """Spaced words as written sentences, with their articles, capitals and last full stop."""
    text = LOOSE_SPACE.sub("", text)
    text = ARTICLE.sub(lambda match: "an " if VOWEL_SOUND.match(match[1]) else "a ", text)
    text = re.sub(r",+(?=[,.])", "", text)
    sentences = (sentence.strip(" ,.") for sentence in text.split(". "))
    return " ".join(f"{each[:1].upper()}{each[1:]}." for each in sentences)
