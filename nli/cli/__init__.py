"""The `nli` command line: its options, and the printing of its results.

Start with `app.py`, which lists the commands. `use.py` has those that run a model, `measure.py`
those that score one, and `options.py` the options that they share. A command imports the rest of
the project only when it runs, so that `--help` is quick.
"""
