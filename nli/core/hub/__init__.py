"""Downloading and loading Hugging Face models, without ever running code that comes with them.

Start with `loading`, which returns a configuration, a tokenizer or a model. It gets its files from
`download`, which also pins each model to one commit. `inputs` corrects tokenizers, `errors` writes
the error messages, and `quiet` hides the libraries' own output.

Many functions here take a `role`, such as "teacher" or "translator". It is only the word by which
error messages refer to the model.
"""
