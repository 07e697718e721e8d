"""Extra training data and extra supervision, made from a corpus's own training split.

- Edits are pairs that rules make and label. The rules are in `nli.text.edits`.
- Near misses are unlabelled pairs whose two texts share many words (`near_misses.py`).
- The teacher is a pretrained NLI classifier whose output probabilities our model learns to imitate
  (`teacher.py`). It also supplies the labels of the near misses.

Start at `tables.py`, which turns edits and near misses into new splits of the corpus.
"""
