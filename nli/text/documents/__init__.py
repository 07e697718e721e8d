"""Texts of many sentences: splitting them, and finding a statement's evidence in them.

`blocks.py` finds a document's paragraphs, headings, list items and table rows, and `sentences.py`
splits those into sentences with offsets. `wording.py` turns a sentence into the text that a model
reads. `evidence.py` indexes the sentences by their `terms.py`, and chooses those that bear on a
statement, with help from `pronouns.py`. `statements.py` says which of a claim's sentences to check.
Nothing here parses, and everything takes time in proportion to the text's length.
"""
