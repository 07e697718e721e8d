"""Dependency parsing: from a text to its words and their Universal Dependencies trees.

There are three parsers behind one interface: the small one that ships in the package, spaCy's and
Stanza's. Start with `tree.py` for what a parser returns, and `parsers.py` for how to get one.
`store.py` and `workers.py` parse a whole corpus and keep the result on disk.
"""
