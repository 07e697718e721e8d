"""Turns the rows of a table into checked premise-hypothesis pairs, and pairs into corpus splits.

For one file, start with `records.py`, which reads rows with the help of `columns.py`. Then
`cleaning.py` cleans their text, `labelling.py` interprets their labels, and `pairs.py` collects
them in a table. For a whole corpus, start with `sources.py`, which loads SNLI, MultiNLI, the
generated sample or a user's folder.
"""
