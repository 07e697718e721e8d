"""`nli study`: train several variants of a model, and report which differences are real.

A study is a YAML file that names some variants of the settings in params.yaml, and the random
seeds to train each with. A run is one variant trained and evaluated with one seed.

Start at `run.py`, which calls the other modules in order: `spec.py` reads the file and lists the
runs, `matrix.py` executes them through DVC, `results.py` reads their outputs, `tables.py` and
`plots.py` summarise those, and `report.py` writes the report as Markdown and HTML.
"""
