"""Finding the paragraphs, headings, list items, table rows and code of plain text or Markdown."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

Kind = Literal["prose", "item", "row", "heading", "code", "markup"]

# A line without the white space around it. A byte order mark counts as white space.
LINE = re.compile(r"[^\s\ufeff](?:[^\n\r\f\v\x85\u2028\u2029]*\S)?")
LINE_BREAK = re.compile(r"\r\n|[\n\r\f\v\x85\u2028\u2029]")
FENCE = re.compile(r"(```|~~~)[^`]*$")
RULE = re.compile(r"[-=*_ ]{3,}$|>[> ]*$")
UNDERLINE = re.compile(r"={3,}$|-{3,}$")
HEADING = re.compile(r"#{1,6}\s|(\*\*|__)[^*_.!?]{1,80}\1:?$|<h[1-6][ >]")
LIST_MARKER = r"(?:[-*+\u2013]\s|[\u2022\u2023\u25aa\u25cf\u25e6]|\(?\d{1,3}[.)]\s|\(?[a-z]\)\s)"
ITEM = re.compile(rf"(?:> ?)*{LIST_MARKER}|<li>|\[\^?\d{{1,3}}\]:?\s")
TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[-|: \t]+$")
CELL_BORDER = re.compile(r"(?<!\\)\||\t")
ALIGNED_COLUMNS = re.compile(r"\t|[^\s.!?] {3}")
UNFINISHED = re.compile(r"(?:,|\b(?:the|an?|of|and|or|to|in|by|for|with|from|that|is|was))$")
# The widths at which people and programs wrap lines, and the fraction of its neighbours' width that
# a wrapped line fills, once the word that did not fit is counted.
WRAP_WIDTHS, FULL_LINE = range(38, 161), 0.85


class Block(NamedTuple):
    """A stretch of a document that no sentence crosses.

    Attributes:
        start: The offset of its first character.
        end: The offset just after its last character.
        kind: An "item" belongs to a list and a "row" to a table. "markup" has no words.
        columns: For a row, the names of its table's columns.
    """

    start: int
    end: int
    kind: Kind
    columns: tuple[str, ...] = ()


class _Line(NamedTuple):
    start: int
    end: int
    text: str
    starts_paragraph: bool


def split_blocks(text: str) -> Iterator[Block]:
    """Yield the blocks of `text` in order. Together they hold all of it but white space."""
    lines = _lines(text)
    first = 0
    kind: Kind
    columns: tuple[str, ...] = ()
    while first < len(lines):
        line = lines[first]
        if line.starts_paragraph or not CELL_BORDER.search(line.text):
            columns = ()
        kind, last = ("row", first) if columns else _block_at(lines, first)
        yield Block(line.start, lines[last].end, kind, columns)
        if kind == "heading" and CELL_BORDER.search(line.text):
            columns = tuple(cell.strip() for cell in CELL_BORDER.split(line.text.strip("|")))
        first = last + 1


def _lines(text: str) -> list[_Line]:
    lines: list[_Line] = []
    previous_end = 0
    for match in LINE.finditer(text):
        breaks = LINE_BREAK.findall(text, previous_end, match.start())
        lines.append(_Line(*match.span(), match[0], not lines or len(breaks) > 1))
        previous_end = match.end()
    return lines


def _block_at(lines: list[_Line], first: int) -> tuple[Kind, int]:
    """Return the kind of the block that starts at the line `first`, and its last line."""
    line, following = lines[first].text, _following(lines, first)
    if fence := FENCE.match(line):
        closing = (k for k in range(first + 1, len(lines)) if lines[k].text.startswith(fence[1]))
        last = next(closing, None)
        return ("markup", first) if last is None else ("code", last)
    if RULE.match(line) or TABLE_RULE.match(line):
        return "markup", first
    if "|" in line and TABLE_RULE.match(following):
        return "heading", first + 1
    if line.startswith("|"):
        return "row", first
    if HEADING.match(line):
        return "heading", first
    if ITEM.match(line):
        return "item", _last_wrapped_line(lines, first)
    if UNDERLINE.match(following) and not line.endswith("."):
        return "heading", first + 1
    # The first line of a table that was copied from a spreadsheet names its columns.
    if line.count("\t") == following.count("\t") > 1 and not re.search(r"\t\W?\d", line):
        return "heading", first
    return "prose", _last_wrapped_line(lines, first)


def _following(lines: list[_Line], index: int) -> str:
    """Return the next line of the same paragraph, or an empty string."""
    is_last = index + 1 == len(lines) or lines[index + 1].starts_paragraph
    return "" if is_last else lines[index + 1].text


def _last_wrapped_line(lines: list[_Line], first: int) -> int:
    last = first
    while _is_wrapped(lines, last):
        last += 1
    return last


def _is_wrapped(lines: list[_Line], index: int) -> bool:
    """Whether the line was broken only because it was full. Other breaks end a sentence."""
    line, following = lines[index].text, _following(lines, index)
    starts_block = (pattern.match(following) for pattern in (FENCE, RULE, HEADING, ITEM))
    if not following or any(starts_block) or following[0] == "|" or ALIGNED_COLUMNS.search(line):
        return False
    next_word = following.lstrip("> ").split(maxsplit=1)[0]
    is_field_name = next_word.endswith(":")
    if UNFINISHED.search(line[-8:]) or (next_word.islower() and not is_field_name):
        return True
    width = max(len(following), 0 if lines[index].starts_paragraph else len(lines[index - 1].text))
    filled = len(line) + 1 + len(next_word)
    is_full = filled in WRAP_WIDTHS and filled >= FULL_LINE * width
    return is_full and not is_field_name and not line.endswith(":")
