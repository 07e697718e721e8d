"""Reads and writes tables of rows: CSV, TSV, JSON, JSON Lines, Parquet, xlsx and Python objects.

This package finds a table's header and cells. What the columns mean is decided in `nli.corpus`.
Start with `rows.py` for the shared types, then `read.py`, which chooses the reader for a file.
`memory.py` reads DataFrames and lists, and `write.py` has the writers.
"""
