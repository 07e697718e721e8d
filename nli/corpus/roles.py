"""The standard names of splits, and what a split is used for, judging by its name.

A name may continue after its standard beginning, as `dev_matched` and `test_r1` do.
"""

from collections.abc import Collection

TRAIN, DEV, TEST = "train", "dev", "test"
HOLDOUT = "holdout"  # Training pairs that are set aside to choose the best epoch.
EXTRA = "extra"  # Training pairs from the other corpora that `data.extra` lists.
# Pairs that rules generate by changing a training sentence, for example by negating it.
EDITS = "edits"
# Generated pairs whose two texts are similar, such as a sentence and a copy with one word replaced.
# Their labels come from the teacher, a larger model whose predictions the small model learns.
NEAR_MISSES = "near_misses"
# Pairs like those of EDITS, but made from dev sentences. They are scored and never trained on.
DEV_EDITS = "edits_of_dev"
TRAINING_SPLITS = TRAIN, EXTRA, EDITS, NEAR_MISSES


def validation_splits(names: Collection[str]) -> list[str]:
    """Return the validation splits among `names`: the holdout split, or else the dev splits.

    Training chooses its best epoch on these splits, and hyperparameters should be tuned on them.
    """
    return _splits_with_first_prefix(names, HOLDOUT, DEV)


def comparison_splits(names: Collection[str]) -> list[str]:
    """Return the splits among `names` on which finished models are compared.

    These are the test splits. Without any, they are the dev splits, or else the holdout split.
    """
    return _splits_with_first_prefix(names, TEST, DEV, HOLDOUT)


def split_title(name: str, names: Collection[str]) -> str:
    """Return a split's name for display beside its score, with a note if it is a validation split.

    The note is a warning: a score is optimistic on the split that chose the best epoch.

    Args:
        name: The name of the split.
        names: The names of all splits of the corpus.
    """
    return f"{name} (chose the epoch)" if name in validation_splits(names) else name


def _splits_with_first_prefix(names: Collection[str], *prefixes: str) -> list[str]:
    """Try each prefix in turn, and return the names that start with the first one that matches."""
    for prefix in prefixes:
        if matching := [name for name in names if name.startswith(prefix)]:
            return matching
    return []
