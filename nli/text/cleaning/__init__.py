"""Turn text as people type it into the plain form that parsers and models were trained on.

Cleaning removes Markdown and HTML, replaces typographic characters such as curly apostrophes, and
puts ALL CAPS and Title Case into sentence case. It can also map each character of the result back
to the original text.

Start at `normalize.py`, which runs the steps in order. Each step is a list of the replacements
that `replacement.py` defines.
"""
