"""Arcs, this project's own model. The shipped model `ready` is one.

Each word exchanges messages with its neighbours along the *arcs* of its dependency tree, and
attends to the words of the other passage. At the end each word casts a *vote*, which is a number
for each label. The logits are the sum of all votes, so a person can see which words decided.

Start with `model.py`. `links.py` has the features that it takes from the trees and word vectors,
and `cells.py` the layout of its attention.
"""
