"""The built-in parser's tokenizer, which splits English text into words as spaCy's does.

The text is first split at whitespace into *chunks*. Punctuation is then peeled off both ends of
each chunk, and what is left is split at hyphens and the like. Contractions are two words, as in
"does" + "n't". Every character but whitespace ends up in exactly one word.
"""

import re
import unicodedata
from functools import lru_cache
from itertools import chain

CACHED_CHUNKS = 16_384
# A longer chunk is not a word with punctuation. It is neither peeled nor cached.
MAX_CHUNK_LENGTH = 200

# The parts of the patterns below. The two cases cover the Latin, Greek and Cyrillic alphabets.
LETTER = r"[^\W\d_]"
LOWER_CASE = "a-z\u00df-\u00f6\u00f8-\u017f\u03b1-\u03c9\u0430-\u044f"
UPPER_CASE = "A-Z\u00c0-\u00d6\u00d8-\u00de\u0391-\u03a9\u0410-\u042f"
QUOTES = "'\"`\u2018\u2019\u201c\u201d\u201e\u00ab\u00bb"
PUNCTUATION = rf",:;!?()\[\]{{}}<>_#*&{QUOTES}\u2013\u2014\u2026\u00a1\u00bf\u00b7"
CURRENCY = r"[$\u00a3\u00a5\u20a0-\u20bf]|(?:US|C|A)\$"
UNITS = (
    "[kdcm]?m[\u00b2\u00b3]?|[nµ]m|ha|yd|in|ft|[kmµ]?g|t|lb|oz|m/s|km/h|kmh|mph|[kmgt]b|[KMGT]B?|%"
)

# What is peeled off the start and the end of a chunk, and what splits the middle of one.
PREFIX = re.compile(rf"\.\.+|''|[{PUNCTUATION}%=\u00a7]|\+(?!\d)|{CURRENCY}")
SUFFIX = re.compile(
    rf"(?:\.\.+|''|['\u2019][sS]|[{PUNCTUATION}]|(?<=\d)(?:\+|{CURRENCY}|{UNITS})"
    # A full stop after one capital stays, since it ends an initial or an abbreviation like U.S.
    rf"|(?<=[\d{LOWER_CASE}%\u00b2+\-{PUNCTUATION}])\.|(?<=[{UPPER_CASE}]{{2}})\.)$"
)
INFIX = re.compile(
    r"(\.\.+|[\u2026\u00b0\u2122]|(?<=\d)[-+*^](?=[\d-])"
    rf"|(?<=[{LOWER_CASE}{QUOTES},])\.(?=[{UPPER_CASE}{QUOTES},])|(?<={LETTER}),(?={LETTER})"
    rf"|(?<=[^\W_])(?:-{{1,3}}|[\u2013\u2014~:<>=/])(?={LETTER}))"
)
# A web or email address stays whole.
ADDRESS = re.compile(r"(?:\w+://)?(?:[\w.+-]+@)?(?:[^\W_][\w-]*\.)+[a-z]{2,}(?::\d+)?(?:[/?#].*)?")

ABBREVIATIONS = """
    Mr. Mrs. Ms. Messrs. Dr. Prof. Rev. Gen. Adm. Gov. Sen. Rep. Jr. St. Mt. Ph.D.
    Bros. Co. co. Corp. Inc. Ltd. a.m. p.m. e.g. E.g. i.e. I.e. vs. and/or w/o C++
    Jan. Feb. Mar. Apr. Jun. Jul. Aug. Sep. Sept. Oct. Nov. Dec.
    Ala. Ariz. Ark. Calif. Colo. Conn. Del. Fla. Ga. Ill. Ind. Kan. Ky. La. Mass. Md. Mich. Minn.
    Miss. Mo. Mont. Neb. Nev. Okla. Ore. Pa. Tenn. Va. Wash. Wis.
""".split()
# These are single words although they begin or end with punctuation.
UNSPLIT = re.compile(
    "|".join(map(re.escape, ABBREVIATIONS))
    + r"|[a-z]\.|''|'(?:[sSd]|ll|re|em|[cC]ause|bout)|(?i:(?:do|go|hav|lov|noth|someth)in')"
    + r"|[:;=]'?-?(?:\)+|\(+|[DPp/|\]])|<3+|\^_+\^|-_+-"
)

