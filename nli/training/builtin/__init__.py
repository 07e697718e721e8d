"""The commands that rebuild the parser and the word vectors that ship in the package.

`python -m nli.training.builtin.vectors` compresses spaCy's word vectors, and
`python -m nli.training.builtin.parser` trains a small parser to imitate spaCy's. Start with those
two modules. docs/builtin.md gives the commands in full.
"""
