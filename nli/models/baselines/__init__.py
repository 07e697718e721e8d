"""Well-known NLI models to compare against. None of them uses the dependency parse.

Each module holds one model: `decomposable` attention, `esim`, a `hypothesis_only` LSTM, and a
`cross_encoder` on a pretrained transformer. `hypothesis_only` is the shortest to read first.
"""
