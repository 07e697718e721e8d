"""Detects pairs that are clearly not in English.

Refusing English text by mistake is worse than letting a foreign row through, so a doubtful pair
counts as English. A text with a common English word is accepted at once. Any other text is judged
by its script, and then by the language detector CLD2.
"""

import re
import unicodedata

import pycld2

# These are among the most common English words, and are rare in other languages.
ENGLISH_WORDS = frozenset(
    """
    the and with that this these those they she you his him its our your their them there it were
    have has been does did not can could should would from into about after before than then when
    what which who where why how because if every each any some many much most very only never
    always nobody someone something people yeah yes
    """.split()
)
# A file or list counts as not English when more than this fraction of its pairs is foreign.
MAX_FOREIGN_FRACTION = 0.5
WORD = re.compile(r"[^\W\d_]+")  # A run of letters.
# The detector is believed only for a text with at least this many words in lower case, because
# names and numbers say nothing about the language.
MIN_LOWER_CASE_WORDS = 3
# The detector's codes for English, for "unknown", and for Scots, which it often reports for short
# English text.
ENGLISH_CODES = ("en", "un", "sco")


def is_foreign(premise: str, hypothesis: str) -> bool:
    """Return whether `premise`, `hypothesis` or the two together are clearly not English."""
    doubtful_texts = [text for text in (premise, hypothesis) if not _has_english_word(text)]
    if len(doubtful_texts) == 2:
        doubtful_texts.append(f"{premise} {hypothesis}")  # Each may be too short to judge alone.
    for text in doubtful_texts:
        if _is_mostly_non_latin(text) or _is_detected_as_foreign(text):
            return True
    return False


def _has_english_word(text: str) -> bool:
    text = text.lower()
    # Splitting at spaces is several times faster than the regular expression, and usually enough.
    if not ENGLISH_WORDS.isdisjoint(text.split()):
        return True
    return not ENGLISH_WORDS.isdisjoint(WORD.findall(text))


def _is_mostly_non_latin(text: str) -> bool:
    """Return whether more than half of the letters, and at least three, are of another script."""
    if text.isascii():
        return False
    letters = list(filter(str.isalpha, unicodedata.normalize("NFKC", text)))
    non_latin = sum(not unicodedata.name(letter, "").startswith("LATIN") for letter in letters)
    return non_latin > max(len(letters) / 2, 2)


def _is_detected_as_foreign(text: str) -> bool:
    if text.isupper() or text.istitle():  # In such text, a capital does not mark a name.
        text = text.lower()
    if not text.isprintable():  # The detector raises an error on control characters.
        text = "".join(filter(str.isprintable, text))
    is_reliable, _, guesses = pycld2.detect(
        text, isPlainText=True, hintLanguage="en", bestEffort=True
    )
    best_language_code = guesses[0][1]
    if not is_reliable or best_language_code in ENGLISH_CODES:
        return False
    return sum(map(str.islower, WORD.findall(text))) >= MIN_LOWER_CASE_WORDS
