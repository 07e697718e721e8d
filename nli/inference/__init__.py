"""Predicting and explaining the labels of raw text.

A prediction takes three steps:

1. **Read.** `source.py` reads a file, a table or one pair, and cleans and checks every row.
2. **Encode.** The model turns the passages into its own input. For our models, that is
   `nli.text.encode_pairs`, which parses them and looks up their words.
3. **Run.** The model's network gives probabilities.

`runner.py` takes any number of pairs through steps 2 and 3, in chunks of limited size. Start there.
`labelled_file.py` writes the answers, and `explain/` shows how a model reached them.
"""
