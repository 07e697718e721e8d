"""Pretrained word vectors: the built-in ones, spaCy's, GloVe 840B, or a user's own file.

Start with `sources.py`, which opens the source that the settings name, and `lookup.py`, which has
the interface that they all share.
"""
