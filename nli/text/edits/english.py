"""English morphology and spelling for generated sentences: verb forms, plurals and punctuation.

Word forms come from the lemminflect library. It is imported inside the functions that use it,
because importing it is slow and also imports spaCy wherever that is installed.
"""

import re
from functools import cache

from nli.text.edits import word_lists

# The tenses that generated clauses can have.
PRESENT = "present"  # runs
PAST = "past"  # ran
PROGRESSIVE = "progressive"  # is running
PAST_PROGRESSIVE = "past progressive"  # was running

# "a" or "an". The group captures the word after it.
INDEFINITE_ARTICLE = re.compile(r"\b[Aa]n? (?=(\w+))")
# The start of a word that takes "an": "owl", "hour", "8" and "11", but not "user" or "unicorn".
VOWEL_SOUND = re.compile(r"(?!uni[^nm]|us[eu]|uk|uti|eu|one$)[aeiou]|hour|honest|8|1[18]$", re.I)
# A space that joining tokens left before punctuation, before "n't" or "'s", or around a hyphen.
UNWANTED_SPACE = re.compile(r" (?=[,.;]|n't\b|'(?:s|re|m|ve|ll|d)\b|' )|(?<=-) | (?=-)")


@cache
def verb_lemma(verb: str) -> str | None:
    """Return the base form of `verb`, such as "run" for "ran", or None if it is no known verb."""
    from lemminflect import getAllLemmas

    lemmas = getAllLemmas(verb.lower(), "VERB").get("VERB")
    return lemmas[0] if lemmas else None


@cache
def inflect(verb: str, tag: str) -> str:
    """Return one form of a verb.

    Args:
        verb: The base form. If it has several words, like "pick up", only the first changes.
        tag: The Penn Treebank tag of the form: VB (take), VBZ (takes), VBD (took), VBG (taking)
            or VBN (taken).
    """
    from lemminflect import getAllInflections, getInflection

    first_word, *other_words = verb.split()
    # Try the library's dictionary, then its rules for unknown words, then leave the word as it is.
    forms = getAllInflections(first_word, "VERB").get(tag) or getInflection(first_word, tag)
    return " ".join([forms[0] if forms else first_word, *other_words])


@cache
def plural(noun: str) -> str:
    """Return the plural of the singular `noun`."""
    from lemminflect import getInflection

    return "people" if noun == "person" else getInflection(noun, "NNS")[0]


@cache
def animate_singulars() -> dict[str, str]:
    """Map the singular and the plural of every listed person and animal noun to its singular."""
    nouns = word_lists.PEOPLE + word_lists.ANIMALS + word_lists.GENERIC_PEOPLE
    return {form: noun for noun in nouns for form in (noun, plural(noun))}


def may_corefer(first: str, second: str) -> bool:
    """Return whether the nouns `first` and `second` could refer to the same individual.

    "Man" and "guy" could, and so could "person" and "chef". Rules do not swap such nouns, since
    the meaning of the sentence might stay the same.
    """
    singulars = animate_singulars()
    first, second = (singulars.get(noun, noun) for noun in (first.lower(), second.lower()))
    both_animate = first in singulars and second in singulars
    if both_animate and (first in word_lists.GENERIC_PEOPLE or second in word_lists.GENERIC_PEOPLE):
        return True
    return first == second or any(
        first in group and second in group for group in word_lists.OVERLAPPING_NOUNS
    )


def conjugate(
    verb: str, tense: str, is_plural: bool, passive: bool = False, adverb: str = ""
) -> str:
    """Return a finite verb with its auxiliaries, such as "were not being chased".

    Args:
        verb: The base form of the verb.
        tense: `PRESENT`, `PAST`, `PROGRESSIVE` or `PAST_PROGRESSIVE`.
        is_plural: Whether the subject is plural. It is always in the third person.
        passive: Whether to use the passive voice.
        adverb: A word to put before the main verb: "not", "n't", or one like "never" or "really".
    """
    is_past = tense in (PAST, PAST_PROGRESSIVE)
    is_progressive = tense in (PROGRESSIVE, PAST_PROGRESSIVE)
    if is_past:
        form_of_be, form_of_do = ("were" if is_plural else "was"), "did"
    else:
        form_of_be, form_of_do = ("are", "do") if is_plural else ("is", "does")

    if passive:
        being = "being" if is_progressive else ""
        return join_words(form_of_be, adverb, being, inflect(verb, "VBN"))
    if is_progressive:
        return join_words(form_of_be, adverb, inflect(verb, "VBG"))
    if adverb in ("not", "n't"):
        return join_words(form_of_do, adverb, verb)
    if is_past:
        return join_words(adverb, inflect(verb, "VBD"))
    return join_words(adverb, verb if is_plural else inflect(verb, "VBZ"))


def spell_number(number: int) -> str:
    """Write a `number` from 0 to 99 in words, such as "forty-two"."""
    if number <= 20:
        return word_lists.NUMBER_WORDS[number]
    tens, units = divmod(number, 10)
    tens_word = word_lists.TENS_WORDS[tens - 2]
    return f"{tens_word}-{word_lists.NUMBER_WORDS[units]}" if units else tens_word


def join_words(*parts: str) -> str:
    """Join `parts` with spaces, skipping any that are empty."""
    return " ".join(part for part in parts if part)


def tidy_text(text: str) -> str:
    """Turn `text`, whose tokens are separated by spaces, into properly written sentences.

    This fixes the spacing, chooses between "a" and "an", drops stray commas, and gives each
    sentence a capital and a full stop: "a old man does n't run" becomes "An old man doesn't run."
    """
    text = UNWANTED_SPACE.sub("", text)
    text = INDEFINITE_ARTICLE.sub(
        lambda match: "an " if VOWEL_SOUND.match(match[1]) else "a ", text
    )
    text = re.sub(r",+(?=[,.])", "", text)  # commas that a deleted phrase left behind
    sentences = (sentence.strip(" ,.") for sentence in text.split(". "))
    return " ".join(f"{sentence[:1].upper()}{sentence[1:]}." for sentence in sentences)
