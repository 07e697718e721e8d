"""Splitting a claim into the statements to check, and the sentences that claim nothing."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from nli.text.documents.blocks import Block
from nli.text.documents.pronouns import refers_back
from nli.text.documents.sentences import split_sentences
from nli.text.documents.terms import FUNCTION_WORDS, TERM
from nli.text.documents.wording import wording

Reason = Literal["heading", "question", "courtesy", "citation", "code", "markup"]

MAX_STATEMENT_WORDS = 100  # A longer sentence is checked in parts.
MAX_LABEL_WORDS = 4  # A line such as "The main risks:", or a list's item such as "Hair loss".
MAX_COURTESY_WORDS = 25
# A courtesy's free words have no digit and no comma, so that a fact cannot hide among them.
_REST = r"(?:(?! because| since| but| that| which)[a-z' -])*"
_ASK = "(?:ask|reach out|let me know|get in touch|contact (?:me|us))"
_COURTESIES = [
    "sure|certainly|of course|absolutely|ok|okay|hello|hi|hi there|good luck|no problem|sorry",
    r"you're welcome|(?:best|kind) regards|i'm sorry|i apologi[sz]e|i don't know",
    "(?:that's a |what a )?(?:great|good|excellent) question",
    rf"(?:thanks|thank you)(?: so much| very much)?(?: for (?:asking|your|the|reading){_REST})?",
    rf"(?:i )?hope (?:this|that|it|the above)(?: \w+)? (?:helps|(?:is|was) helpful|answers){_REST}",
    rf"(?:please )?(?:let me know|(?:feel free|(?:don't|do not) hesitate) to {_ASK}){_REST}",
    rf"if you (?:have|need) (?:any|more|further|anything){_REST}",
    rf"(?:i'd be |i'm |i am )?(?:happy|glad) to help{_REST}",
    r"here(?:'s| is| are) [\w' -]*\b(?:summary|answer|overview|points|steps|takeaways|found)\b"
    rf"{_REST}(?:\d+ words)?",
]
COURTESY = re.compile(rf"(?:(?:{'|'.join(_COURTESIES)})(?:[,.!:]++ ?(?:and )?|$))++\W*")
QUESTION = re.compile(r"\?[!)]?$")  # A sentence that only quotes a question is a statement.
REFERENCES = re.compile(r"(?:references?|sources?|citations?|bibliography)(?::|\W*$)", re.I)
ONLY_A_REFERENCE = re.compile(r"\[\^?\d{1,3}\]:\s|(?:\[\d{1,3}\] )?<?https?://\S+$")  # a footnote


class Statement(NamedTuple):
    """One sentence of a claim.

    Attributes:
        sentence: Where it stands in the claim.
        skipped: Why it is not checked, or None if it is.
        wording: What a model reads for the sentence itself.
        introduction: What it reads before that, for a list's item that is no sentence by itself.
        context: The earlier sentence that its pronouns are likely to refer to, if it has any.
    """

    sentence: Block
    skipped: Reason | None
    wording: str
    introduction: str = ""
    context: str = ""


def split_statements(claim: str) -> Iterator[Statement]:
    """Yield every sentence of `claim`, in order, whether it is to be checked or skipped."""
    sentences = list(split_sentences(claim, MAX_STATEMENT_WORDS))
    introduction = antecedent = ""
    in_references = False
    for sentence in sentences:
        words = wording(claim, sentence)
        skipped = _reason_to_skip(claim, sentence, words, is_last=sentence is sentences[-1])
        if sentence.kind != "item":
            in_references = bool(REFERENCES.fullmatch(words))
            introduces = words.endswith(":") and skipped != "courtesy"
            introduction = f"{words} " if introduces else ""
        elif in_references:
            skipped = "citation"
        if skipped:
            yield Statement(sentence, skipped, words)
            continue
        is_fragment = sentence.kind == "item" and words.count(" ") < MAX_LABEL_WORDS
        context = antecedent if refers_back(words) else ""
        yield Statement(sentence, None, words, introduction if is_fragment else "", context)
        antecedent = context or words


def _reason_to_skip(claim: str, sentence: Block, words: str, is_last: bool) -> Reason | None:
    if sentence.kind in ("heading", "code", "markup"):
        return sentence.kind
    if ONLY_A_REFERENCE.match(claim, sentence.start, sentence.end):
        return "citation"
    if not TERM.search(words):
        return "markup"
    if words.count(" ") < MAX_COURTESY_WORDS and COURTESY.fullmatch(words.lower()):
        return "courtesy"
    if QUESTION.search(words):
        return "question"
    is_label = words.count(" ") < MAX_LABEL_WORDS and not re.search(r"\d", words)
    if is_label and not is_last:
        given = claim[sentence.start : sentence.end].split()
        is_title = all(word.istitle() or word in FUNCTION_WORDS for word in given)
        if words.endswith(":") or (is_title and sentence.kind == "prose" and words[-1].isalpha()):
            return "heading"
    return None
