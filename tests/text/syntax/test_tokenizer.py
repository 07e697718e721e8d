"""The built-in tokenizer gives spaCy's words, and offsets that lead back to them."""

import random

import pytest
import spacy

from nli.text.syntax.tokenizer import token_offsets, tokenize


@pytest.mark.parametrize(
    "text",
    [
        "She doesn't know, and I can't say; we'll see (won't we?).",
        "I cannot go, so dont wait: im gonna stay. Its John's, the boys' and it’s theirs.",
        "A well-known 10-year-old paid $3,000.50, or 12%, for 5kg at 9pm.",
        'Mr. J. Smith of the U.S. Army, e.g., said "no" to Acme Inc. in Oct. 1990-1995.',
        "See https://example.org/a-b?c=d or write to some.one@example.org...",
        "Wait--what?! Cats/dogs and/or mice :-) It was 30°C… ☀",
        "''Quoted'' text, the U.K.'s café, AT&T, C++ and #1.Next",
    ],
    ids=range(7),
)
def test_words_are_spacys(text):
    assert tokenize(text) == [token.text for token in spacy.blank("en")(text)]


def test_offsets_slice_back_to_the_words_and_cover_all_but_whitespace():
    generator = random.Random(0)
    parts = [*" \t\n.,'’\"-/:()$%@+1aZé日😀\0\ud800", "n't", "do", "'s", "Mr.", "..", "x" * 210]
    for _ in range(3000):
        text = "".join(generator.choices(parts, k=generator.randrange(12)))
        words, offsets = tokenize(text), token_offsets(text)
        assert all(words) and "".join(words) == "".join(text.split())
        assert [text[start:end] for start, end in offsets] == words
        ends = [position for span in offsets for position in span]
        assert ends == sorted(ends)
