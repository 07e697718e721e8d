"""Whether a pair is evidently not English.

A wrong refusal costs more than a missed row, so a doubtful pair counts as English.
"""

import re
import unicodedata

import pycld2

# These are among the commonest English words, and are rare in other languages.
ENGLISH_WORDS = frozenset(
    """
    the and with that this these those they she you his him its our your their them there it were
    have has been does did not can could should would from into about after before than then when
    what which who where why how because if every each any some many much most very only never
    always nobody someone something people yeah yes
    """.split()
)
MOST_FOREIGN = 0.5  # a file or list with a larger share of foreign pairs is not English
WORD = re.compile(r"[^\W\d_]+")
FEWEST_WORDS = 3  # in lower case, since names and numbers tell nothing of the language
# The detector's codes for English, for no answer, and for Scots, which it takes short English for.
ENGLISH_CODES = ("en", "un", "sco")


def is_foreign(premise: str, hypothesis: str) -> bool:
    """Whether either passage, or the two together, are evidently in another language."""
    doubtful = [text for text in (premise, hypothesis) if not _has_english_word(text)]
    if len(doubtful) == 2:
        doubtful.append(f"{premise} {hypothesis}")  # each may be too short to tell alone
    return any(_in_another_script(text) or _in_another_language(text) for text in doubtful)


def _has_english_word(text: str) -> bool:
    return not ENGLISH_WORDS.isdisjoint(WORD.findall(text.lower()))


def _in_another_script(text: str) -> bool:
    if text.isascii():
        return False
    letters = [x for x in unicodedata.normalize("NFKC", text) if x.isalpha()]
    others = sum(not unicodedata.name(x, "").startswith("LATIN") for x in letters)
    return others > max(len(letters) / 2, 2)


def _in_another_language(text: str) -> bool:
    if text.isupper() or text.istitle():
        text = text.lower()
    if not text.isprintable():  # the detector refuses control characters
        text = "".join(filter(str.isprintable, text))
    reliable, _, [(_, code, *_), *_] = pycld2.detect(
        text, isPlainText=True, hintLanguage="en", bestEffort=True
    )
    if not reliable or code in ENGLISH_CODES:
        return False
    return sum(map(str.islower, WORD.findall(text))) >= FEWEST_WORDS
