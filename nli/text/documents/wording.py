"""The wording of a sentence as a model reads it: without markup, citations and line breaks."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from nli.corpus.cleaning import clean_text
from nli.text.cleaning.normalize import CleaningStep, normalize, normalize_with_offsets
from nli.text.cleaning.replacement import Replacement, Span, apply_replacements, update_origins
from nli.text.documents.blocks import CELL_BORDER, LIST_MARKER, Block
from nli.text.documents.sentences import NUMBERED_CITATION

NAMED_SOURCE = r"(?:sources?|passages?|documents?|docs?|refs?)"
CITATION = "|".join(
    [
        NUMBERED_CITATION,
        r"\u3010[^\u3010\u3011]{1,40}\u3011",  # Some chat models cite in these brackets.
        rf"[(\[](?i:(?:see |from )?{NAMED_SOURCE}[ :]{{0,2}}\d[^()\[\]]{{0,30}})[)\]]",
        r"\((?i:source): [^()]{1,200}\)",
        r"\([A-Z][\w-]{1,30} et al\.,? \d{4}[a-z]?\)",
    ]
)
THE_SOURCE = (
    rf"(?:the )?(?:given |provided )?(?:{NAMED_SOURCE}|text|article|context|information)"
    r"(?: \d\d?| provided)?"
)
# Words at the start of a sentence that speak of the conversation, which no source could support.
PREAMBLE = (
    r"(?i:(?:(?:sure|certainly|of course|yes), )?"
    rf"(?:(?:according to|based on|as stated in) {THE_SOURCE}, "
    rf"|{THE_SOURCE} (?:also )?(?:states|says|notes|mentions|explains|adds) that )?)(?=\S+\s+\S)"
)
NOT_WORDING = re.compile(
    rf" ?(?:{CITATION})"
    rf"|\A(?:>\s)*+(?:#{{1,6}}\s|{LIST_MARKER})?(?:{PREAMBLE})?"
    r"|(?<=[\r\n])>[> ]*"  # the mark of a quotation, on its later lines
    r"|(?<=[\r\n])[-=|: ]{3,}\Z"  # the line under a heading, or under a table's first row
)
UNUSUAL_WORD = re.compile(r"(?<!\S)[!-~]*+[^\s!-~]\S*")  # It has more than printable ASCII.
UNUSUAL_SPACE = re.compile(r"\A\s+|\s{2,}|[^\S ]|\s\Z")


def wording(text: str, sentence: Block) -> str:
    """Return what a model reads for one `sentence` of `text`. It may be empty."""
    plain = text[sentence.start : sentence.end]
    for step in _steps(sentence):
        if replacements := list(step(plain)):
            plain = apply_replacements(plain, replacements)
    return normalize(plain)


def wording_origins(text: str, sentence: Block) -> list[Span]:
    """For each character of the `wording` of `sentence`, return the span of `text` it came from."""
    plain = text[sentence.start : sentence.end]
    origins = [(offset, offset + 1) for offset in range(sentence.start, sentence.end)]
    for step in _steps(sentence):
        replacements = list(step(plain))
        plain, origins = (
            apply_replacements(plain, replacements),
            update_origins(origins, replacements),
        )
    _, spans = normalize_with_offsets(plain)
    return [(origins[start][0], origins[end - 1][1]) for start, end in spans]


def _steps(sentence: Block) -> list[CleaningStep]:
    steps: list[CleaningStep] = [_removals, _word_replacements, _space_replacements]
    if sentence.kind == "row":
        steps.insert(0, partial(_cell_replacements, columns=sentence.columns))
    return steps


def _cell_replacements(row: str, columns: Sequence[str]) -> Iterator[Replacement]:
    """Make a sentence of a row: "| Oslo | 12 |" becomes "Oslo: Staff is 12."."""
    borders = [match.span() for match in CELL_BORDER.finditer(row)]
    if row.startswith("|"):
        yield Replacement(*borders.pop(0), "")
    cell_ends = [start for start, _ in borders[1:]] + [len(row)]
    for column, ((start, end), cell_end) in enumerate(zip(borders, cell_ends, strict=False), 1):
        joint = ": " if column == 1 else ", "
        if column < len(columns) and columns[column]:
            joint += f"{columns[column][:60]} is "
        cell_start = start - row.endswith(" ", 0, start)
        yield Replacement(cell_start, end, joint if row[end:cell_end].strip() else "")


def _removals(text: str) -> Iterator[Replacement]:
    return (Replacement(*match.span(), "") for match in NOT_WORDING.finditer(text) if match[0])


def _word_replacements(text: str) -> Iterator[Replacement]:
    for match in () if text.isascii() else UNUSUAL_WORD.finditer(text):
        if (cleaned := clean_text(match[0])) != match[0]:
            yield Replacement(*match.span(), cleaned)


def _space_replacements(text: str) -> Iterator[Replacement]:
    for match in UNUSUAL_SPACE.finditer(text):
        is_inside = match.start() > 0 and match.end() < len(text)
        yield Replacement(*match.span(), " " if is_inside else "")
