"""Showing how a model reached its answer: the trees, the alignment, and each word's push.

Start with `analysis.py`, which defines those terms and holds the data. `explanation.py` gets that
data from a model. `terminal.py` prints it as text, and `page.py` draws it as an HTML page.
"""
