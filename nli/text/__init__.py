"""Everything that turns a string into the arrays that a model reads.

A text is first put into a normal form (`cleaning/`). It is then parsed into dependency trees
(`syntax/`), its words are looked up in a table of word vectors (`vectors/`), and the result is
packed into arrays (`encode_split.py`, `arrays.py`). Read them in that order.

Two more packages work on text: `translation/` translates other languages into English, and
`edits/` generates labelled NLI pairs by editing parsed sentences.
"""
