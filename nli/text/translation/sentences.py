"""Splitting a text in any of XNLI's languages into sentences, for translation.

Translation models often drop whole sentences from an input that has several. An unnecessary split
does less harm than that, so these rules split whenever they are in doubt.
"""

import re

# The first alternative is for Chinese, which has no space after a sentence's final punctuation.
# The second includes the punctuation of Arabic, Urdu and Hindi. Thai does not mark sentence ends.
SENTENCE_END = re.compile(
    r"[\u3002\uff01\uff1f]+[\u201d\u300d\uff09]*\s*"
    r"|[.!?\u061f\u06d4\u0964]+[\"'\u201d\u201c\u00bb)]*\s+"
)
WORD = re.compile(r"[^\s.'\u2019(]+")
# A full stop after one of these words does not end a sentence.
ABBREVIATIONS = set(
    """mr mrs ms dr prof st jr sr sra srta dra mme mlle mm hr fr nr bzw ca usw vgl evtl ggf vs ex
    av ud uds inc co mt gen sen rev doç sn ul др гр ул им проф κ κα δρ""".split()  # noqa: RUF001
)
# German writes an ordinal number with a full stop, as in "am 3. Mai". A number is taken for an
# ordinal if one of these words comes before it, or if a month or "Jahrhundert" comes after it.
BEFORE_ORDINAL = set("der die das dem den des am im vom zum zur beim ins ab bis seit".split())
AFTER_ORDINAL = re.compile(r"(Jan|Feb|März|April|Mai|Juni|Juli|August|Sep|Okt|Nov|Dez|Jahrh)")


def split_sentences(text: str) -> list[str]:
    """Return the sentences of `text`, without the whitespace around them."""
    sentences, start = [], 0
    for mark in SENTENCE_END.finditer(text):
        if not _sentence_continues(text, mark):
            sentences.append(text[start : mark.end()].strip())
            start = mark.end()
    sentences.append(text[start:].strip())
    return [sentence for sentence in sentences if sentence]


def _sentence_continues(text: str, mark: re.Match[str]) -> bool:
    """Return whether a punctuation mark that could end a sentence stands inside one instead.

    It does before a lower-case letter (unless the whole text is in lower case), and after an
    abbreviation such as "Mrs.", an initial, or an ordinal such as "3.".
    """
    following = text[mark.end() : mark.end() + 8]
    if following[:1].islower() and not text.islower():
        return True
    if not mark[0].startswith(". "):
        return False
    preceding = text[max(mark.start() - 20, 0) : mark.start()]
    previous_word, word = ["", "", *WORD.findall(preceding)][-2:]
    if word.isdigit():
        if len(word) >= 4:  # This is most likely a year.
            return False
        return previous_word.lower() in BEFORE_ORDINAL or bool(AFTER_ORDINAL.match(following))
    if len(word) == 1:  # This may be an initial, or one letter of an abbreviation like "z. B.".
        # "a" and "y" are French words, which can end a sentence before an initial.
        precedes_dotted_letter = following[1:2] == "." and word not in "ay"
        follows_dotted_letter = "." in text[mark.start() - 3 : mark.start()]
        return word.isupper() or precedes_dotted_letter or follows_dotted_letter
    return word.lower() in ABBREVIATIONS
