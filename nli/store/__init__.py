"""Finding, opening and saving models, with their cards and the migrations of older folders.

Start with `model.py`, which defines the `Model` protocol that the rest of the project uses, and
`opening.py`, which turns a name into such a model. `folder_model.py` implements the protocol for
the folders that our training writes, and `classifier.py` for Hugging Face classifiers. The folder
`ready` holds the model that ships with the package.
"""
