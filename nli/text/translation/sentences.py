"""Splitting a passage, since translators drop whole sentences from input that has several."""

import re

# Chinese needs no space after its marks. Arabic, Urdu and Hindi have their own, and Thai has none.
END = re.compile(
    r"[\u3002\uff01\uff1f]+[\u201d\u300d\uff09]*\s*"
    r"|[.!?\u061f\u06d4\u0964]+[\"'\u201d\u201c\u00bb)]*\s+"
)
WORD = re.compile(r"[^\s.'\u2019(]+")
# A stop after any other word ends a sentence: a needless split costs less than a dropped sentence.
ABBREVIATIONS = set(
    """mr mrs ms dr prof st jr sr sra srta dra mme mlle mm hr fr nr bzw ca usw vgl evtl ggf vs ex
    av ud uds inc co mt gen sen rev doç sn ul др гр ул им проф κ κα δρ""".split()  # noqa: RUF001
)
BEFORE_ORDINAL = set("der die das dem den des am im vom zum zur beim ins ab bis seit".split())
MONTH = re.compile(r"(Jan|Feb|März|April|Mai|Juni|Juli|August|Sep|Okt|Nov|Dez|Jahrh)")


def split_sentences(text: str) -> list[str]:
    sentences, start = [], 0
    for end in END.finditer(text):
        if not _goes_on(text, end):
            sentences.append(text[start : end.end()].strip())
            start = end.end()
    return [sentence for sentence in [*sentences, text[start:].strip()] if sentence]


def _goes_on(text: str, end: re.Match[str]) -> bool:
    """Before a small letter, and after what looks like "Mrs.", "z. B." or the ordinal "3."."""
    after = text[end.end() : end.end() + 8]
    if after[:1].islower() and not text.islower():
        return True
    if not end[0].startswith(". "):
        return False
    *_, before, word = "", "", *WORD.findall(text[max(end.start() - 20, 0) : end.start()])
    if word.isdigit():
        return len(word) < 4 and (before.lower() in BEFORE_ORDINAL or bool(MONTH.match(after)))
    if len(word) == 1:  # an initial, or a letter of "z. B."
        dotted = after[1:2] == "." and word not in "ay"  # which end French sentences
        return word.isupper() or dotted or "." in text[end.start() - 3 : end.start()]
    return word.lower() in ABBREVIATIONS
