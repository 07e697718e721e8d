"""Machine translation into English, since this project's models read only English.

Start with `translator`, which wraps a Hugging Face translation model. `sentences` splits a text
into sentences for that model, and `memory` translates whole texts and caches the results on disk.
`pairs` translates a user's pairs before a prediction, and `xnli` translates the XNLI corpus for
evaluation.
"""