AUXILIARY = (
    "ai|are|ca|could|did|do|does|had|has|have|is|might|must|need|sha|should|was|were|wo|would"
)
SUBJECT = "i|you|he|she|it|we|they|who|what|when|where|why|how|there|that|this|these|those"
# The groups of whichever line matches are the words. Most can be typed without the apostrophe.
CONTRACTION = re.compile(
    rf"({AUXILIARY})(n'?t)('ve)?"
    rf"|({SUBJECT})('(?:m|re|ve|ll|d))('ve)?"
    r"|(could|might|must|should|would)('?ve)"
    r"|(i)(m|ve)|(you|they)(re|ve|ll|d)|(he|she|that|what|there|who)(s)"
    r"|(can)(not)|(gon)(na)|(got)(ta)|(y')(all)|(c'm)(on)|(1[0-2]|[1-9])([ap]m|[ap]\.m\.)",
    re.IGNORECASE,
)


def tokenize(text: str) -> list[str]:
    """Return the words of `text`, punctuation included."""
    chunks = text.split()
    if len(text) > MAX_CHUNK_LENGTH and max(map(len, chunks), default=0) > MAX_CHUNK_LENGTH:
        return list(chain.from_iterable(map(split_chunk, chunks)))
    return list(chain.from_iterable(map(_cached_split, chunks)))


def token_offsets(text: str) -> list[tuple[int, int]]:
    """Return where each word of `tokenize(text)` starts and ends, in characters of `text`."""
    offsets, end = [], 0
    for word in tokenize(text):
        start = text.index(word, end)
        end = start + len(word)
        offsets.append((start, end))
    return offsets


def split_chunk(chunk: str) -> tuple[str, ...]:
    """Return the words of a `chunk` of text that holds no whitespace."""
    if len(chunk) > MAX_CHUNK_LENGTH:
        return (chunk,) if chunk.startswith("http") else tuple(filter(None, INFIX.split(chunk)))
    if chunk.isalpha():
        return _special_case(chunk) or (chunk,)
    before: list[str] = []
    after: list[str] = []
    while chunk and not (middle := _special_case(chunk)):
        if length := _prefix_length(chunk):
            before.append(chunk[:length])
            chunk = chunk[length:]
        elif length := _suffix_length(chunk):
            after.append(chunk[-length:])
            chunk = chunk[:-length]
        else:
            middle = _split_inside(chunk)
            if after[-1:] == ["."] and middle[-1] + "." in ABBREVIATIONS:  # as in R-Calif.
                middle = (*middle[:-1], middle[-1] + after.pop())
            break
    return (*before, *middle, *reversed(after))


_cached_split = lru_cache(CACHED_CHUNKS)(split_chunk)


def _special_case(chunk: str) -> tuple[str, ...]:
    """Return the words of a contraction or an abbreviation, and nothing for any other chunk."""
    plain = chunk.replace("\u2019", "'")
    if match := CONTRACTION.fullmatch(plain):
        return tuple(chunk[start:end] for start, end in match.regs[1:] if end > start)
    return (chunk,) if UNSPLIT.fullmatch(plain) else ()


def _prefix_length(chunk: str) -> int:
    match = PREFIX.match(chunk)
    return match.end() if match else int(_is_symbol(chunk[0]))


def _suffix_length(chunk: str) -> int:
    match = SUFFIX.search(chunk)
    return len(match[0]) if match else int(_is_symbol(chunk[-1]))


def _is_symbol(character: str) -> bool:
    """Whether it is an emoji, a degree sign or the like, which is a word by itself."""
    return unicodedata.category(character) == "So"


def _split_inside(chunk: str) -> tuple[str, ...]:
    """Split at hyphens, slashes and the like, unless the chunk is a web or email address."""
    if "." in chunk and ADDRESS.fullmatch(chunk):
        return (chunk,)
    return tuple(filter(None, INFIX.split(chunk)))
